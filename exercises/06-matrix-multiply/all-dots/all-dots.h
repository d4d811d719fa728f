#pragma once

#include "exercise.h"

void all_dots(const float *a, const float *b, float *c, int m, int n, int k);

CHECKED(all_dots)
