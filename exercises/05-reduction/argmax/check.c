// The starter fails with: never-written
#include "judge.h"

static void try_case(Size size) {
    Array *values = input("values", FLOATS, 1, size.a);
    Array *position = output("position", INTS, 1, 1);
    number("count", size.a);
    shape_data(values, size.data);
    if (size.data == DATA_RISING) {
        values->floats[size.a - 1] += 1; // The very last wins.
    }
    if (run()) {
        int best = 0;
        for (int i = 0; i < size.a; i++) {
            best = values->floats[i] > values->floats[best] ? i : best;
        }
        expect(position, 0, best, 0);
        int chosen = (int)result(position, 0);
        bool inside = chosen >= 0 && chosen < size.a;
        require_lowest_of_tie(position, 0, best,
                              inside && values->floats[chosen] == values->floats[best]);
    }
}

const Exercise EXERCISE = {try_case,
                           ON_DEVICE,
                           .small = {{1},
                                     {2, .data = DATA_RISING},
                                     {5, .data = DATA_EQUAL},
                                     {5, .data = DATA_TIED},
                                     {9, .data = DATA_FAR_BELOW},
                                     {100},
                                     {100, .data = DATA_CLOSE},
                                     {200, .data = DATA_TIED}},
                           .whole = {{1024, .data = DATA_TIED},
                                     {1024, .data = DATA_RISING},
                                     {1024, .data = DATA_FALLING},
                                     {1024, .data = DATA_FAR_ABOVE},
                                     {4096}},
                           .awkward = {{257},
                                       {257, .data = DATA_RISING},
                                       {1000, .data = DATA_TIED},
                                       {1000, .data = DATA_FAR_BELOW},
                                       {1025, .data = DATA_TIED},
                                       {1025, .data = DATA_EQUAL},
                                       {3001, .data = DATA_TIED},
                                       {3001, .data = DATA_CLOSE},
                                       {20011, .data = DATA_RISING},
                                       {20011}},
                           .large = {{1100003, .data = DATA_RISING}},
                           .linear = true};
