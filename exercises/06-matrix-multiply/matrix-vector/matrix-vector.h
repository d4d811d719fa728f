#pragma once

#include "exercise.h"

void matrix_vector(const float *matrix, const float *vector, float *product, int rows, int columns);

CHECKED(matrix_vector)
