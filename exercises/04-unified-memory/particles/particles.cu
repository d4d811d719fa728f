// A deep copy, there and back.
//
// README.md has the task. To try your work: ./course check particles
#include "particles.h"

constexpr int THREADS = 256;

struct Particles {
    int count;
    float *positions;
    float *speeds;
};

__global__ void move(Particles *particles, float seconds) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < particles->count) {
        particles->positions[index] += particles->speeds[index] * seconds;
    }
}

void move_on_gpu(Particles *host, float seconds) {
    // GAP (about 15 lines): copy it all, launch, and bring the positions back.

    // END OF GAP
}

// Both arrays are in host memory.
void particles(float *positions, float *speeds, float seconds, int count) {
    Particles host = {count, positions, speeds};
    move_on_gpu(&host, seconds);
}
