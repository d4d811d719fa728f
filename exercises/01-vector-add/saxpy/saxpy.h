#pragma once

#include "exercise.h"

void saxpy(float a, const float *x, float *y, int count);

CHECKED(saxpy)
