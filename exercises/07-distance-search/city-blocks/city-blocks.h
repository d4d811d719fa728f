#pragma once

#include "exercise.h"

void city_blocks(const float *rows, const float *query, float *distances, int count, int dim);

CHECKED(city_blocks)
