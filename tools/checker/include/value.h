// One argument on its way to a student's function.
#pragma once

typedef union Value {
    void *pointer;
    double number;
} Value;
