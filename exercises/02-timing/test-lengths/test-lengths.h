#pragma once

#include "exercise.h"

void test_lengths(float *points, float *lengths, int count);

CHECKED(test_lengths)
