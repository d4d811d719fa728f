// Telling the user about a mistake:
//
//     if (first_time("what makes this cause this one")) {
//         finding(KIND_RACE, site, "what happened");
//         note(other_site, "more about it");
//         cure("what usually mends it");
//     }
#pragma once

#include "base/site.h"

// clang-format off
#define KINDS(X) \
    X(OUT_OF_BOUNDS, "out-of-bounds") X(RACE, "race") X(BARRIER, "barrier") \
    X(UNINITIALIZED, "uninitialized") X(HOST_POINTER, "host-pointer") \
    X(DEVICE_POINTER, "device-pointer") X(BAD_LAUNCH, "bad-launch") X(BAD_COPY, "bad-copy") \
    X(USE_AFTER_FREE, "use-after-free") X(BAD_FREE, "bad-free") X(MISALIGNED, "misaligned") \
    X(MISSING_SYNC, "missing-sync") X(SHUFFLE_MASK, "shuffle-mask")
// clang-format on

#define AS_ENUM(name, text) KIND_##name,
typedef enum Kind { KINDS(AS_ENUM) } Kind;
#undef AS_ENUM

typedef struct Finding {
    const char *kind, *severity;
    Site site;
    char *message, *cure;
    LIST(struct Note {
        Site site;
        char *text;
    })
    notes;
} Finding;

typedef LIST(Finding) Findings;
extern Findings findings;
extern Finding stopped; // Why the run was ended early, if its message is set.

// True only the first time that it is given a text.
PRINTF_LIKE(1) bool first_time(const char *format, ...);

PRINTF_LIKE(3) void finding(Kind kind, Site site, const char *format, ...);
PRINTF_LIKE(3) void warning(Kind kind, Site site, const char *format, ...);
PRINTF_LIKE(2) void note(Site site, const char *format, ...); // `site` may be 0.
PRINTF_LIKE(1) void cure(const char *format, ...);            // Ends the finding.

// For what is no finding, but leaves no way to go on.
_Noreturn void stop_unsupported(Site site, Phrase what, const char *advice);
_Noreturn void stop_at_budget(Site site, Phrase what, const char *advice);
_Noreturn void stop_at_allowance(Phrase what);

// Writes the report and leaves, without running any more of the program.
_Noreturn void end_run(int status);
