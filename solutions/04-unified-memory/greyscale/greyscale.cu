// Colour to grey.
//
// README.md has the task. To try your work: ./course check greyscale
#include "greyscale.h"

// GAP (about 9 lines): the kernel.
__global__ void mix_channels(const uint8_t *colour, uint8_t *grey, int width, int height) {
    // x goes along a row, so that a warp's pixels are neighbours in memory.
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;

    // Without the second test, a thread past the right edge would land on the next row.
    if (row < height && column < width) {
        int pixel = row * width + column;
        const uint8_t *rgb = colour + 3 * pixel;
        grey[pixel] = (77 * rgb[0] + 150 * rgb[1] + 29 * rgb[2]) / 256;
    }
}
// END OF GAP

void greyscale(const uint8_t *colour, uint8_t *grey, int width, int height) {
    // GAP (about 4 lines): launch it on a 2-D grid.
    dim3 block(16, 16);
    dim3 grid(groups_for(width, block.x), groups_for(height, block.y));
    mix_channels<<<grid, block>>>(colour, grey, width, height);
    CUDA_CHECK(cudaGetLastError());
    // END OF GAP
}
