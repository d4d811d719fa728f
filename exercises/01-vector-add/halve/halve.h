#pragma once

#include "exercise.h"

void halve(float *values, int count);

CHECKED(halve)
