#include "energy.h"
__global__ void k(const float *s, float *t, int n) {
    float v = 0;
    for (int i = 0; i < n; i++) {
        v += s[i] * s[i]; // One warp, every lane doing it all.
    }
    *t = v;
}
void energy(const float *samples, float *total, int count) {
    k<<<1, 32>>>(samples, total, count);
}
