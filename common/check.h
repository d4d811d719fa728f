// The error check.
//
// A CUDA call that fails does not stop the program: it returns a code, and the program carries on
// with garbage. So wrap every call:
//
//     CUDA_CHECK(cudaMalloc((void **)&values, bytes));
//
// A launch returns nothing, so ask afterwards:
//
//     kernel<<<blocks, threads>>>(values);
//     CUDA_CHECK(cudaGetLastError());
//
// That catches a launch that could not start. A mistake inside the kernel happens later, and is
// reported by the next call that waits for the GPU.
#pragma once

#include <cuda_runtime.h>

// The exit status of every lesson.
enum { EXIT_RIGHT = 0, EXIT_WRONG = 1, EXIT_BAD_INPUT = 2 };

// A macro, because only a macro knows the text of the call and the line that it is on.
#define CUDA_CHECK(call) cuda_check((call), #call, __FILE__, __LINE__)

void cuda_check(cudaError_t status, const char *call, const char *file, int line);

// Prints one line, which should name the cause and the cure, and exits with EXIT_BAD_INPUT.
__attribute__((noreturn, format(printf, 1, 2))) void refuse(const char *format, ...);
