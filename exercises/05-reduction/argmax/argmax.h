#pragma once

#include "exercise.h"

void argmax(const float *values, int *position, int count);

CHECKED(argmax)
