"""Joins many small CUDA files into one, since nvcc spends nearly all its time on CUDA's headers."""

import re

SYSTEM_INCLUDE = re.compile(r"^#include <.*>", re.MULTILINE)


def system_includes(text):
    return tuple(sorted(set(SYSTEM_INCLUDE.findall(text))))


def in_namespace(number, text):
    """Its lines keep their numbers, and its macros end with it. Its includes must come first."""
    macros = re.findall(r"^\s*#define (\w+)", text, re.MULTILINE)
    undefined = "".join(f"#undef {name}\n" for name in macros)
    return f"namespace file_{number} {{\n{SYSTEM_INCLUDE.sub('', text)}\n}}\n{undefined}"


def one_program(sources):
    """It acts as the source whose number follows the last dot of the name that it is run by."""
    texts = [source.read_text() for source in sources]
    parts = ["#include <stdlib.h>", "#include <string.h>", *system_includes("\n".join(texts))]
    for number, (source, text) in enumerate(zip(sources, texts, strict=True)):
        body = text.rstrip().removesuffix("}") + "return 0; }"  # Only the real main may omit it.
        parts.append(in_namespace(number, f'#line 1 "{source}"\n{body}'))
    mains = ", ".join(f"file_{number}::main" for number in range(len(sources)))
    parts.append(f'#line 1 "batch"\nstatic int (*const MAINS[])(void) = {{{mains}}};')
    parts.append("int main(int, char **argv) { return MAINS[atoi(strrchr(argv[0], '.') + 1)](); }")
    return "\n".join(parts) + "\n"
