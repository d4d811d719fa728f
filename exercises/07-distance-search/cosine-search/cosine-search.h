#pragma once

#include "exercise.h"

void cosine_search(const float *rows, const float *query, float *cosines, int *best, int count,
                   int dim);

CHECKED(cosine_search)
