#pragma once

#include "exercise.h"

void rotate(const float *values, float *rotated, int count, int shift);

CHECKED(rotate)
