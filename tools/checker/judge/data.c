// Inputs that are unkind in the ways that hide a wrong starting value, tie or carry.
#include "trial.h"

const char *data_in_words(Data data) {
    static const char *const WORDS[] = {
        [DATA_USUAL] = "",
        [DATA_RISING] = ", on values that rise",
        [DATA_FALLING] = ", on values that fall",
        [DATA_EQUAL] = ", on values that are all the same",
        [DATA_TIED] = ", on values with many ties",
        [DATA_CLOSE] = ", on values that differ only in their last bits",
        [DATA_FAR_BELOW] = ", on values far below zero",
        [DATA_FAR_ABOVE] = ", on very large values",
        [DATA_WHOLE] = ", on whole numbers whose sums are exact",
        [DATA_EXTREME] = ", on values at the edge of what the task allows",
    };
    return WORDS[data];
}

// `value` is random, from -1 to 1.
static double shaped(Data data, double value, double column, double columns) {
    switch (data) {
    case DATA_RISING:
        return (column + 2 * value) / 16;
    case DATA_FALLING:
        return (2 * value - column) / 16;
    case DATA_TIED:
        return floor(value * (1 + columns / 40)) - 1000;
    case DATA_CLOSE:
        return 1 + floor(500 * (value + 1)) * 0x1p-23;
    case DATA_FAR_BELOW:
        return (value - 2) * 1e19;
    case DATA_FAR_ABOVE:
        return (value + 2) * 1e19;
    case DATA_WHOLE:
        return floor(1.5 * (value + 1));
    default:
        return value;
    }
}

void shape_data(Array *array, Data data) {
    if (array->type != FLOATS) {
        refuse("check.c calls shape_data on '%s', which does not hold floats", array->name);
    }
    for (size_t index = 0; index < element_count(array); index++) {
        double value = array->floats[data == DATA_EQUAL ? 0 : index];
        double column = (double)(index % array->columns);
        array->floats[index] = (float)shaped(data, value, column, array->columns);
    }
}
