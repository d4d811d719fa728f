#pragma once

#include "exercise.h"

void fahrenheit(const float *celsius, float *result, int count);

CHECKED(fahrenheit)
