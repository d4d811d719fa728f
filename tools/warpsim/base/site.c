#include "base/site.h"

#include <limits.h>
#include <unistd.h>

typedef struct Line {
    const char *file;
    int number;
} Line;

static LIST(Line) lines;
static Names known;

// Takes out each "folder/..", and the working folder from the front.
static const char *tidy(char *path) {
    for (char *up = strstr(path, "/../"); up != NULL && *path == '/'; up = strstr(path, "/../")) {
        char *start = up - (up > path);
        while (*start != '/') {
            start--;
        }
        memmove(start, up + 3, strlen(up + 3) + 1);
    }
    for (char *same = strstr(path, "/./"); same != NULL; same = strstr(path, "/./")) {
        memmove(same, same + 2, strlen(same + 2) + 1);
    }
    char folder[PATH_MAX];
    size_t length = getcwd(folder, sizeof folder) != NULL ? strlen(folder) : 0;
    bool below = length > 1 && strncmp(path, folder, length) == 0 && path[length] == '/';
    return below ? memmove(path, path + length + 1, strlen(path + length)) : path;
}

Site site_of(const char *file, int line) {
    Site site = names_get(&known, line, file);
    if (site < 0 && lines.count + 1 < 1 << SITE_BITS) {
        *APPEND(lines) = (Line){tidy(copy_text(file, strlen(file))), line};
        site = (Site)lines.count;
        names_set(&known, line, copy_text(file, strlen(file)), site);
    }
    return site < 0 ? 0 : site;
}

const char *site_file(Site site) {
    return site > 0 ? lines.at[site - 1].file : "(unknown)";
}

int site_line(Site site) {
    return site > 0 ? lines.at[site - 1].number : 0;
}

Phrase site_text(Site site) {
    return phrase("%s:%d", site_file(site), site_line(site));
}

bool is_library_file(const char *file) {
    // nvcc always reaches its own headers by way of bin/.. .
    static const char *const MARKS[] = {
        "/bin/..",
        "/usr/include/",
        "/usr/lib/",
        "/include/c++/",
        "/include/cccl/",
        "/include/cub/",
        "/include/crt/",
        "/include/cuda/",
        "/include/thrust/",
        "/include/cooperative_groups",
        "/include/cuda_",
        "/include/sm_",
        "/include/device_atomic_",
        ".cudafe1.",
    };
    for (size_t mark = 0; mark < COUNT_OF(MARKS); mark++) {
        if (strstr(file, MARKS[mark]) != NULL) {
            return true;
        }
    }
    return false;
}
