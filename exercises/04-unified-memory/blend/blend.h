#pragma once

#include "exercise.h"

void blend(const float *a, const float *b, float *mixed, int count);

CHECKED(blend)
