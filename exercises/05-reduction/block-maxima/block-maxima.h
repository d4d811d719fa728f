#pragma once

#include "exercise.h"

void block_maxima(const float *values, float *maxima, int count);

CHECKED(block_maxima)
