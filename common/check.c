#include "course.h"

#include <stdarg.h>

void cuda_check(cudaError_t status, const char *call, const char *file, int line) {
    if (status == cudaSuccess) {
        return;
    }
    fprintf(stderr, "%s:%d: error: %s failed with %s: %s\n", file, line, call,
            cudaGetErrorName(status), cudaGetErrorString(status));

    // Running out of memory means that the size was too large, not that the code is wrong.
    exit(status == cudaErrorMemoryAllocation ? EXIT_BAD_INPUT : EXIT_WRONG);
}

void refuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_BAD_INPUT);
}
