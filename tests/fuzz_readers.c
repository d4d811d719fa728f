// libFuzzer target. The first two bytes pick the file's name and the options.
#define _POSIX_C_SOURCE 200809L
#include "read_bytes.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const NAMES[] = {"f.txt", "f.fvecs", "f.bvecs", "f.ivecs"};
    static const char *const DROPS[] = {NULL, "none", "1", "id,e", "2-3", "3-", "1,x", "2"};
    if (size < 2) {
        return 0;
    }
    ReadOptions options = {.dim = data[1] & 3,
                           .label_column = (data[1] >> 2 & 3) % 3,
                           .header = (data[1] >> 4 & 3) % 3,
                           .decimal_mark = "\0.,"[data[1] >> 6],
                           .unlabelled_dim = data[0] >> 6,
                           .memory_limit = 1e7,
                           .drop_columns = DROPS[data[0] >> 2 & 7]};
    Vectors vectors;
    if (!read_bytes(&vectors, data + 2, size - 2, NAMES[data[0] & 3], options, false)) {
        require(vectors.values == NULL && strncmp(vectors.note, "f.", 2) == 0);
        require(strchr(vectors.note, '\n') == NULL);
        return 0;
    }
    require(vectors.count > 0 && vectors.dim > 0 && vectors.count * vectors.dim <= size);
    for (size_t row = 0; row < vectors.count; row++) {
        require(vectors.labels == NULL || strlen(vectors_label(&vectors, row)) <= 32 + 2 * size);
        for (size_t column = 0; column < vectors.dim; column++) {
            require(isfinite(vectors.values[row * vectors.dim + column]));
        }
    }
    vectors_free(&vectors);
    return 0;
}
