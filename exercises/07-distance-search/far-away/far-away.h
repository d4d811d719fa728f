#pragma once

#include "exercise.h"

void far_away(const float *rows, const float *query, float *distances, int count, int dim);

CHECKED(far_away)
