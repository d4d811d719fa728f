// The API for asking about the device. There is one, number 0.
#include "api/runtime.h"
#include "base/settings.h"

enum { NOWHERE = 0, CLOCK_KHZ = 1000000 };

// Each is an attribute, and mostly also a field of cudaDeviceProp. That struct is laid out
// differently in CUDA 12 and 13, and this library serves both, so its offsets are given here.
static const struct Property {
    enum cudaDeviceAttr attribute;
    int value;
    int offset_12, offset_13;
    bool is_size; // The field is a size_t.
} PROPERTIES[] = {
    {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10, 296, 296, true},
    {cudaDevAttrMaxRegistersPerBlock, 65536, 304, 304, false},
    {cudaDevAttrWarpSize, WARP, 308, 308, false},
    {cudaDevAttrMaxPitch, INT32_MAX, 312, 312, true},
    {cudaDevAttrMaxThreadsPerBlock, MOST_THREADS, 320, 320, false},
    {cudaDevAttrMaxBlockDimX, MOST_THREADS, 324, 324, false},
    {cudaDevAttrMaxBlockDimY, MOST_THREADS, 328, 328, false},
    {cudaDevAttrMaxBlockDimZ, MOST_BLOCK_DEPTH, 332, 332, false},
    {cudaDevAttrMaxGridDimX, INT32_MAX, 336, 336, false},
    {cudaDevAttrMaxGridDimY, MOST_GRID_HEIGHT, 340, 340, false},
    {cudaDevAttrMaxGridDimZ, MOST_GRID_HEIGHT, 344, 344, false},
    {cudaDevAttrClockRate, CLOCK_KHZ, 348, NOWHERE, false},
    {cudaDevAttrTotalConstantMemory, 65536, 352, 352, true},
    {cudaDevAttrComputeCapabilityMajor, 0, 360, 360, false},
    {cudaDevAttrComputeCapabilityMinor, 0, 364, 364, false},
    {cudaDevAttrTextureAlignment, 512, 368, 368, true},
    {cudaDevAttrGpuOverlap, 1, 384, NOWHERE, false},
    {cudaDevAttrMultiProcessorCount, MULTIPROCESSORS, 388, 384, false},
    {cudaDevAttrCanMapHostMemory, 1, 400, 392, false},
    {cudaDevAttrConcurrentKernels, 1, 576, 560, false},
    {cudaDevAttrAsyncEngineCount, 2, 600, 584, false},
    {cudaDevAttrUnifiedAddressing, 1, 604, 588, false},
    {cudaDevAttrMemoryClockRate, CLOCK_KHZ, 608, NOWHERE, false},
    {cudaDevAttrGlobalMemoryBusWidth, 256, 612, 592, false},
    {cudaDevAttrL2CacheSize, 1 << 20, 616, 596, false},
    {cudaDevAttrMaxThreadsPerMultiProcessor, THREADS_PER_MULTIPROCESSOR, 624, 604, false},
    {cudaDevAttrStreamPrioritiesSupported, 1, 628, 608, false},
    {cudaDevAttrGlobalL1CacheSupported, 1, 632, 612, false},
    {cudaDevAttrLocalL1CacheSupported, 1, 636, 616, false},
    {cudaDevAttrMaxSharedMemoryPerMultiprocessor, SHARED_PER_MULTIPROCESSOR, 640, 624, true},
    {cudaDevAttrMaxRegistersPerMultiprocessor, 65536, 648, 632, false},
    {cudaDevAttrManagedMemory, 1, 652, 636, false},
    {cudaDevAttrConcurrentManagedAccess, 1, 676, 656, false},
    {cudaDevAttrMaxSharedMemoryPerBlockOptin, MOST_SHARED_PER_BLOCK, 696, 672, true},
    {cudaDevAttrMaxBlocksPerMultiprocessor, BLOCKS_PER_MULTIPROCESSOR, 712, 688, false},
    {cudaDevAttrReservedSharedMemoryPerBlock, RESERVED_SHARED, 720, 696, true},
    {cudaDevAttrHostRegisterSupported, 1, 728, 704, false},
    {cudaDevAttrMemoryPoolsSupported, 1, 744, 720, false},
};
enum { PROPERTIES_SIZE_12 = 1032, PROPERTIES_SIZE_13 = 1008, TOTAL_MEMORY_OFFSET = 288 };

// The compute capability is whichever the program was built for.
static int value_of(const struct Property *property) {
    switch (property->attribute) {
    case cudaDevAttrComputeCapabilityMajor:
        return modules_target() / 10;
    case cudaDevAttrComputeCapabilityMinor:
        return modules_target() % 10;
    case cudaDevAttrConcurrentManagedAccess: // To try a program as it would run under WSL2.
        return setting("WARPSIM_NO_PREFETCH", 0) == 0;
    default:
        return property->value;
    }
}

// A feature that is not listed is one that this device lacks.
static cudaError_t get_attribute(int *value, enum cudaDeviceAttr attribute, int device) {
    if (device != 0 || (int)attribute <= 0) {
        return device != 0 ? cudaErrorInvalidDevice : cudaErrorInvalidValue;
    }
    for (size_t at = 0; at < COUNT_OF(PROPERTIES); at++) {
        if (PROPERTIES[at].attribute == attribute) {
            return GIVE(value, value_of(&PROPERTIES[at]));
        }
    }
    return GIVE(value, 0);
}

bool device_can_prefetch(void) {
    int can = 0;
    get_attribute(&can, cudaDevAttrConcurrentManagedAccess, 0);
    return can;
}

cudaError_t device_properties(void *properties, int device, int cuda_major) {
    if (properties == NULL || device != 0) {
        return properties == NULL ? cudaErrorInvalidValue : cudaErrorInvalidDevice;
    }
    char *bytes = memset(properties, 0, cuda_major == 12 ? PROPERTIES_SIZE_12 : PROPERTIES_SIZE_13);
    memcpy(bytes, "warpsim", sizeof "warpsim");
    uint64_t total = memory_cap();
    memcpy(bytes + TOTAL_MEMORY_OFFSET, &total, sizeof total);
    for (size_t at = 0; at < COUNT_OF(PROPERTIES); at++) {
        int offset = cuda_major == 12 ? PROPERTIES[at].offset_12 : PROPERTIES[at].offset_13;
        uint64_t value = value_of(&PROPERTIES[at]);
        if (offset != NOWHERE) {
            memcpy(bytes + offset, &value, PROPERTIES[at].is_size ? sizeof(size_t) : sizeof(int));
        }
    }
    return cudaSuccess;
}

static size_t limits[] = {[cudaLimitStackSize] = 1024,
                          [cudaLimitPrintfFifoSize] = 1 << 20,
                          [cudaLimitMallocHeapSize] = 8 << 20};

static cudaError_t reset(void) {
    queue_wait_for_all();
    sticky_error = cudaSuccess;
    region_free_allocations(host_place_here(NULL));
    return cudaSuccess;
}

QUERY(cudaGetDeviceCount, (int *count), GIVE(count, 1))
QUERY(cudaGetDevice, (int *device), GIVE(device, 0))
QUERY(cudaSetDevice, (int device), device == 0 ? cudaSuccess : cudaErrorInvalidDevice)
QUERY(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr attribute, int device),
      get_attribute(value, attribute, device))
QUERY(cudaDeviceReset, (void), reset())
API(cudaDeviceGetLimit, (size_t *value, enum cudaLimit limit),
    limit < COUNT_OF(limits) ? GIVE(value, limits[limit]) : cudaErrorInvalidValue)
API(cudaDeviceSetLimit, (enum cudaLimit limit, size_t value),
    limit < COUNT_OF(limits) ? (limits[limit] = value, cudaSuccess) : cudaErrorInvalidValue)

// These change only how fast a GPU is, or what a profiler sees.
API(cudaSetDeviceFlags, (UNUSED unsigned flags), cudaSuccess)
API(cudaDeviceSetCacheConfig, (UNUSED int preference), cudaSuccess)
API(cudaProfilerStart, (void), cudaSuccess)
API(cudaProfilerStop, (void), cudaSuccess)
