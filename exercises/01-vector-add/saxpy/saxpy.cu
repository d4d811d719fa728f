// SAXPY.
//
// README.md has the task. To try your work: ./course check saxpy
#include "saxpy.h"

constexpr int THREADS = 256;

// GAP (about 6 lines): the kernel.

// END OF GAP

void saxpy(float a, const float *x, float *y, int count) {
    // GAP (about 3 lines): launch it with THREADS threads in each block.

    // END OF GAP
}
