// One step of k-means.
//
// README.md has the task. To try your work: ./course check nearest-centre
#include "nearest-centre.h"

constexpr int THREADS = 128;

// GAP (about 22 lines): the kernel.

// END OF GAP

void nearest_centre(const float *points, const float *centres, int *nearest, int count, int k,
                    int dim) {
    // GAP (about 2 lines): launch it.

    // END OF GAP
}
