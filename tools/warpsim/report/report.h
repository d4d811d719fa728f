// The JSON report. It is rewritten at each finding and at the end, so a crash loses nothing.
#pragma once

#include "base/base.h"

// Does nothing unless --report was given. False if the file could not be written.
bool report_write(void);
