// Going in and out of the API, errors, and the start and end of a run.
#include "api/runtime.h"

#include "check/host_access.h"
#include "report/report.h"

#include <pthread.h>
#include <unistd.h>

cudaError_t sticky_error;
_Thread_local bool default_stream_is_per_thread;
static _Thread_local cudaError_t last_error;
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static pid_t owner; // The process that made the first call.

bool runtime_was_called(void) {
    return owner != 0;
}

void runtime_lock(void) {
    pthread_mutex_lock(&lock);
}

void runtime_unlock(void) {
    pthread_mutex_unlock(&lock);
}

// Work that nobody waited for is run all the same, since its mistakes are still mistakes.
static void finish(void) {
    if (getpid() != owner) {
        return;
    }
    runtime_lock();
    queue_run_all();
    if (device_output_waiting()) {
        device_output_flush();
        warning(KIND_MISSING_SYNC, host_place_site(order_record(order_latest_kernel())->place),
                "the program ends without waiting for this kernel, so on a GPU its printf may "
                "never appear");
        cure("call cudaDeviceSynchronize() before main returns");
    }
    queue_wait_for_all();
    if (!report_write()) {
        perror("warpsim: error: cannot write the report");
    }
    runtime_unlock();
}

void runtime_enter(bool per_thread) {
    runtime_lock();
    default_stream_is_per_thread = per_thread;
    if (owner == 0) {
        owner = getpid();
        rules_read_settings();
        host_access_start();
        atexit(finish);
    }
}

cudaError_t runtime_leave(cudaError_t status) {
    if (status != cudaSuccess && status != cudaErrorNotReady) {
        last_error = status;
    }
    guard_raise_all();
    runtime_unlock();
    return status;
}

EXPORTED cudaError_t cudaPeekAtLastError(void) {
    return last_error;
}

EXPORTED cudaError_t cudaGetLastError(void) {
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

#define ERROR(name, text) {name, #name, text}

// Every error that warpsim returns, and a few that programs print by themselves.
static const struct Error {
    cudaError_t code;
    const char *name, *text;
} ERRORS[] = {
    ERROR(cudaSuccess, "no error"),
    ERROR(cudaErrorInvalidValue, "invalid argument"),
    ERROR(cudaErrorMemoryAllocation, "out of memory"),
    ERROR(cudaErrorInitializationError, "initialization error"),
    ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
    ERROR(cudaErrorInvalidPitchValue, "invalid pitch argument"),
    ERROR(cudaErrorInvalidSymbol, "invalid device symbol"),
    ERROR(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
    ERROR(cudaErrorNoDevice, "no CUDA-capable device is detected"),
    ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
    ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
    ERROR(cudaErrorNotReady, "device not ready"),
    ERROR(cudaErrorIllegalAddress, "an illegal memory access was encountered"),
    ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
    ERROR(cudaErrorAssert, "device-side assert triggered"),
    ERROR(cudaErrorHostMemoryAlreadyRegistered,
          "part or all of the requested memory range is already mapped"),
    ERROR(cudaErrorHostMemoryNotRegistered,
          "pointer does not correspond to a registered memory region"),
    ERROR(cudaErrorMisalignedAddress, "misaligned address"),
    ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
    ERROR(cudaErrorNotSupported, "operation not supported"),
    ERROR(cudaErrorUnknown, "unknown error"),
};

static struct Error error_for(cudaError_t code) {
    for (size_t at = 0; at < COUNT_OF(ERRORS); at++) {
        if (ERRORS[at].code == code) {
            return ERRORS[at];
        }
    }
    return (struct Error){code, "unrecognized error code", "unrecognized error code"};
}

EXPORTED const char *cudaGetErrorName(cudaError_t code) {
    return error_for(code).name;
}

EXPORTED const char *cudaGetErrorString(cudaError_t code) {
    return error_for(code).text;
}

// Every call of the real runtime that is not defined here leads to this; see stubs.py.
_Noreturn void unsupported_call(const char *name) {
    runtime_enter(false);
    stop_unsupported(
        host_place_site(host_place_here(NULL)), phrase("warpsim does not have %s", name),
        rules.by_program ? "do without that call (docs/warpsim.md lists what there is)"
                         : "do without that call (docs/warpsim.md lists what there is), or run the "
                           "program on a GPU");
}
