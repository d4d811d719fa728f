// Logic, shifts and bit fields.
#include "isa/isa.h"

static const uint64_t NOT_FOUND = UINT32_MAX;

// Bit n of `table` is the result where a, b and c are the binary digits of n.
static uint64_t look_up(uint64_t a, uint64_t b, uint64_t c, uint64_t table) {
    uint64_t result = 0;
    for (int row = 0; row < 8; row++) {
        if (table >> row & 1) {
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
        }
    }
    return result;
}

static uint64_t shift_right(Type type, uint64_t value, uint32_t count) {
    if (type.kind == 's') {
        return (uint64_t)((int64_t)extend(type, value) >> smaller(count, 63));
    }
    return count < 64 ? extend(type, value) >> count : 0;
}

static unsigned count_to_32(const Instruction *in, uint64_t count) {
    return (unsigned)(HAS(in, clamp) ? smaller((uint32_t)count, 32) : count & 31);
}

static uint64_t funnel_shift(const Instruction *in, uint64_t low, uint64_t high, uint64_t count) {
    uint64_t both = high << 32 | (uint32_t)low;
    return HAS(in, l) ? both << count_to_32(in, count) >> 32 : both >> count_to_32(in, count);
}

static unsigned length_of(uint64_t value) {
    return value == 0 ? 0 : 64 - (unsigned)__builtin_clzll(value);
}

static uint64_t reverse(Type type, uint64_t value) {
    uint64_t result = 0;
    for (int bit = 0; bit < type.bits; bit++) {
        result = result << 1 | (value >> bit & 1);
    }
    return result;
}

// The highest bit that differs from the sign.
static uint64_t find_top_bit(const Instruction *in, uint64_t value) {
    value = extend(in->type, value);
    unsigned length = length_of(is_less(in->type, value, 0) ? ~value : value);
    if (length == 0) {
        return NOT_FOUND;
    }
    return HAS(in, shiftamt) ? in->type.bits - length : length - 1;
}

static uint64_t find_nth_bit(uint32_t mask, uint32_t base, int64_t nth) {
    if (nth == 0) {
        return base < 32 && mask >> base & 1 ? base : NOT_FOUND;
    }
    int step = nth > 0 ? 1 : -1;
    for (uint32_t bit = base; bit < 32; bit += step) {
        nth -= mask >> bit & 1 ? step : 0;
        if (nth == 0) {
            return bit;
        }
    }
    return NOT_FOUND;
}

// A field's start and length are single bytes for 32-bit types.
static uint32_t field_number(Type type, uint64_t value) {
    return type.bits == 64 ? (uint32_t)value : (uint8_t)value;
}

static uint64_t extract_field(Type type, uint64_t value, uint32_t start, uint32_t length) {
    if (length == 0) {
        return 0;
    }
    return extend((Type){type.kind, (uint8_t)smaller(length, 64), false},
                  shift_right(type, value, start));
}

static uint64_t insert_field(uint64_t field, uint64_t into, uint32_t start, uint32_t length) {
    uint64_t mask = start < 64 ? low_bits(UINT64_MAX, length) << start : 0;
    return (into & ~mask) | (field << (start & 63) & mask);
}

static uint64_t permute(uint64_t low, uint64_t high, uint64_t selectors) {
    uint64_t bytes = high << 32 | (uint32_t)low;
    uint64_t result = 0;
    for (int at = 0; at < 4; at++) {
        unsigned selector = selectors >> 4 * at & 15;
        uint64_t byte = bytes >> 8 * (selector & 7) & 0xff;
        result |= (selector & 8 ? (byte >> 7) * 0xff : byte) << 8 * at;
    }
    return result;
}

LANEWISE(isa_and, (a & b))
LANEWISE(isa_or, a | b)
LANEWISE(isa_xor, a ^ b)
LANEWISE(isa_not, ~a)
LANEWISE(isa_is_zero, extend(type, a) == 0)
LANEWISE(isa_look_up, look_up(a, b, c, d))
LANEWISE(isa_shift_left, (uint32_t)b < 64 ? a << (uint32_t)b : 0)
LANEWISE(isa_shift_right, shift_right(type, a, (uint32_t)b))
LANEWISE(isa_funnel_shift, funnel_shift(in, a, b, c))
LANEWISE(isa_count_ones, (uint64_t)__builtin_popcountll(extend(type, a)))
LANEWISE(isa_count_leading_zeros, type.bits - length_of(extend(type, a)))
LANEWISE(isa_reverse, reverse(type, a))
LANEWISE(isa_find_top_bit, find_top_bit(in, a))
LANEWISE(isa_find_nth_bit, find_nth_bit((uint32_t)a, (uint32_t)b, (int32_t)c))
LANEWISE(isa_extract_field, extract_field(type, a, field_number(type, b), field_number(type, c)))
LANEWISE(isa_insert_field, insert_field(a, b, field_number(type, c), field_number(type, d)))
LANEWISE(isa_bit_mask, low_bits(UINT64_MAX, count_to_32(in, b)) << count_to_32(in, a))
LANEWISE(isa_extend_field, extract_field(type, a, 0, count_to_32(in, b)))
LANEWISE(isa_permute, permute(a, b, c))
