// Runs every instruction form on edge values and seeded random operands.
//
//     conformance --record > conformance.txt    on a GPU
//     conformance conformance.txt               on warpsim: prints the forms that differ
//     conformance --show TEXT                   every operand and result of forms that hold TEXT
//
// Of an exact form, a hash of all results is kept. Of an approximate one, a sample of the results.
#include <cuda_fp16.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum Operands { I, H, B, F, D, KINDS };
enum { EDGES = 32, CASES = 2048, THREADS = 64, SAMPLE_STRIDE = 13 };

struct Case {
    uint64_t a, b, c, result;
    uint64_t scratch[2];
};

#define PROLOGUE                                                                                   \
    "{ .reg .b64 dA, dB, dC, dD, dE, global, shared; .reg .b32 rA, rB, rC, rD, rE;"                \
    ".reg .b16 hA, hB, hC, hD; .reg .pred pA, pB, pC, pD, pE;"                                     \
    "mov.b64 dA, %1; mov.b64 dB, %2; mov.b64 dC, %3; mov.b64 global, %4; mov.b64 shared, %5;"      \
    "cvt.u32.u64 rA, dA; cvt.u32.u64 rB, dB; cvt.u32.u64 rC, dC;"                                  \
    "cvt.u16.u64 hA, dA; cvt.u16.u64 hB, dB; cvt.u16.u64 hC, dC;"                                  \
    "setp.gt.u16 pA, hA, 31; setp.gt.u16 pB, hB, 31; setp.gt.u16 pC, hC, 31;"                      \
    "mov.b64 dD, 0; mov.b64 dE, 0; mov.b32 rD, 0; mov.b32 rE, 0; mov.b16 hD, 0;"                   \
    "mov.pred pD, 0; mov.pred pE, 0;"

// Folds all the results into one number. A form that sets only D leaves its bits as they are.
#define EPILOGUE                                                                                   \
    "mov.b64 dA, {rD, rE}; cvt.u64.u16 dB, hD; mad.lo.u64 dD, dE, 5, dD; add.u64 dD, dD, dA;"      \
    "add.u64 dD, dD, dB; @pD add.u64 dD, dD, 0x30000; @pE add.u64 dD, dD, 0x500000;"               \
    "mov.b64 %0, dD; }"

enum { FIRST_COUNT = __COUNTER__ + 1 };

static __global__ void run(int form, Case *cases) {
    __shared__ ulonglong2 slots[THREADS];
    Case *own = &cases[blockIdx.x * THREADS + threadIdx.x];
    uint64_t shared = __cvta_generic_to_shared(&slots[threadIdx.x]);
    switch (form) {
#define EXACT(operands, text)                                                                      \
    case __COUNTER__ - FIRST_COUNT:                                                                \
        asm volatile(PROLOGUE text EPILOGUE                                                        \
                     : "=l"(own->result)                                                           \
                     : "l"(own->a), "l"(own->b), "l"(own->c), "l"(own->scratch), "l"(shared)       \
                     : "memory");                                                                  \
        break;
#define CLOSE(operands, relative, absolute, text) EXACT(operands, text)
#include "conformance_forms.h"
#undef EXACT
#undef CLOSE
    }
}

static const struct Form {
    Operands operands;
    double relative, absolute;
    const char *text;
} FORMS[] = {
#define EXACT(operands, text) {operands, 0, 0, text},
#define CLOSE(operands, relative, absolute, text) {operands, relative, absolute, text},
#include "conformance_forms.h"
};

static uint64_t next_random(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state ^ state >> 29) * 0xbf58476d1ce4e5b9U ^ state >> 32;
}

static const int EXPONENT_BITS[KINDS] = {0, 5, 8, 8, 11};
static const int FRACTION_BITS[KINDS] = {0, 10, 7, 23, 52};

static uint64_t integer_edge(int which) {
    static const uint64_t LOW[EDGES / 2] = {
        0, 1, 2, 7, 15, 16, 31, 32, 33, 64, 0x7f, 0xff, 0x7fff, 0x7fffff, 0x7fffffff, INT64_MAX};
    return which % 2 ? ~LOW[which / 2] : LOW[which / 2];
}

// Zeros, subnormals, halves that tie, the ends of the integers, infinities and NaNs.
static uint64_t float_edge(Operands kind, int which) {
    uint64_t unit = (uint64_t)1 << FRACTION_BITS[kind];
    uint64_t infinity = (((uint64_t)1 << EXPONENT_BITS[kind]) - 1) * unit;
    uint64_t one = (infinity / unit / 2) * unit;
    uint64_t far = kind == H ? 7 : 31;
    const uint64_t MAGNITUDES[EDGES / 2] = {0,
                                            1,
                                            unit - 1,
                                            unit,
                                            one - unit,
                                            one - 1,
                                            one,
                                            one + 1,
                                            one + unit / 2,
                                            one + unit + unit / 4,
                                            one + far * unit,
                                            one + (2 * far + 1) * unit,
                                            infinity - 1,
                                            infinity,
                                            infinity + 1,
                                            infinity + unit / 2};
    return MAGNITUDES[which / 2] | (which % 2 ? infinity + unit : 0);
}

// Half of the floats are near 1, where sums cancel and conversions do not overflow.
static uint64_t random_operand(Operands kind) {
    uint64_t bits = next_random();
    if (kind == I) {
        return next_random() % 2 ? bits : bits >> next_random() % 64;
    }
    uint64_t exponents = (uint64_t)1 << EXPONENT_BITS[kind];
    uint64_t exponent =
        next_random() % 2 ? next_random() % exponents : exponents / 2 - 6 + next_random() % 12;
    uint64_t sign_and_exponent = (bits >> 63) * exponents + exponent;
    return sign_and_exponent << FRACTION_BITS[kind] | bits % ((uint64_t)1 << FRACTION_BITS[kind]);
}

// The first cases pair every edge with every other.
static uint64_t operand(Operands kind, int index, int edge) {
    uint64_t value = index >= EDGES * EDGES ? random_operand(kind)
                     : kind == I            ? integer_edge(edge % EDGES)
                                            : float_edge(kind, edge % EDGES);
    return kind == H || kind == B ? value | random_operand(kind) << 16 : value;
}

static double as_number(Operands kind, uint64_t bits) {
    double wide;
    float narrow;
    __half_raw half;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &bits, sizeof narrow);
    half.x = (unsigned short)bits;
    return kind == D ? wide : kind == F ? narrow : __half2float(half);
}

// The GPU may be off by the bound, and a rightly rounded result by half a last place.
static bool is_close(const Form &form, uint64_t ours, uint64_t recorded) {
    double x = as_number(form.operands, ours);
    double y = as_number(form.operands, recorded);
    double half_place = ldexp(fabs(y), -1 - FRACTION_BITS[form.operands]);
    double smallest = as_number(form.operands, 1);
    return x == y || (isnan(x) && isnan(y)) ||
           (isfinite(y) &&
            fabs(x - y) <= form.relative * fabs(y) + form.absolute + half_place + smallest);
}

static bool check_form(const Form &form, const Case *cases, FILE *recorded) {
    bool exact = form.relative == 0 && form.absolute == 0;
    uint64_t hash = 0;
    for (int index = 0; index < CASES; index++) {
        hash = (hash ^ hash >> 31 ^ cases[index].result) * 0x9e3779b97f4a7c15U + 1;
    }
    bool right = true;
    for (int index = 0; index < (exact ? 1 : CASES); index += SAMPLE_STRIDE) {
        unsigned long long ours = exact ? hash : cases[index].result;
        unsigned long long theirs = 0;
        if (recorded == NULL) {
            printf("%llx ", ours);
        } else {
            right &= fscanf(recorded, "%llx", &theirs) == 1 &&
                     (exact ? ours == theirs : is_close(form, ours, theirs));
        }
    }
    char line[400] = "";
    if (recorded == NULL) {
        return printf("# %s\n", form.text) > 0;
    }
    return fscanf(recorded, " # %399[^\n]", line) == 1 && strcmp(line, form.text) == 0 && right;
}

int main(int argc, char **argv) {
    bool show = argc == 3 && strcmp(argv[1], "--show") == 0;
    bool record = argc == 2 && strcmp(argv[1], "--record") == 0;
    FILE *recorded = argc == 2 && !record ? fopen(argv[1], "r") : NULL;
    if (!show && !record && recorded == NULL) {
        fprintf(stderr, "usage: conformance --record | FILE | --show TEXT\n");
        return 2;
    }
    static Case inputs[KINDS][CASES], cases[CASES];
    for (int kind = 0; kind < KINDS; kind++) {
        for (int index = 0; index < CASES; index++) {
            inputs[kind][index].a = operand((Operands)kind, index, index);
            inputs[kind][index].b = operand((Operands)kind, index, index / EDGES);
            inputs[kind][index].c = operand((Operands)kind, index, index * 7 + index / EDGES * 3);
        }
    }
    Case *device = NULL;
    cudaMalloc(&device, sizeof cases);
    int count = sizeof FORMS / sizeof FORMS[0];
    int wrong = 0;
    for (int form = 0; form < count; form++) {
        if (show && strstr(FORMS[form].text, argv[2]) == NULL) {
            continue;
        }
        cudaMemcpy(device, inputs[FORMS[form].operands], sizeof cases, cudaMemcpyHostToDevice);
        run<<<CASES / THREADS, THREADS>>>(form, device);
        if (cudaMemcpy(cases, device, sizeof cases, cudaMemcpyDeviceToHost) != cudaSuccess) {
            printf("failed: %s\n", FORMS[form].text);
            return 1;
        }
        for (int index = 0; show && index < CASES; index++) {
            printf("%d: %zx %zx %zx -> %zx\n", form, cases[index].a, cases[index].b, cases[index].c,
                   cases[index].result);
        }
        if (!show && !check_form(FORMS[form], cases, recorded)) {
            printf("differs: %d: %s\n", form, FORMS[form].text);
            wrong++;
        }
    }
    if (recorded != NULL) {
        printf("%d of %d forms agree\n", count - wrong, count);
        fclose(recorded);
    }
    return wrong > 0;
}
