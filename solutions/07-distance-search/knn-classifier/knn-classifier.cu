// Project: a k-nearest-neighbour classifier.
//
// README.md has the task. To try your work: ./course check knn-classifier
#include "knn-classifier.h"

constexpr int THREADS = 128;
constexpr int LABELS = 10;

// GAP (about 53 lines): the kernels.
// First, every distance: block y measures query y against its share of the known rows.
__global__ void measure(const float *known, const float *unknown, float *distances, int count,
                        int dim) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= count) {
        return;
    }
    float sum = 0;
    for (int column = 0; column < dim; column++) {
        float difference = known[(size_t)row * dim + column] - unknown[blockIdx.y * dim + column];
        sum += difference * difference;
    }
    distances[(size_t)blockIdx.y * count + row] = sum;
}

__device__ int nearer(const float *distances, int a, int b) {
    bool b_wins = distances[b] < distances[a] || (distances[b] == distances[a] && b < a);
    return b_wins ? b : a;
}

// The whole block calls this. The answer is good in thread 0.
__device__ int nearest_row(const float *distances, int count) {
    __shared__ int winners[THREADS];
    int thread = threadIdx.x;
    int best = 0;
    for (int row = thread; row < count; row += THREADS) {
        best = nearer(distances, best, row);
    }
    for (int half = THREADS / 2; half > 0; half /= 2) {
        winners[thread] = best;
        __syncthreads(); // Everyone's candidate is on show.
        if (thread < half) {
            best = nearer(distances, best, winners[thread + half]);
        }
        __syncthreads(); // And has been read, before the next round replaces it.
    }
    return best;
}

// Then a block for each query takes the nearest row k times. For a small k that is simpler than
// the lesson's shortlist, at the price of k passes over the distances.
__global__ void vote(float *distances, const int *labels, int *guesses, int count, int k) {
    distances += (size_t)blockIdx.x * count;
    int votes[LABELS] = {}; // Only thread 0's are used.
    for (int round = 0; round < k; round++) {
        int row = nearest_row(distances, count);
        if (threadIdx.x == 0) {
            votes[labels[row]]++;
            distances[row] = INFINITY; // It has voted.
        }
        __syncthreads(); // The next round must see that.
    }
    if (threadIdx.x == 0) {
        int winner = 0;
        for (int label = 1; label < LABELS; label++) {
            winner = votes[label] > votes[winner] ? label : winner;
        }
        guesses[blockIdx.x] = winner;
    }
}
// END OF GAP

void knn_classifier(const float *known, const int *labels, const float *unknown, int *guesses,
                    int count, int queries, int dim, int k) {
    // GAP (about 7 lines): allocate what you need, launch, and free.
    float *distances = NULL;
    CUDA_CHECK(cudaMalloc(&distances, (size_t)queries * count * sizeof(float)));
    measure<<<dim3(groups_for(count, THREADS), queries), THREADS>>>(known, unknown, distances,
                                                                    count, dim);
    vote<<<queries, THREADS>>>(distances, labels, guesses, count, k);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaFree(distances)); // This waits for the kernels.
    // END OF GAP
}
