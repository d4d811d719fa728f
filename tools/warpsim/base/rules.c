#include "base/rules.h"

#include "base/settings.h"

#include <math.h>

Rules rules = {.allowance = INFINITY};

void rules_read_settings(void) {
    const char *schedule = getenv(SCHEDULE_VARIABLE);
    if (schedule != NULL) {
        schedule_parse(schedule, &rules.schedule); // The launcher has refused a bad one.
    }
    rules.strict_fences = setting(STRICT_FENCES_VARIABLE, 0) != 0;
}
