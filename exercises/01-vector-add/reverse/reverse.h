#pragma once

#include "exercise.h"

void reverse(const float *values, float *reversed, int count);

CHECKED(reverse)
