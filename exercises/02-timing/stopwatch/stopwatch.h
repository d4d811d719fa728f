#pragma once

#include "exercise.h"

void stopwatch(float *values, float *ms, int count);

CHECKED(stopwatch)
