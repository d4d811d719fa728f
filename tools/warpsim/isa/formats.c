// The floating-point formats. A double holds any value of the others exactly, so instructions work
// in double and round once at the end.
#include "isa/isa.h"

#include <math.h>

typedef struct Format {
    int exponent_bits, fraction_bits;
    int padding; // tf32 sits in the top of a float.
} Format;

static Format format_of(Type type) {
    switch (type.kind == 'f' ? type.bits : type.kind) {
    case 16:
        return (Format){5, 10, 0};
    case 32:
        return (Format){8, 23, 0};
    case 'B':
        return (Format){8, 7, 0};
    case 't':
        return (Format){8, 10, 13};
    default:
        return (Format){11, 52, 0};
    }
}

static int bias_of(Format format) {
    return (1 << (format.exponent_bits - 1)) - 1;
}

static uint64_t infinity_of(Format format) {
    return low_bits(UINT64_MAX, format.exponent_bits) << format.fraction_bits;
}

Rounding rounding_of(const Instruction *in) {
    if (HAS(in, rz) || HAS(in, rzi)) {
        return ROUND_ZERO;
    }
    if (HAS(in, rm) || HAS(in, rmi)) {
        return ROUND_DOWN;
    }
    return HAS(in, rp) || HAS(in, rpi) ? ROUND_UP : HAS(in, rna) ? ROUND_AWAY : ROUND_NEAREST;
}

double float_decode(Type type, uint64_t bits) {
    if (type.bits == 64) {
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (type.kind == 'f' && type.bits == 16) {
        int exponent = (int)(bits >> 10 & 31);
        int fraction = (int)(bits & 1023);
        double magnitude = exponent == 31  ? (fraction != 0 ? NAN : INFINITY)
                           : exponent == 0 ? ldexp(fraction, -24)
                                           : ldexp(1024 + fraction, exponent - 25);
        return bits >> 15 & 1 ? -magnitude : magnitude;
    }
    uint32_t word = (uint32_t)(type.kind == 'B' ? bits << 16 : bits);
    float value = 0;
    memcpy(&value, &word, sizeof value);
    return value;
}

// `lost` is the part that is cut off, as a fraction of 2^64.
static bool rounds_up(Rounding rounding, bool negative, uint64_t kept, uint64_t lost) {
    const uint64_t half = (uint64_t)1 << 63;
    switch (rounding) {
    case ROUND_NEAREST:
        return lost > half || (lost == half && kept % 2 == 1);
    case ROUND_AWAY:
        return lost >= half;
    case ROUND_ZERO:
        return false;
    default:
        return lost != 0 && negative == (rounding == ROUND_DOWN);
    }
}

// Rounds digits × 2^exponent, which is not zero. The result has no sign bit yet.
static uint64_t round_magnitude(Format format, bool negative, uint64_t digits, int exponent,
                                Rounding rounding) {
    int leading_zeros = __builtin_clzll(digits);
    digits <<= leading_zeros;
    int biased = exponent + 63 - leading_zeros + bias_of(format);
    int cut = 63 - format.fraction_bits + (biased < 1 ? 1 - biased : 0);
    uint64_t kept = cut < 64 ? digits >> cut : 0;
    uint64_t lost = cut < 64 ? digits << (64 - cut) : cut == 64 ? digits : 1;
    kept += rounds_up(rounding, negative, kept, lost);

    // The leading 1 of `kept` adds one to the exponent, and a carry out of it one more.
    uint64_t bits = kept + (biased < 1 ? 0 : (uint64_t)(biased - 1) << format.fraction_bits);
    if (bits < infinity_of(format)) {
        return bits;
    }
    return infinity_of(format) - !rounds_up(rounding, negative, 0, UINT64_MAX);
}

static uint64_t with_sign(Format format, bool negative, uint64_t magnitude) {
    uint64_t sign = (uint64_t)negative << (format.exponent_bits + format.fraction_bits);
    return (sign | magnitude) << format.padding;
}

uint64_t float_from_integer(Type type, bool negative, uint64_t magnitude, Rounding rounding) {
    Format format = format_of(type);
    return magnitude == 0 ? 0
                          : with_sign(format, negative,
                                      round_magnitude(format, negative, magnitude, 0, rounding));
}

uint64_t float_encode(Type type, double value, Rounding rounding) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    if (type.bits == 64) {
        return bits;
    }
    Format format = format_of(type);
    bool negative = bits >> 63;
    if (isnan(value)) { // In these formats a GPU makes only one NaN.
        return with_sign(format, false,
                         infinity_of(format) | low_bits(UINT64_MAX, format.fraction_bits));
    }
    if (isinf(value) || value == 0) {
        return with_sign(format, negative, value == 0 ? 0 : infinity_of(format));
    }
    int biased = (int)(bits >> 52 & 0x7ff);
    uint64_t digits = low_bits(bits, 52) | (uint64_t)(biased > 0) << 52;
    int exponent = (biased > 0 ? biased : 1) - 1075;
    return with_sign(format, negative,
                     round_magnitude(format, negative, digits, exponent, rounding));
}

// In a conversion, .ftz is about the float on either side and nothing else.
static bool flushes(const Instruction *in, Type type) {
    return HAS(in, ftz) && (in->compute != isa_convert || type.bits == 32);
}

static double smallest_normal(Type type) {
    return type.bits == 64 ? 0x1p-1022 : type.kind == 'f' && type.bits == 16 ? 0x1p-14 : 0x1p-126;
}

double float_source(const Instruction *in, Type type, uint64_t bits) {
    double value = float_decode(type, bits);
    return flushes(in, type) && fabs(value) < smallest_normal(type) ? copysign(0, value) : value;
}

uint64_t float_result(const Instruction *in, Type type, double value) {
    if (HAS(in, sat)) {
        value = value > 1 ? 1 : value > 0 ? value : 0;
    }
    if (HAS(in, relu) && value <= 0) {
        value = 0;
    }
    Rounding rounding = rounding_of(in);
    if (flushes(in, type) && fabs(value) < smallest_normal(type)) {
        // It stays only if rounding to all the digits of a normal number would make it normal.
        double doubled = float_decode(type, float_encode(type, 2 * value, rounding));
        value = fabs(doubled) < 2 * smallest_normal(type) ? copysign(0, value) : value;
    }
    return float_encode(type, value, rounding);
}
