#pragma once

#include "course.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { REPEATS = 500, THREADS = 256 };

// Three arrays of `count` floats, all on the host or all on the device.
typedef struct Arrays {
    float *a, *b, *product;
    int count;
} Arrays;

// Each step multiplies a[i] by b[i], `repeats` times over, on the GPU.
typedef void Product(Arrays device, int repeats);
Product product_deleted_loop, product_one_thread_blocks, product_full_blocks;

// trip.c: the whole way to the GPU and back.
Arrays arrays_allocate(int count);
void arrays_upload(Arrays device, Arrays host);
void arrays_download(Arrays host, Arrays device);
void arrays_free(Arrays device);
void show_trip(Report *report, Arrays host);
void show_break_even(Report *report, Arrays host);

// traps.c: ways to measure the wrong thing.
Timer time_with_events(const Options *options, Product *product, Arrays device, int repeats);
void show_traps(Report *report, Arrays device, double start_up_ms);

#ifdef __cplusplus
}
#endif
