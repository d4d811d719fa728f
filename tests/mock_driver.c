// Stands in for libcuda.so.1 as far as set-up asks it: a driver for CUDA_VERSION, with one T4.
#include <stdio.h>

#ifndef CUDA_VERSION
#define CUDA_VERSION 12040
#endif

int cuDriverGetVersion(int *version) {
    *version = CUDA_VERSION;
    return 0;
}

int cuInit(unsigned flags) {
    return (int)flags;
}

int cuDeviceGetCount(int *count) {
    *count = 1;
    return 0;
}

int cuDeviceGetName(char *name, int room, int device) {
    snprintf(name, (size_t)room, "Mock T4");
    return device;
}

int cuDeviceComputeCapability(int *major, int *minor, int device) {
    *major = 7;
    *minor = 5;
    return device;
}
