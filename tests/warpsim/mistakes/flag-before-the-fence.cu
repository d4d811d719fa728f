// kind: race
// The fence comes after the flag. A later atomic on another word does not make up for that.
#include <stdio.h>
__device__ int value, ready, visits, seen;
__global__ void hand_over() {
    if (blockIdx.x == 0) {
        value = 7; /* BUG */
#ifdef FIXED
        __threadfence();
#endif
        atomicExch(&ready, 1);
        __threadfence();
        atomicAdd(&visits, 1);
    } else {
        while (atomicAdd(&ready, 0) == 0) {
        }
        __threadfence();
        seen = value; /* BUG */
    }
}
int main(void) {
    int result = 0;
    hand_over<<<2, 1>>>();
    cudaMemcpyFromSymbol(&result, seen, sizeof result);
    puts(result == 7 ? "ok" : "wrong");
}
