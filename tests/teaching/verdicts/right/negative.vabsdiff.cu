#include "negative.h"
__global__ void k(const uint8_t *p, uint8_t *o, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 4) {
        ((unsigned *)o)[i] = __vabsdiffu4(0xffffffffu, ((const unsigned *)p)[i]);
    }
    if (i < n % 4) {
        o[n - 1 - i] = 255 - p[n - 1 - i];
    }
}
void negative(const uint8_t *pixels, uint8_t *inverted, int count) {
    k<<<groups_for(count, 1024), 256>>>(pixels, inverted, count);
}
