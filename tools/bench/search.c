// Lesson 07: its distances beside a plain copy, and its searches for torch_peer.py to race.
#include "../../lessons/07-distance-search/distance_search.h"
#include "bench.h"

enum { ROWS = 1 << 20, K = 10 };

Result bench_distances(void) {
    enum { DIM = 256 };
    Result result = {.peer = "device copy of half the matrix"};
    uint64_t seed = BENCH_SEED;
    Array base = array_random((size_t)ROWS * DIM, -1, 1, &seed);
    Array query = array_random(DIM, -1, 1, &seed);
    Array distances = array_poisoned(ROWS);

    // Reading half and writing half moves as many bytes as reading the whole.
    Array copy = array_poisoned(base.count / 2);
    RACE(result,
         measure_warp_per_row((Rows){base.device, ROWS, DIM}, (Rows){query.device, 1, DIM},
                              distances.device),
         CUDA_CHECK(cudaMemcpyAsync(copy.device, base.device, copy.count * sizeof(float),
                                    cudaMemcpyDeviceToDevice, 0)));
    array_download(distances);
    Verdict verdict = {0};
    for (size_t row = 0; row < ROWS; row++) {
        double expected = 0;
        for (size_t column = 0; column < DIM; column++) {
            expected += pow((double)base.host[row * DIM + column] - query.host[column], 2);
        }
        verify(&verdict, row, distances.host[row], expected, rounding_error(DIM + 3, expected));
    }
    result.passed = is_right("Our", verdict);

    array_free(base);
    array_free(query);
    array_free(distances);
    array_free(copy);
    return result;
}

// Like PyTorch's, the search starts and ends in device memory.
static Result bench_knn(int query_count, Measure *measure) {
    enum { DIM = 128 };
    Result result = {.peer = "PyTorch addmm + topk", .peer_ms = NAN};
    uint64_t seed = BENCH_SEED;
    Array base = array_random((size_t)ROWS * DIM, -1, 1, &seed);
    Array queries = array_random((size_t)query_count * DIM, -1, 1, &seed);
    Array found = array_poisoned((size_t)query_count * K * sizeof(Neighbour) / sizeof(float));
    Search search =
        search_new((Rows){base.device, ROWS, DIM}, (Rows){queries.device, query_count, DIM}, K);

    TIME(result.ms, choose_on_gpu(&search, measure, (Neighbour *)found.device));
    array_download(found);
    const Neighbour *nearest = (const Neighbour *)found.host;
    result.passed =
        is_right("Our", check_nearest((Rows){base.host, ROWS, DIM},
                                      (Rows){queries.host, query_count, DIM}, K, nearest));
    for (int slot = 0; slot < query_count * K; slot++) {
        result.checksum += nearest[slot].distance;
    }
    search_free(&search);
    array_free(base);
    array_free(queries);
    array_free(found);
    return result;
}

Result bench_knn_1(void) {
    return bench_knn(1, measure_warp_per_row);
}

Result bench_knn_1024(void) {
    return bench_knn(1024, measure_tiled);
}
