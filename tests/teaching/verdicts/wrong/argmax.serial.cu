#include "argmax.h"
__global__ void k(const float *v, int *pos, int n) {
    int b = 0;
    for (int i = 1; i < n; i++) {
        if (v[i] > v[b]) {
            b = i; // Every thread does it all.
        }
    }
    *pos = b;
}
void argmax(const float *values, int *position, int count) {
    k<<<1, 256>>>(values, position, count);
}
