// Seeded random inputs: the same seed gives the same numbers on every machine.
// Constant inputs would hide a wrong index, since every element would do for any other.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Each call moves *state on, so one seed serves for any number of arrays.
uint64_t random_next(uint64_t *state);

// A new host array of floats spread evenly from low to high. The caller frees it.
float *random_floats(size_t count, float low, float high, uint64_t *state);
