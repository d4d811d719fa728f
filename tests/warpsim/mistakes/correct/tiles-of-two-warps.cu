// clean: Tiles of two warps reduce and synchronise, through shared memory that CUDA reserves.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <stdio.h>
namespace cg = cooperative_groups;
__global__ void sums(int *out) {
    __shared__ cg::block_tile_memory<256> room;
    __shared__ int staged[256];
    cg::thread_block block = cg::this_thread_block(room);
    auto tile = cg::tiled_partition<64>(block);
    staged[threadIdx.x] = threadIdx.x;
    tile.sync();
    int sum = cg::reduce(tile, staged[threadIdx.x ^ 32], cg::plus<int>());
    out[cg::this_grid().thread_rank()] = sum + tile.shfl(threadIdx.x, 40);
}
int main(void) {
    int out[512], *dout;
    cudaMalloc(&dout, sizeof out);
    sums<<<2, 256>>>(dout);
    cudaMemcpy(out, dout, sizeof out, cudaMemcpyDeviceToHost);
    puts(out[0] == 2016 + 40 && out[511] == 14304 + 232 ? "ok" : "wrong");
}
