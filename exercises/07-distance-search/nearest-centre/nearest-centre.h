#pragma once

#include "exercise.h"

void nearest_centre(const float *points, const float *centres, int *nearest, int count, int k,
                    int dim);

CHECKED(nearest_centre)
