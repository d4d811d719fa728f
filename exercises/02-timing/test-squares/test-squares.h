#pragma once

#include "exercise.h"

void test_squares(float *inputs, float *squares, int count);

CHECKED(test_squares)
