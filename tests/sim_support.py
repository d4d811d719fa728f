"""Builds CUDA programs for warpsim's tests, once each, and runs them."""

import contextlib
import functools
import hashlib
import json
import os

from batches import one_program
from course.project import write_whole
from course.simulate import compile_command
from support import ROOT, WARPSIM, Case, run

SOURCES = ROOT / "tests/warpsim"
KEPT = ROOT / "build-tests"
NVCC = os.environ.get("COURSE_NVCC", "nvcc")


@functools.cache
def nvcc_version():
    return run(NVCC, "--version").stdout


def built(source, *flags, arch=80):
    """The program is kept under a hash of all that goes into it, for --sanitize and plain runs."""
    command = compile_command(NVCC, arch, list(flags), [source])
    texts = [path.read_text() for path in [source, *source.parent.glob("*.h")]]
    key = hashlib.sha256(repr([command, nvcc_version(), texts]).encode()).hexdigest()[:16]
    program = KEPT / f"{source.stem}-{key}"
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        draft = program.with_suffix(f".{os.getpid()}")
        result = run(*command, "-o", draft)
        if result.returncode != 0:
            raise AssertionError(result.stderr)
        draft.rename(program)
    return program


def built_all(sources, *flags, arch=80):
    """Each source ends with `int main(void)`. They are compiled as one where they can be."""
    together = [source for source in sources if "__managed__" not in source.read_text()]
    programs = {}
    if len(together) > 1:
        text = one_program(together)
        joined = KEPT / f"batch-{hashlib.sha256(text.encode()).hexdigest()[:16]}.cu"
        KEPT.mkdir(exist_ok=True)
        write_whole(joined, text)
        batch = built(joined, "-diag-suppress=111", *flags, arch=arch)
        for number, source in enumerate(together):
            programs[source] = batch.with_suffix(f".as.{number}")
            with contextlib.suppress(FileExistsError):
                programs[source].hardlink_to(batch)
    return {each: programs.get(each) or built(each, *flags, arch=arch) for each in sources}


def lines_marked(source, mark):
    return [
        n for n, line in enumerate(source.read_text().splitlines(), 1) if f"/* {mark} */" in line
    ]


class SimCase(Case):
    def simulate(self, program, *arguments, options=(), env=None):
        """Returns the finished process, and the report."""
        report = self.folder / "report.json"
        command = [WARPSIM, "--report", report, *options, program, *arguments]
        result = run(*command, env=env, timeout=900)
        self.assertNotRegex(result.stderr, "Sanitizer|runtime error")
        return result, json.loads(report.read_text())
