// Matrix times vector.
//
// README.md has the task. To try your work: ./course check matrix-vector
#include "matrix-vector.h"

constexpr int THREADS = 256;

// GAP (about 18 lines): the kernel.

// END OF GAP

void matrix_vector(const float *matrix, const float *vector, float *product, int rows,
                   int columns) {
    // GAP (about 2 lines): launch it.

    // END OF GAP
}
