#include "launcher/program.h"

#include <elf.h>

typedef struct Elf {
    FILE *file;
    Elf64_Ehdr header;
} Elf;

static bool read_at(const Elf *elf, uint64_t offset, void *bytes, size_t count) {
    return fseek(elf->file, (long)offset, SEEK_SET) == 0 &&
           fread(bytes, 1, count, elf->file) == count;
}

static Elf64_Shdr section(const Elf *elf, unsigned index) {
    Elf64_Shdr header = {0};
    bool whole = read_at(elf, elf->header.e_shoff + index * sizeof header, &header, sizeof header);
    return whole ? header : (Elf64_Shdr){0};
}

static Phrase string_at(const Elf *elf, unsigned table, uint64_t offset) {
    Phrase string = {""};
    (void)read_at(elf, section(elf, table).sh_offset + offset, string.text,
                  100); // It may be shorter.
    return string;
}

typedef struct Needs {
    bool has_kernels, cudart;
    Phrase unsupported;
} Needs;

static void note_library(Needs *needs, const char *name) {
    static const char *const CLOSED =
        "libcuda libcublas libcublasLt libcufft libcurand libcusolver "
        "libcusparse libcudnn libnccl";
    size_t stem = strcspn(name, ".");
    if (is_among(name, strlen(name), "libcudart.so.12 libcudart.so.13")) {
        needs->cudart = true;
    } else if (is_among(name, stem, "libcudart")) {
        needs->unsupported = phrase("it needs %s; build it with CUDA 12 or 13", name);
    } else if (is_among(name, stem, CLOSED)) {
        needs->unsupported =
            phrase("it uses %s, which works only on a real GPU; do without that library", name);
    }
}

static Needs find_needs(const Elf *elf) {
    Needs needs = {0};
    for (unsigned index = 0; index < elf->header.e_shnum; index++) {
        Elf64_Shdr header = section(elf, index);
        needs.has_kernels |=
            strcmp(string_at(elf, elf->header.e_shstrndx, header.sh_name).text, ".nv_fatbin") == 0;
        Elf64_Dyn entry;
        for (uint64_t at = 0; header.sh_type == SHT_DYNAMIC && at < header.sh_size &&
                              read_at(elf, header.sh_offset + at, &entry, sizeof entry);
             at += sizeof entry) {
            if (entry.d_tag == DT_NEEDED) {
                note_library(&needs, string_at(elf, header.sh_link, entry.d_un.d_val).text);
            }
        }
    }
    return needs;
}

// The linker gives this name to the header of our own executable.
extern const Elf64_Ehdr __ehdr_start; // NOLINT(bugprone-reserved-identifier)

Phrase program_obstacle(const char *path) {
    Elf elf = {.file = fopen(path, "rb")};
    if (elf.file == NULL) {
        return (Phrase){""};
    }
    Needs needs = {0};
    if (read_at(&elf, 0, &elf.header, sizeof elf.header) &&
        memcmp(elf.header.e_ident, ELFMAG, SELFMAG) == 0) {
        needs = find_needs(&elf);
    }
    fclose(elf.file);
    // An emulator might start it, but could not load our libraries into it.
    if ((needs.cudart || needs.has_kernels) && elf.header.e_machine != __ehdr_start.e_machine) {
        return phrase("it was built for another kind of processor; build it again on this machine");
    }
    if (needs.unsupported.text[0] == '\0' && needs.has_kernels && !needs.cudart) {
        return phrase(
            "it has a static cudart, which cannot be replaced; build it with nvcc -cudart "
            "shared -no-compress -lineinfo -g");
    }
    return needs.unsupported;
}
