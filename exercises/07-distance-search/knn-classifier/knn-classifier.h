#pragma once

#include "exercise.h"

void knn_classifier(const float *known, const int *labels, const float *unknown, int *guesses,
                    int count, int queries, int dim, int k);

CHECKED(knn_classifier)
