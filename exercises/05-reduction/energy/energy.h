#pragma once

#include "exercise.h"

void energy(const float *samples, float *total, int count);

CHECKED(energy)
