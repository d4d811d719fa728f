#pragma once

#include "exercise.h"

void lap_times(float *values, float *ms, int count);

CHECKED(lap_times)
