// One step of k-means.
//
// README.md has the task. To try your work: ./course check nearest-centre
#include "nearest-centre.h"

constexpr int THREADS = 128;

// GAP (about 22 lines): the kernel.
// A thread for each point needs no reduction at all: the choice is made in its own registers.
// All lanes read the same centre at once, which costs one sector for the warp.
__global__ void assign(const float *points, const float *centres, int *nearest, int count, int k,
                       int dim) {
    int point = blockIdx.x * blockDim.x + threadIdx.x;
    if (point >= count) {
        return;
    }
    float least = INFINITY;
    int best = 0;
    for (int centre = 0; centre < k; centre++) {
        float distance = 0;
        for (int column = 0; column < dim; column++) {
            float difference =
                points[(size_t)point * dim + column] - centres[centre * dim + column];
            distance += difference * difference;
        }
        if (distance < least) { // Strictly less, so that the first of equals stays.
            least = distance;
            best = centre;
        }
    }
    nearest[point] = best;
}
// END OF GAP

void nearest_centre(const float *points, const float *centres, int *nearest, int count, int k,
                    int dim) {
    // GAP (about 2 lines): launch it.
    assign<<<groups_for(count, THREADS), THREADS>>>(points, centres, nearest, count, k, dim);
    CUDA_CHECK(cudaGetLastError());
    // END OF GAP
}
