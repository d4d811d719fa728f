// Where the host program was when it called us. Noting it is cheap; finding its line runs
// addr2line, and is put off until a finding needs it.
#pragma once

#include "base/site.h"

typedef int HostPlace; // 0 is "unknown".

// `fault` is the instruction that faulted, when called from a signal handler, and else NULL.
HostPlace host_place_here(const void *fault);

Site host_place_site(HostPlace place);
Phrase host_place_text(HostPlace place);
