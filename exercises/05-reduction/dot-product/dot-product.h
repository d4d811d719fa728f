#pragma once

#include "exercise.h"

void dot_product(const float *a, const float *b, float *product, int count);

CHECKED(dot_product)
