#include "report/findings.h"

#include "base/rules.h"
#include "base/settings.h"
#include "report/report.h"

#include <fcntl.h>
#include <unistd.h>

enum { MOST_PRINTED = 20 };

Findings findings;
Finding stopped;

#define FORMATTED(format, text)                                                                    \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        (text) = formatted(format, arguments);                                                     \
        va_end(arguments);                                                                         \
    } while (0)

static char *formatted(const char *format, va_list arguments) {
    char text[1200];
    vsnprintf(text, sizeof text, format, arguments);
    return copy_text(text, strlen(text));
}

bool first_time(const char *format, ...) {
    static Names seen;
    char *key = NULL;
    FORMATTED(format, key);
    if (names_get(&seen, 0, key) >= 0) {
        free(key);
        return false;
    }
    names_set(&seen, 0, key, 1);
    return true;
}

static Finding *begin(Kind kind, const char *severity, Site site) {
#define AS_TEXT(name, text) text,
    static const char *const NAMES[] = {KINDS(AS_TEXT)};
    Finding *entry = APPEND(findings);
    *entry = (Finding){.kind = NAMES[kind], .severity = severity, .site = site};
    return entry;
}

void finding(Kind kind, Site site, const char *format, ...) {
    FORMATTED(format, begin(kind, "error", site)->message);
}

void warning(Kind kind, Site site, const char *format, ...) {
    FORMATTED(format, begin(kind, "warning", site)->message);
}

void note(Site site, const char *format, ...) {
    struct Note *entry = APPEND(findings.at[findings.count - 1].notes);
    entry->site = site;
    FORMATTED(format, entry->text);
}

static void print_source_line(Site site) {
    FILE *file = site != 0 ? fopen(site_file(site), "r") : NULL;
    if (file == NULL) {
        return;
    }
    int character = 0;
    for (int line = 1; line < site_line(site) && character != EOF; line += character == '\n') {
        character = fgetc(file);
    }
    char text[200];
    if (character != EOF && fgets(text, sizeof text, file) != NULL) {
        text[strcspn(text, "\r\n\033")] = '\0';
        fprintf(stderr, "%5d | %s\n", site_line(site), text);
    }
    fclose(file);
}

static void print(const Finding *entry) {
    fflush(stdout); // What the program printed before, should come before.
    fprintf(stderr, "%s: %s: %s [%s]\n", entry->site != 0 ? site_text(entry->site).text : "warpsim",
            entry->severity, entry->message, entry->kind);
    print_source_line(entry->site);
    for (size_t at = 0; at < entry->notes.count; at++) {
        struct Note each = entry->notes.at[at];
        fprintf(stderr, "  note: %s%s%s\n", each.site != 0 ? site_text(each.site).text : "",
                each.site != 0 ? ": " : "", each.text);
        print_source_line(each.site != entry->site ? each.site : 0);
    }
    if (entry->site == 0 && entry != &stopped) {
        fprintf(stderr, "  note: to see the line, build with nvcc -g -lineinfo\n");
    }
    fprintf(stderr, "  cure: %s\n", entry->cure);
}

// The launcher reads this even if the program then calls _exit(0), or is killed.
static void tell_launcher(char status) {
    const char *path = getenv(VERDICT_VARIABLE);
    int file = path != NULL ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file >= 0) {
        dprintf(file, "%c", status);
        close(file);
    }
}

void cure(const char *format, ...) {
    Finding *entry = &findings.at[findings.count - 1];
    FORMATTED(format, entry->cure);
    if (findings.count <= MOST_PRINTED) {
        print(entry);
        tell_launcher(STATUS_FINDING);
        report_write();
    } else if (findings.count == MOST_PRINTED + 1) {
        fprintf(stderr, "warpsim: there are more findings; mend these first%s\n",
                rules.by_program ? "" : ", or see --report");
    }
}

void end_run(int status) {
    tell_launcher((char)status);
    report_write();
    fflush(NULL);
    _exit(status);
}

static _Noreturn void stop(const char *kind, int status, Site site, char *what,
                           const char *advice) {
    stopped = (Finding){
        .kind = kind, .severity = "error", .site = site, .message = what, .cure = (char *)advice};
    print(&stopped);
    end_run(status);
}

void stop_unsupported(Site site, Phrase what, const char *advice) {
    stop("unsupported", STATUS_CANNOT_RUN, site, copy_text(what.text, strlen(what.text)), advice);
}

void stop_at_budget(Site site, Phrase what, const char *advice) {
    stop("budget", STATUS_FINDING, site, copy_text(what.text, strlen(what.text)), advice);
}

void stop_at_allowance(Phrase what) {
    stop("allowance", STATUS_CANNOT_RUN, 0, copy_text(what.text, strlen(what.text)),
         "try it at a smaller size");
}
