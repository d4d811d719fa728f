// The starter fails with: barrier
#include "judge.h"

enum { STRETCH = 256 };

static void try_case(Size size) {
    Array *values = input("values", FLOATS, 1, size.a);
    Array *maxima = output("maxima", FLOATS, 1, (int)groups_for(size.a, STRETCH));
    number("count", size.a);
    shape_data(values, size.data);
    for (int i = 0; i < size.a && size.a % 2 == 1; i++) {
        values->floats[i] -= 2; // The usual values are then all negative.
    }
    if (run()) {
        double largest = 0;
        for (int i = 0; i < size.a; i++) {
            largest = i % STRETCH == 0 ? values->floats[i] : fmax(largest, values->floats[i]);
            expect(maxima, i / STRETCH, largest, 0);
        }
    }
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1}, {2}, {5}, {6, .data = DATA_FAR_BELOW}, {100}},
                           .whole = {{1024, .data = DATA_RISING},
                                     {1024, .data = DATA_FALLING},
                                     {1024, .data = DATA_FAR_BELOW},
                                     {4096}},
                           .awkward = {{257},
                                       {1000},
                                       {1000, .data = DATA_FAR_BELOW},
                                       {1000, .data = DATA_CLOSE},
                                       {1025},
                                       {20011}},
                           LONG_VECTOR};
