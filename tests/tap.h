// The least that a C test needs: it prints the Test Anything Protocol.
#pragma once

#include <stdbool.h>
#include <stdio.h>

static int tap_cases;
static int tap_failures;

static inline bool tap(bool passed, const char *name) {
    printf("%s %d - %s\n", passed ? "ok" : "not ok", ++tap_cases, name);
    tap_failures += !passed;
    return passed;
}

static inline int tap_finish(void) {
    printf("1..%d\n", tap_cases);
    return tap_failures > 0;
}
