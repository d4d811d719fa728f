// Step 5: vector loads.
//
// Every load instruction takes a turn that a multiplication could have had, so load float4s. For
// that, a thread's rows and columns must come in runs of four, and the tile of a is stored
// transposed, which puts four of its rows side by side.
#include "fours.cuh"

constexpr int TILE = 128;
constexpr int OWN = 8;
constexpr int DEPTH = 16;
constexpr int SIDE = TILE / OWN;
constexpr int THREADS = SIDE * SIDE;

// Shared memory has 32 banks, and a warp's accesses to one bank take turns. With rows of 128
// floats, a whole column would lie in one bank; 4 floats of padding spread it out.
constexpr int PADDED = TILE + 4;

struct __align__(16) Tiles {
    float a[DEPTH][PADDED]; // Transposed.
    float b[DEPTH][TILE];
};

static __device__ void load_tiles(Tiles *tiles, Matrix a, Matrix b, Corner corner, int first_k) {
#pragma unroll
    for (int first = 0; first < TILE * DEPTH; first += 4 * THREADS) {
        unsigned at = first + 4 * threadIdx.x;
        float4 from_a = load_four(a, corner.row + at / DEPTH, first_k + at % DEPTH);
        float4 from_b = load_four(b, first_k + at / TILE, corner.column + at % TILE);
        write_down(&tiles->a[at % DEPTH][at / DEPTH], PADDED, from_a);
        *(float4 *)&tiles->b[at / TILE][at % TILE] = from_b;
    }
}

// Where in the tile the i-th row or column of a thread lies: in runs of 4, 4 × SIDE apart.
static __device__ int place(int thread, int i) {
    return i / 4 * 4 * SIDE + thread * 4 + i % 4;
}

static __device__ void multiply_tiles(float sums[OWN][OWN], const Tiles *tiles, int x, int y) {
#pragma unroll
    for (int k = 0; k < DEPTH; k++) {
        float a_values[OWN];
        float b_values[OWN];
        for (int i = 0; i < OWN; i += 4) {
            read_four(&a_values[i], &tiles->a[k][place(y, i)]);
            read_four(&b_values[i], &tiles->b[k][place(x, i)]);
        }
        for (int i = 0; i < OWN; i++) {
            for (int j = 0; j < OWN; j++) {
                sums[i][j] += a_values[i] * b_values[j];
            }
        }
    }
}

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
        for (int j = 0; j < OWN; j += 4) {
            store_four(c, corner.row + place(y, i), corner.column + place(x, j), &sums[i][j]);
        }
    }
}

void multiply_vector_loads(Matrix a, Matrix b, Matrix c) {
    multiply<<<tiles_in(c, TILE, TILE), THREADS>>>(a, b, c);
    CUDA_CHECK(cudaGetLastError());
}
