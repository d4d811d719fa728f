#pragma once

#include "exercise.h"

void areas(const float *sides, float *result, int count);

CHECKED(areas)
