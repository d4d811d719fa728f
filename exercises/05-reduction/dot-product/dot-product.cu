// Dot product.
//
// README.md has the task. To try your work: ./course check dot-product
#include "dot-product.h"

constexpr int THREADS = 256;

__global__ void multiply_and_sum(const float *a, const float *b, float *product, int count) {
    // GAP (about 14 lines): this block's share of the sum.

    // END OF GAP
}

void dot_product(const float *a, const float *b, float *product, int count) {
    // GAP (about 3 lines): get the result ready, and launch.

    // END OF GAP
}
