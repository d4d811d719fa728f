#include "report/report.h"

#include "base/settings.h"
#include "report/counters.h"
#include "report/findings.h"
#include "report/json.h"
#include "report/trace.h"

#include <inttypes.h>
#include <unistd.h>

static void write_finding(FILE *file, const Finding *entry) {
    write_text(file, "{\"kind\": ", entry->kind);
    write_text(file, ", \"severity\": ", entry->severity);
    write_site(file, ", ", entry->site);
    write_text(file, ", \"message\": ", entry->message);
    fputs(", \"notes\": [", file);
    for (size_t at = 0; at < entry->notes.count; at++) {
        write_site(file, at > 0 ? ", {" : "{", entry->notes.at[at].site);
        write_text(file, ", \"message\": ", entry->notes.at[at].text);
        fputc('}', file);
    }
    write_text(file, "], \"cure\": ", entry->cure);
    fputc('}', file);
}

static void write_counts(FILE *file, const Counts *counts) {
    for (int counter = 0; counter < COUNTER_COUNT; counter++) {
        fprintf(file, "%s\"%s\": %" PRIu64, counter > 0 ? ", " : "", COUNTER_NAMES[counter],
                counts->of[counter]);
    }
}

static void write_lines(FILE *file, const Tally *tally) {
    const char *before = "\n    {";
    for (size_t site = 0; site < tally->by_line.count; site++) {
        if (tally->by_line.at[site] != NULL) {
            write_site(file, before, (Site)site);
            fputs(", ", file);
            write_counts(file, tally->by_line.at[site]);
            fputc('}', file);
            before = ",\n    {";
        }
    }
}

static void write_report(FILE *file) {
    fputs("{\"findings\": [", file);
    for (size_t at = 0; at < findings.count; at++) {
        fputs(at > 0 ? ",\n  " : "\n  ", file);
        write_finding(file, &findings.at[at]);
    }
    fputs("],\n \"stopped\": ", file);
    if (stopped.message != NULL) {
        write_finding(file, &stopped);
    } else {
        fputs("null", file);
    }
    Counts total = grand_total();
    fputs(",\n \"totals\": {", file);
    write_counts(file, &total);

    fputs("},\n \"kernels\": [", file);
    const char *before = "\n  {\"name\": ";
    for (size_t at = 0; at < tallies.count; at++) {
        Counts sum = tally_sum(tallies.at[at]);
        if (sum.of[COUNT_launches] > 0) {
            write_text(file, before, tallies.at[at]->name);
            fputs(", \"totals\": {", file);
            write_counts(file, &sum);
            fputs("}, \"lines\": [", file);
            write_lines(file, tallies.at[at]);
            fputc(']', file);
            if (tallies.at[at]->trace != NULL) {
                fputs(",\n   \"trace\": ", file);
                trace_write(file, tallies.at[at]->trace);
            }
            fputc('}', file);
            before = ",\n  {\"name\": ";
        }
    }
    fputs("],\n \"copies\": [", file);
    for (size_t at = 0; at < tallies.count; at++) {
        if (tallies.at[at]->name == NULL) {
            write_lines(file, tallies.at[at]);
        }
    }
    fputs("]}\n", file);
}

bool report_write(void) {
    const char *path = getenv(REPORT_VARIABLE);
    if (path == NULL) {
        return true;
    }
    char draft[4200];
    snprintf(draft, sizeof draft, "%s.%d.part", path, (int)getpid());
    FILE *file = fopen(draft, "w");
    if (file == NULL) {
        return false;
    }
    write_report(file);
    bool written = !ferror(file);
    if (fclose(file) == 0 && written && rename(draft, path) == 0) {
        return true;
    }
    unlink(draft);
    return false;
}
