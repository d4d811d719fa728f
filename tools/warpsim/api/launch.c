// The API for launching a kernel, and for asking about one.
#include "api/runtime.h"
#include "check/host_access.h"

#include <inttypes.h>

typedef struct Configuration {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    HostPlace place;
} Configuration;

// kernel<<<...>>>(...) pushes one of these, and nvcc's stub for the kernel pops it. They nest if
// an argument launches a kernel too.
static _Thread_local Configuration pushed[16];
static _Thread_local size_t pushed_count;
static _Thread_local HostPlace popped_place;

typedef struct QueuedLaunch {
    Launch launch;
    _Alignas(16) uint8_t arguments[];
} QueuedLaunch;

static WarpsimLaunch latest_launches[WARPSIM_LAUNCHES_KEPT];
static size_t launches_run;

bool launch_summary(size_t back, WarpsimLaunch *summary) {
    bool kept = back < smaller(launches_run, WARPSIM_LAUNCHES_KEPT);
    if (kept) {
        *summary = latest_launches[(launches_run - 1 - back) % WARPSIM_LAUNCHES_KEPT];
    }
    return kept;
}

static double lane_instructions_of(const Kernel *kernel) {
    return (double)tally_sum(kernel->tally).of[COUNT_lane_instructions];
}

static void run_launch(const Work *work) {
    Launch *launch = work->payload;
    launch->work = work->number;
    launch->after = &work->after;
    WarpsimLaunch summary = {.lane_instructions = -lane_instructions_of(launch->kernel),
                             .has_loop = launch->kernel->has_loop};
    launch_run(launch);
    summary.ticks = (double)(clock_now() - launch->started_at);
    summary.lane_instructions += lane_instructions_of(launch->kernel);
    memcpy(summary.grid, launch->grid, sizeof summary.grid);
    memcpy(summary.block, launch->block, sizeof summary.block);
    latest_launches[launches_run++ % WARPSIM_LAUNCHES_KEPT] = summary;
    sticky_error = launch->error;
}

typedef struct Refusal {
    cudaError_t error;
    Phrase why;
    const char *cure;
} Refusal;

static Refusal refusal_of(const Kernel *kernel, const Configuration *how, int cuda_major) {
    dim3 grid = how->grid;
    dim3 block = how->block;
    double threads = (double)block.x * block.y * block.z;
    // CUDA 13 has one error for all of these.
    cudaError_t bad_shape =
        cuda_major >= 13 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;
    if (threads == 0 || grid.x == 0 || grid.y == 0 || grid.z == 0) {
        return (Refusal){bad_shape, phrase("its %s is empty", threads == 0 ? "block" : "grid"),
                         "round the number of blocks up, (count + threads - 1) / threads, and skip "
                         "the launch if there is nothing to do"};
    }
    if (threads > MOST_THREADS || block.z > MOST_BLOCK_DEPTH) {
        return (Refusal){
            bad_shape,
            phrase("a block of %u x %u x %u is %.0f threads, and the most is %d, or %d along z",
                   block.x, block.y, block.z, threads, MOST_THREADS, MOST_BLOCK_DEPTH),
            "use smaller blocks and more of them; the order is <<<blocks, threads>>>"};
    }
    if (grid.x > INT32_MAX || grid.y > MOST_GRID_HEIGHT || grid.z > MOST_GRID_HEIGHT) {
        return (Refusal){
            bad_shape,
            phrase("a grid of %u x %u x %u is too large: x may reach 2^31 - 1, and y and z %d",
                   grid.x, grid.y, grid.z, MOST_GRID_HEIGHT),
            "put the long side along x, or use a grid-stride loop"};
    }
    uint64_t bound = kernel->function->most_threads;
    if (bound != 0 && threads > (double)bound) {
        return (Refusal){
            cudaErrorInvalidValue,
            phrase("a block has %.0f threads, but its __launch_bounds__ allow %" PRIu64, threads,
                   bound),
            "make the two agree"};
    }
    if (how->shared_bytes > kernel->most_dynamic_shared_bytes ||
        kernel->static_shared_bytes > 48 << 10) {
        return (Refusal){cudaErrorInvalidValue,
                         phrase("it asks for %zu bytes of dynamic shared memory besides %" PRIu64
                                " of static, and may have %" PRIu64,
                                how->shared_bytes, kernel->static_shared_bytes,
                                kernel->most_dynamic_shared_bytes),
                         "a block gets 48 KB; for more, call cudaFuncSetAttribute with "
                         "cudaFuncAttributeMaxDynamicSharedMemorySize first"};
    }
    if (stream_for(how->stream) == NULL) {
        return (Refusal){cudaErrorInvalidResourceHandle, phrase("its stream does not exist"),
                         "create the stream before the launch, and destroy it after"};
    }
    return (Refusal){cudaSuccess, {""}, ""};
}

// A kernel may reach any managed memory, and pinned memory that it is given the address of.
static void expect_in_host_regions(const Launch *launch, uint32_t work) {
    for (size_t at = 0; at < host_regions.count; at++) {
        Region *region = host_regions.at[at];
        bool reachable = region->kind == REGION_MANAGED || region->guard.in_reach;
        for (uint64_t word = 0; word < launch->kernel->function->parameter_bytes / 8; word++) {
            uint64_t address = 0;
            memcpy(&address, launch->arguments + 8 * word, sizeof address);
            reachable |= region_holds(region, address, 1);
        }
        guard_expect(reachable ? region : NULL, work);
    }
}

cudaError_t launch_kernel(const void *host_function, dim3 grid, dim3 block, void **arguments,
                          size_t shared_bytes, cudaStream_t stream, int cuda_major) {
    Configuration how = {grid, block, shared_bytes, stream,
                         popped_place != 0 ? popped_place : host_place_here(NULL)};
    popped_place = 0;
    Kernel *kernel = kernel_for(host_function);
    if (kernel == NULL) {
        return cudaErrorInvalidDeviceFunction;
    }
    Refusal refusal = refusal_of(kernel, &how, cuda_major);
    if (refusal.error != cudaSuccess) {
        if (first_time("launch at %d", host_place_site(how.place))) {
            finding(KIND_BAD_LAUNCH, host_place_site(how.place), "the kernel %s never runs: %s",
                    kernel->name, refusal.why.text);
            note(0, "a launch fails silently unless cudaGetLastError() is checked after it");
            cure("%s", refusal.cure);
        }
        return refusal.error;
    }

    const Function *function = kernel->function;
    QueuedLaunch *queued = allocate(1, sizeof(QueuedLaunch) + function->parameter_bytes);
    queued->launch = (Launch){.kernel = kernel,
                              .grid = {grid.x, grid.y, grid.z},
                              .block = {block.x, block.y, block.z},
                              .dynamic_shared_bytes = (uint32_t)shared_bytes,
                              .arguments = queued->arguments};
    for (size_t at = 0; at < function->parameters.count; at++) {
        const Symbol *parameter = &function->module->symbols.at[function->parameters.at[at]];
        memcpy(queued->arguments + parameter->address, arguments[at], parameter->size);
    }
    WorkRecord record = {.what = kernel->name,
                         .is_kernel = true,
                         .engine = ENGINE_KERNELS,
                         .place = how.place,
                         .grid = {grid.x, grid.y, grid.z},
                         .block = {block.x, block.y, block.z},
                         .schedule = rules.schedule};
    schedule_draw(&rules.schedule, 1); // The next launch is shuffled differently.
    expect_in_host_regions(&queued->launch,
                           queue_add(stream_for(stream), record, run_launch, queued));
    return cudaSuccess;
}

EXPORTED unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                              cudaStream_t stream) {
    runtime_lock();
    pushed[pushed_count++ % COUNT_OF(pushed)] =
        (Configuration){grid, block, shared_bytes, stream, host_place_here(NULL)};
    runtime_unlock();
    return 0;
}

EXPORTED cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                                cudaStream_t *stream) {
    if (pushed_count == 0) {
        return cudaErrorMissingConfiguration;
    }
    Configuration how = pushed[--pushed_count % COUNT_OF(pushed)];
    *grid = how.grid;
    *block = how.block;
    *shared_bytes = how.shared_bytes;
    *stream = how.stream;
    popped_place = how.place;
    return cudaSuccess;
}

static uint64_t most_threads(const Kernel *kernel) {
    return kernel->function->most_threads != 0 ? kernel->function->most_threads : MOST_THREADS;
}

// How many registers a thread needs is decided after PTX, so here they never limit anything.
static cudaError_t get_attributes(struct cudaFuncAttributes *attributes, const Kernel *kernel) {
    if (kernel == NULL) {
        return cudaErrorInvalidDeviceFunction;
    }
    int target = kernel->function->module->target;
    return GIVE(attributes, ((struct cudaFuncAttributes){
                                .sharedSizeBytes = kernel->static_shared_bytes,
                                .localSizeBytes = kernel->function->local_bytes,
                                .maxThreadsPerBlock = (int)most_threads(kernel),
                                .numRegs = 32,
                                .ptxVersion = target,
                                .binaryVersion = target,
                                .maxDynamicSharedSizeBytes = (int)kernel->most_dynamic_shared_bytes,
                                .preferredShmemCarveout = -1,
                            }));
}

static cudaError_t set_attribute(Kernel *kernel, enum cudaFuncAttribute attribute, int value) {
    if (kernel == NULL) {
        return cudaErrorInvalidDeviceFunction;
    }
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) {
        return attribute == cudaFuncAttributePreferredSharedMemoryCarveout ? cudaSuccess
                                                                           : cudaErrorInvalidValue;
    }
    if (value < 0 || value + kernel->static_shared_bytes > MOST_SHARED_PER_BLOCK) {
        return cudaErrorInvalidValue;
    }
    kernel->most_dynamic_shared_bytes = value;
    return cudaSuccess;
}

static cudaError_t occupancy(int *blocks, const Kernel *kernel, int threads, size_t shared_bytes) {
    if (kernel == NULL || threads <= 0) {
        return kernel == NULL ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidValue;
    }
    if ((uint64_t)threads > most_threads(kernel) ||
        shared_bytes > kernel->most_dynamic_shared_bytes) {
        return GIVE(blocks, 0);
    }
    uint64_t by_threads = THREADS_PER_MULTIPROCESSOR / round_up(threads, WARP);
    uint64_t by_shared =
        SHARED_PER_MULTIPROCESSOR /
        round_up(kernel->static_shared_bytes + shared_bytes + RESERVED_SHARED, 128);
    return GIVE(blocks, (int)smaller(smaller(by_threads, by_shared), BLOCKS_PER_MULTIPROCESSOR));
}

// A kernel's handle is the address of the host's stub.
QUERY(__cudaGetKernel, (const void **handle, const void *function), GIVE(handle, function))
QUERY(cudaGetKernel, (const void **handle, const void *function), GIVE(handle, function))
API(cudaFuncGetAttributes, (struct cudaFuncAttributes * attributes, const void *function),
    get_attributes(attributes, kernel_for(function)))
API(cudaFuncSetAttribute, (const void *function, enum cudaFuncAttribute attribute, int value),
    set_attribute(kernel_for(function), attribute, value))
API(cudaFuncSetCacheConfig, (const void *function, UNUSED int preference),
    kernel_for(function) != NULL ? cudaSuccess : cudaErrorInvalidDeviceFunction)
API(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
    (int *blocks, const void *function, int threads, size_t shared_bytes),
    occupancy(blocks, kernel_for(function), threads, shared_bytes))
API(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
    (int *blocks, const void *function, int threads, size_t shared_bytes, UNUSED unsigned flags),
    occupancy(blocks, kernel_for(function), threads, shared_bytes))
