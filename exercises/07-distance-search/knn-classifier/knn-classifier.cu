// Project: a k-nearest-neighbour classifier.
//
// README.md has the task. To try your work: ./course check knn-classifier
#include "knn-classifier.h"

constexpr int THREADS = 128;
constexpr int LABELS = 10;

// GAP (about 53 lines): the kernels.

// END OF GAP

void knn_classifier(const float *known, const int *labels, const float *unknown, int *guesses,
                    int count, int queries, int dim, int k) {
    // GAP (about 7 lines): allocate what you need, launch, and free.

    // END OF GAP
}
