// kind: host-pointer
// The struct is on the device, but the pointer in it is still the host's.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
struct List {
    int count, *items;
};
__global__ void twice(List *list) {
    list->items[threadIdx.x] *= 2; /* BUG */
}
int main(void) {
    int v[512], *dv;
    for (int i = 0; i < 512; i++) {
        v[i] = i;
    }
    cudaMalloc(&dv, sizeof v);
    cudaMemcpy(dv, v, sizeof v, cudaMemcpyHostToDevice);
    List list = {512, v}, *dlist;
#ifdef FIXED
    list.items = dv;
#endif
    cudaMalloc(&dlist, sizeof list);
    cudaMemcpy(dlist, &list, sizeof list, cudaMemcpyHostToDevice);
    twice<<<1, 512>>>(dlist);
    cudaMemcpy(v, dv, sizeof v, cudaMemcpyDeviceToHost);
    puts(v[5] == 10 ? "ok" : "wrong");
}
