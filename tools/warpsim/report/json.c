#include "report/json.h"

// The length of the UTF-8 character at `text`, or 0 if it is not one.
static int character_length(const unsigned char *text) {
    int length = *text < 0x80 ? 1 : *text < 0xc2 ? 0 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    for (int at = 1; at < length; at++) {
        if ((text[at] & 0xc0) != 0x80 || *text > 0xf4) {
            return 0;
        }
    }
    return length;
}

void write_text(FILE *file, const char *before, const char *text) {
    fprintf(file, "%s\"", before);
    for (const unsigned char *at = (const unsigned char *)text; at != NULL && *at != '\0';) {
        int length = character_length(at);
        if (length == 0 || *at < ' ' || *at == '"' || *at == '\\') {
            fprintf(file, "\\u%04x", *at++);
        } else {
            fprintf(file, "%.*s", length, (const char *)at);
            at += length;
        }
    }
    fputc('"', file);
}

void write_site(FILE *file, const char *before, Site site) {
    fputs(before, file);
    write_text(file, "\"file\": ", site != 0 ? site_file(site) : "");
    fprintf(file, ", \"line\": %d", site_line(site));
}
