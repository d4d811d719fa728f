// Where is the largest?
//
// README.md has the task. To try your work: ./course check argmax
#include "argmax.h"

constexpr int THREADS = 256;

// GAP (about 23 lines): the kernel, and any helper that you like.

// END OF GAP

void argmax(const float *values, int *position, int count) {
    // GAP (about 2 lines): launch one block.

    // END OF GAP
}
