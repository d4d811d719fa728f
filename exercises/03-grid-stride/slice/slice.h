#pragma once

#include "exercise.h"

void slice(const float *values, float *part, int first, int count);

CHECKED(slice)
