// Step 4: tiles in registers.
//
// Step 3 reads shared memory twice for every multiplication, and that is now the bottleneck. Give
// each thread 8 × 8 elements of c instead of one: 8 values of a and 8 of b, held in registers,
// then feed 64 multiplications.
#include "tiles.cuh"

constexpr int TILE = 128; // A block's share of c is TILE × TILE,
constexpr int OWN = 8;    // and a thread's is OWN × OWN.
constexpr int DEPTH = 16; // How far along k one pair of tiles reaches.
constexpr int SIDE = TILE / OWN;
constexpr int THREADS = SIDE * SIDE;

struct Tiles {
    float a[TILE][DEPTH];
    float b[DEPTH][TILE];
};

// There are more elements than threads now, so the block strides over them.
static __device__ void load_tiles(Tiles *tiles, Matrix a, Matrix b, Corner corner, int first_k) {
#pragma unroll
    for (int first = 0; first < TILE * DEPTH; first += THREADS) {
        unsigned at = first + threadIdx.x;
        tiles->a[at / DEPTH][at % DEPTH] = load(a, corner.row + at / DEPTH, first_k + at % DEPTH);
        tiles->b[at / TILE][at % TILE] = load(b, first_k + at / TILE, corner.column + at % TILE);
    }
}

// A thread's rows and columns lie SIDE apart, so that neighbouring threads touch neighbours.
// An array stays in registers only if every index is known when compiling: hence the unrolling.
static __device__ void multiply_tiles(float sums[OWN][OWN], const Tiles *tiles, int x, int y) {
#pragma unroll
    for (int k = 0; k < DEPTH; k++) {
        float a_values[OWN];
        float b_values[OWN];
        for (int i = 0; i < OWN; i++) {
            a_values[i] = tiles->a[y + i * SIDE][k];
            b_values[i] = tiles->b[k][x + i * SIDE];
        }
        for (int i = 0; i < OWN; i++) {
            for (int j = 0; j < OWN; j++) {
                sums[i][j] += a_values[i] * b_values[j];
            }
        }
    }
}

// __launch_bounds__ has the compiler use few enough registers for two blocks to share a
// multiprocessor. One can then compute while the other waits for its tiles.
static __global__ void __launch_bounds__(THREADS, 2) multiply(Matrix a, Matrix b, Matrix c) {
    __shared__ Tiles tiles;
    Corner corner = tile_corner(c, TILE, TILE);
    int x = threadIdx.x % SIDE;
    int y = threadIdx.x / SIDE;

    float sums[OWN][OWN] = {};
    for (int first_k = 0; first_k < a.columns; first_k += DEPTH) {
        load_tiles(&tiles, a, b, corner, first_k);
        __syncthreads(); // The tiles are whole.
        multiply_tiles(sums, &tiles, x, y);
        __syncthreads(); // The tiles are free.
    }
#pragma unroll
    for (int i = 0; i < OWN; i++) {
        for (int j = 0; j < OWN; j++) {
            store(c, corner.row + y + i * SIDE, corner.column + x + j * SIDE, sums[i][j]);
        }
    }
}

void multiply_register_tiles(Matrix a, Matrix b, Matrix c) {
    multiply<<<tiles_in(c, TILE, TILE), THREADS>>>(a, b, c);
    CUDA_CHECK(cudaGetLastError());
}
