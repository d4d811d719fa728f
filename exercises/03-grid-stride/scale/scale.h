#pragma once

#include "exercise.h"

void scale(float *values, float factor, int count);

CHECKED(scale)
