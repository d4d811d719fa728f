#pragma once

#include "exercise.h"

void cheapest_routes(const float *a, const float *b, float *c, int m, int n, int k);

CHECKED(cheapest_routes)
