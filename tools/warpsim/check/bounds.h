// A kernel's access to memory that it has no right to.
#pragma once

#include "machine/machine.h"

// `region` is the nearest, or NULL. Where a GPU would fault, this also ends the launch with the
// GPU's error. Where it would carry on, as just past the end of an array, so does warpsim.
void report_bad_access(const Step *step, int lane, const Region *region, uint64_t address,
                       size_t bytes);
