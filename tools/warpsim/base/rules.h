// How strictly kernels are run. The launcher's options set these, and so may a program that tests
// other programs: warpsim.h says what each means.
#pragma once

#include "base/schedule.h"

typedef struct Rules {
    Schedule schedule;
    bool strict_fences, skip_races;
    bool spoil_floats, spoil_products;
    double allowance; // What is left of it.
    bool by_program;  // Whoever reads a finding has no options of warpsim's to change.
} Rules;

extern Rules rules;

void rules_read_settings(void);
