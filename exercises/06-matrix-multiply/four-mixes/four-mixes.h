#pragma once

#include "exercise.h"

void four_mixes(const float *weights, const float *samples, float *mixes, int tracks, int length);

CHECKED(four_mixes)
