#pragma once

#include "exercise.h"

void cubes(const float *values, float *cubed, float *last, int count);

CHECKED(cubes)
