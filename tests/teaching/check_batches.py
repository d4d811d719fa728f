"""Compiles many answers as one library, with a small one in front of it for each."""

import re
import shutil
from collections import defaultdict

from batches import in_namespace, system_includes
from course.compiling import HEADERS
from course.exercises import find_exercise
from support import run

LARGEST_BATCH = 30  # warpsim reads the whole of it at each start.
# What the checker would refuse, or a namespace would change, is compiled alone.
ORDINARY = re.compile(r"#include <(cuda_\w+\.h|mma\.h|cooperative_groups\S*|vector)>")
UNUSUAL = re.compile(r'extern "C"|__managed__|^\s*#\s*(include\s*[^<\s]|undef|define cuda)', re.M)


def whole_text(name, text, folder):
    """With its header in it. Its lines are those of a file, which findings quote."""
    header = find_exercise(name).header.read_text()
    header = header.replace("#pragma once", "").replace('#include "exercise.h"', "")
    file = folder / f"{name}.cu"
    folder.mkdir()
    file.write_text(text)
    return f'{header}#line 1 "{file}"\n' + text.replace(f'#include "{name}.h"', "")


def compile_batch(texts, includes, checker, folder):
    """A library for each text; or none, if any has an error or a warning for a check to show."""
    folder.mkdir()
    for header in HEADERS:
        shutil.copy(header, folder)
    parts = ['#include "exercise.h"', *includes]
    for number, text in enumerate(texts.values()):
        parts.append(in_namespace(number, f"#define checker_entry entry_{number}\n{text}"))
    any_exercise = find_exercise("saxpy")
    (folder / "saxpy.cu").write_text("\n".join(parts))
    result = run(*checker.compiler.command(any_exercise), cwd=folder)
    if result.returncode != 0 or result.stdout or result.stderr:
        return {}
    libraries = {key: folder / f"{number}.so" for number, key in enumerate(texts)}
    for number, library in enumerate(libraries.values()):
        entry = f"entry_{number}"
        front = f"void {entry}(void *); void checker_entry(void *values) {{ {entry}(values); }}"
        command = [
            "cc",
            "-shared",
            "-fPIC",
            "-o",
            library,
            "-xc",
            "-",
            "-xnone",
            folder / "work.so",
        ]
        assert run(*command, input=front).returncode == 0
    return libraries


def compiled_together(jobs, checker, folder, pool):
    """Only those with the same includes share a batch, so that a missing one still shows."""
    groups = defaultdict(list)
    for number, (key, (name, text)) in enumerate(jobs.items()):
        whole = whole_text(name, text, folder / f"text-{number}")
        includes = system_includes(whole)
        if all(map(ORDINARY.fullmatch, includes)) and not UNUSUAL.search(whole):
            groups[includes].append((key, whole))
    batches = [
        (dict(group[first : first + LARGEST_BATCH]), includes)
        for includes, group in groups.items()
        for first in range(0, len(group), LARGEST_BATCH)
    ]
    done = pool.map(
        lambda at: compile_batch(*batches[at], checker, folder / f"batch-{at}"), range(len(batches))
    )
    return {key: library for libraries in done for key, library in libraries.items()}
