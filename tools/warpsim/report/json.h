// Pieces of JSON. Each writes `before` first.
#pragma once

#include "base/site.h"

void write_text(FILE *file, const char *before, const char *text);
void write_site(FILE *file, const char *before, Site site); // The keys "file" and "line".
