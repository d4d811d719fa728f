#pragma once

#include "exercise.h"

void add_bias(float *matrix, const float *biases, int rows, int columns);

CHECKED(add_bias)
