#pragma once

#include "exercise.h"

void clamp(const float *values, float *clamped, float limit, int count);

CHECKED(clamp)
