#pragma once

#include "exercise.h"

void column_means(const float *matrix, float *means, int rows, int columns);

CHECKED(column_means)
