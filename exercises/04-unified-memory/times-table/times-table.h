#pragma once

#include "exercise.h"

void times_table(const float *down, const float *across, float *table, int rows, int columns);

CHECKED(times_table)
