// A line of source, as a small number.
#pragma once

#include "base/base.h"

typedef int Site; // 0 is "unknown".

// The race checker has this many bits for one.
enum { SITE_BITS = 19 };

Site site_of(const char *file, int line);
const char *site_file(Site site);
int site_line(Site site);

// "file.cu:12". A file below the working folder is named from there.
Phrase site_text(Site site);

// True for the headers of CUDA and of the system, which are never the user's mistake.
bool is_library_file(const char *file);
