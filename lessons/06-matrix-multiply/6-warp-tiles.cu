// Step 6: warp tiles, with double buffering.
//
// The aim is that the multipliers never wait. Each warp takes a compact patch of the block's tile,
// so its lanes ask shared memory for few different values. And there are two buffers: the next
// tiles travel from global memory while the present ones are multiplied.
#include "fours.cuh"

constexpr int TILE_ROWS = 128; // A block's share of c.
constexpr int TILE_COLUMNS = 128;
constexpr int DEPTH = 16;
constexpr int OWN_ROWS = 8; // A thread's share.
constexpr int OWN_COLUMNS = 16;
constexpr int LANES_DOWN = 4; // How the 32 lanes of a warp are laid out.
constexpr int LANES_ACROSS = 32 / LANES_DOWN;
constexpr int RESIDENT = 2; // Blocks that should fit on a multiprocessor together.

constexpr int WARP_ROWS = LANES_DOWN * OWN_ROWS; // A warp's share.
constexpr int WARP_COLUMNS = LANES_ACROSS * OWN_COLUMNS;
constexpr int WARPS_ACROSS = TILE_COLUMNS / WARP_COLUMNS;
constexpr int THREADS = TILE_ROWS / OWN_ROWS * (TILE_COLUMNS / OWN_COLUMNS);
constexpr int A_LOADS = TILE_ROWS * DEPTH / 4 / THREADS; // float4s for each thread.
constexpr int B_LOADS = DEPTH * TILE_COLUMNS / 4 / THREADS;
constexpr int PADDED = TILE_ROWS + 4;

static_assert(TILE_ROWS % WARP_ROWS == 0 && TILE_COLUMNS % WARP_COLUMNS == 0, "whole warps");
static_assert(OWN_ROWS % 4 == 0 && OWN_COLUMNS % 4 == 0 && DEPTH % 4 == 0, "whole float4s");
static_assert(A_LOADS * THREADS * 4 == TILE_ROWS * DEPTH, "a's tile divides among the threads");
static_assert(B_LOADS * THREADS * 4 == DEPTH * TILE_COLUMNS, "b's tile divides among the threads");

struct __align__(16) Tiles {
    float a[DEPTH][PADDED]; // Transposed.
    float b[DEPTH][TILE_COLUMNS];
};

// A thread's share of the next tiles, in registers on its way from global to shared memory.
struct InFlight {
    float4 a[A_LOADS];
    float4 b[B_LOADS];
};

// A thread's values of a and b for one k.
struct Fragments {
    float a[OWN_ROWS];
    float b[OWN_COLUMNS];
};

// Where this thread's i-th float4 lies in a tile that is WIDTH wide.
template <int WIDTH> static __device__ Corner share(int i) {
    return {(int)(threadIdx.x / (WIDTH / 4)) + i * (THREADS / (WIDTH / 4)),
            (int)(threadIdx.x % (WIDTH / 4)) * 4};
}

template <int HEIGHT, int WIDTH>
static __device__ void fetch_tile(float4 *fours, Matrix matrix, int row, int column) {
    constexpr int LOADS = HEIGHT * WIDTH / 4 / THREADS;
    // Most tiles lie wholly inside the matrix. One test then does for all their loads.
    if (four_fits(matrix, row + HEIGHT - 1, column + WIDTH - 4)) {
        for (int i = 0; i < LOADS; i++) {
            Corner at = share<WIDTH>(i);
            fours[i] = *(const float4 *)address(matrix, row + at.row, column + at.column);
        }
    } else {
        for (int i = 0; i < LOADS; i++) {
            Corner at = share<WIDTH>(i);
            fours[i] = load_four(matrix, row + at.row, column + at.column);
        }
    }
}

// A load does not hold its thread up. Only the first use of the value does, and that is in land().
static __device__ void fetch(InFlight *next, Matrix a, Matrix b, Corner corner, int first_k) {
    fetch_tile<TILE_ROWS, DEPTH>(next->a, a, corner.row, first_k);
    fetch_tile<DEPTH, TILE_COLUMNS>(next->b, b, first_k, corner.column);
}

static __device__ void land(Tiles *tiles, const InFlight *next) {
    for (int i = 0; i < A_LOADS; i++) {
        Corner at = share<DEPTH>(i);
        write_down(&tiles->a[at.column][at.row], PADDED, next->a[i]);
    }
    for (int i = 0; i < B_LOADS; i++) {
        Corner at = share<TILE_COLUMNS>(i);
        *(float4 *)&tiles->b[at.row][at.column] = next->b[i];
    }
}

// This thread's first element in the block's tile: its warp's corner, then its place in the warp.
static __device__ Corner own_corner(void) {
    int warp = threadIdx.x / 32;
    int lane = threadIdx.x % 32;
    return {warp / WARPS_ACROSS * WARP_ROWS + lane / LANES_ACROSS * 4,
            warp % WARPS_ACROSS * WARP_COLUMNS + lane % LANES_ACROSS * 4};
}

static __device__ void read_fragments(Fragments *fragments, const Tiles *tiles, int k, Corner own) {
    for (int i = 0; i < OWN_ROWS; i += 4) {
        read_four(&fragments->a[i], &tiles->a[k][own.row + i * LANES_DOWN]);
    }
    for (int j = 0; j < OWN_COLUMNS; j += 4) {
        read_four(&fragments->b[j], &tiles->b[k][own.column + j * LANES_ACROSS]);
    }
}

static __device__ void multiply_fragments(float sums[][OWN_COLUMNS], const Fragments *fragments) {
#pragma unroll
    for (int i = 0; i < OWN_ROWS; i++) {
        for (int j = 0; j < OWN_COLUMNS; j++) {
            sums[i][j] += fragments->a[i] * fragments->b[j];
        }
    }
}

static __global__ void __launch_bounds__(THREADS, RESIDENT) multiply(Matrix a, Matrix b, Matrix c) {
    __shared__ Tiles buffers[2];
    Corner corner = tile_corner(c, TILE_ROWS, TILE_COLUMNS);
    Corner own = own_corner();
    float sums[OWN_ROWS][OWN_COLUMNS] = {};
    InFlight next;
    Fragments fragments[2]; // The same trick one level up: read one while multiplying the other.

    int present = 0;
    fetch(&next, a, b, corner, 0);
    land(&buffers[present], &next);
    __syncthreads(); // The first tiles are whole.
    read_fragments(&fragments[0], &buffers[present], 0, own);

    for (int first_k = 0; first_k < a.columns; first_k += DEPTH) {
        fetch(&next, a, b, corner, first_k + DEPTH); // Past the end, this fetches zeros.
#pragma unroll
        for (int k = 0; k < DEPTH; k++) {
            if (k == DEPTH - 1) {
                present = 1 - present;
                land(&buffers[present], &next);
                // One barrier does for both: the new tiles are whole, and the old ones are free.
                __syncthreads();
            }
            read_fragments(&fragments[(k + 1) % 2], &buffers[present], (k + 1) % DEPTH, own);
            multiply_fragments(sums, &fragments[k % 2]);
        }
    }

#pragma unroll
    for (int i = 0; i < OWN_ROWS; i++) {
        int row = corner.row + own.row + i / 4 * 4 * LANES_DOWN + i % 4;
        for (int j = 0; j < OWN_COLUMNS; j += 4) {
            store_four(c, row, corner.column + own.column + j * LANES_ACROSS, &sums[i][j]);
        }
    }
}

void multiply_warp_tiles(Matrix a, Matrix b, Matrix c) {
    multiply<<<tiles_in(c, TILE_ROWS, TILE_COLUMNS), THREADS>>>(a, b, c);
    CUDA_CHECK(cudaGetLastError());
}
