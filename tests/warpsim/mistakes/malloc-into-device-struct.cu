// kind: device-pointer
// cudaMalloc is told to put its pointer in a struct that is on the device.
#include <cuda_runtime.h>
#include <stdio.h>
#include <stdlib.h>
struct List {
    int count, *items;
};
int main(void) {
    List list, *dlist;
    cudaMalloc(&dlist, sizeof list);
#ifdef FIXED
    cudaMalloc(&list.items, 64);
#else
    cudaMalloc(&dlist->items, 64); /* BUG */
#endif
    puts("ok");
}
