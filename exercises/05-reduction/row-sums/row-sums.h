#pragma once

#include "exercise.h"

void row_sums(const float *matrix, float *sums, int rows, int columns);

CHECKED(row_sums)
