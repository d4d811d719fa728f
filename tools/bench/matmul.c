// Lesson 06 beside cuBLAS.
#include "../../lessons/06-matrix-multiply/matrix_multiply.h"
#include "bench.h"

enum { EDGE = 4096 };

static Verdict check(Array a, Array b, Array c) {
    array_download(c);
    return verify_product(a.host, b.host, c.host, EDGE, EDGE, EDGE);
}

static void our_multiply(Array a, Array b, Array c) {
    multiply_warp_tiles((Matrix){a.device, EDGE, EDGE}, (Matrix){b.device, EDGE, EDGE},
                        (Matrix){c.device, EDGE, EDGE});
}

#if HAS_CUBLAS
#include <cublas_v2.h>

static void cublas_check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        fprintf(stderr, "error: cuBLAS failed with %s\n", cublasGetStatusName(status));
        exit(EXIT_WRONG);
    }
}

// cuBLAS stores by columns, and so sees each matrix transposed: ask it for b × a.
// Its default mode keeps fp32 off the tensor cores.
static void cublas_multiply(cublasHandle_t handle, Array a, Array b, Array c) {
    const float one = 1;
    const float zero = 0;
    cublas_check(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, EDGE, EDGE, EDGE, &one, b.device,
                             EDGE, a.device, EDGE, &zero, c.device, EDGE));
}
#endif

Result bench_matmul(void) {
    Result result = {.peer = "cuBLAS fp32", .peer_ms = NAN};
    uint64_t seed = BENCH_SEED;
    Array a = array_random((size_t)EDGE * EDGE, -1, 1, &seed);
    Array b = array_random((size_t)EDGE * EDGE, -1, 1, &seed);
    Array c = array_poisoned((size_t)EDGE * EDGE);

    our_multiply(a, b, c);
    result.passed = is_right("Our", check(a, b, c));
#if HAS_CUBLAS
    cublasHandle_t handle = NULL;
    cublas_check(cublasCreate(&handle));
    array_poison(c);
    cublas_multiply(handle, a, b, c);
    result.passed &= is_right("cuBLAS's", check(a, b, c));
    RACE(result, our_multiply(a, b, c), cublas_multiply(handle, a, b, c));
    cublas_check(cublasDestroy(handle));
#else
    TIME(result.ms, our_multiply(a, b, c));
#endif
    array_free(a);
    array_free(b);
    array_free(c);
    return result;
}
