#pragma once

#include "exercise.h"

void count_above(const float *values, float threshold, int *total, int count);

CHECKED(count_above)
