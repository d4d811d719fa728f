// What the files that stand in for CUDA's runtime API share.
#pragma once

#include "machine/machine.h"
#include "warpsim.h"

#include <vector_types.h>

#define EXPORTED __attribute__((visibility("default")))

// Defines a call of the API from an expression that gives its status. After a kernel has faulted,
// the call fails with that error instead, as in the real runtime.
#define API(name, parameters, expression) DEFINE_CALL(name, parameters, expression, true, false)

// The same, for a call that such an error does not affect.
#define QUERY(name, parameters, expression) DEFINE_CALL(name, parameters, expression, false, false)

// With nvcc --default-stream per-thread, programs call a twin with a suffix.
#define STREAM_API(name, suffix, parameters, expression)                                           \
    API(name, parameters, expression)                                                              \
    DEFINE_CALL(name##suffix, parameters, expression, true, true)

#define DEFINE_CALL(name, parameters, expression, sticks, per_thread)                              \
    EXPORTED cudaError_t name parameters;                                                          \
    cudaError_t name parameters {                                                                  \
        runtime_enter(per_thread);                                                                 \
        return runtime_leave((sticks) && sticky_error != cudaSuccess ? sticky_error                \
                                                                     : (expression));              \
    }

// runtime.c
extern cudaError_t sticky_error;
extern _Thread_local bool default_stream_is_per_thread;
bool runtime_was_called(void);
void runtime_lock(void);
void runtime_unlock(void);
void runtime_enter(bool per_thread);
cudaError_t runtime_leave(cudaError_t status);

// Stores a result through a pointer that the program gave, unless that is null.
#define GIVE(pointer, value)                                                                       \
    ((pointer) == NULL ? cudaErrorInvalidValue : (*(pointer) = (value), cudaSuccess))

// queue.c: work is only queued at first, and is carried out when something waits for it.
typedef struct Stream {
    int number;
    unsigned flags;
    bool destroyed;
    int queries; // Since its work was queued.
    Clock clock;
} Stream;

typedef struct Work {
    uint32_t number;
    Clock after;
    void (*run)(const struct Work *work);
    void *payload; // Freed afterwards.
} Work;

Stream *stream_for(cudaStream_t handle); // NULL if there is no such stream.
cudaStream_t stream_new(unsigned flags);
Clock stream_position(Stream *stream); // All that new work in it would come after.
uint32_t queue_add(Stream *stream, WorkRecord record, void (*run)(const Work *), void *payload);
void queue_run_all(void);
bool host_has_waited_for(const Clock *clock);

// These return the error of any kernel that has faulted.
cudaError_t queue_wait(const Clock *clock);
cudaError_t queue_wait_for_all(void);

// turns.c: every piece of work takes its turn, in the order of their numbers.
void turn_take(const Clock *after, Engine engine);
uint64_t turn_after(const Clock *clock);

// streams.c. NaN if the event has not been recorded.
double event_turn(cudaEvent_t handle);

// modules.c
Kernel *kernel_for(const void *host_function);   // NULL if there is none.
Region *variable_for(const void *host_variable); //
int modules_target(void);

// fatbin.c: the PTX in what nvcc embedded. Its text is NULL if there is none.
typedef struct Ptx {
    const char *text;
    size_t length;
    int target;
    bool compressed;
} Ptx;
Ptx fatbin_find_ptx(const void *wrapper);

// device.c: the simulated GPU's limits are an H100's, but it has few multiprocessors, so that a
// grid sized from the device is quick to simulate.
enum {
    MULTIPROCESSORS = 8,
    THREADS_PER_MULTIPROCESSOR = 2048,
    BLOCKS_PER_MULTIPROCESSOR = 32,
    SHARED_PER_MULTIPROCESSOR = 228 << 10,
    MOST_SHARED_PER_BLOCK = SHARED_PER_MULTIPROCESSOR - RESERVED_SHARED,
    MOST_BLOCK_DEPTH = 64,
    MOST_GRID_HEIGHT = 65535,
};
bool device_can_prefetch(void);
cudaError_t device_properties(void *properties, int device, int cuda_major);

// launch.c
bool launch_summary(size_t back, WarpsimLaunch *summary); // See warpsim_launch.
cudaError_t launch_kernel(const void *host_function, dim3 grid, dim3 block, void **arguments,
                          size_t shared_bytes, cudaStream_t stream, int cuda_major);

// allocation.c
cudaError_t prefetch(const void *memory, size_t bytes, bool to_device, cudaStream_t handle);
cudaError_t advise(const void *memory, size_t bytes);
