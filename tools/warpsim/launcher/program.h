// A look at the executable before it is run.
#pragma once

#include "base/base.h"

// Why warpsim cannot run it and what to do, or an empty phrase. A script is taken on trust.
Phrase program_obstacle(const char *path);
