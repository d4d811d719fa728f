"""Builds CUDA programs for warpsim's tests, once each, and runs them."""

import functools
import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor

from course.simulate import compile_command
from support import ROOT, WARPSIM, Case, run

SOURCES = ROOT / "tests/warpsim"
NVCC = os.environ.get("COURSE_NVCC", "nvcc")


@functools.cache
def nvcc_version():
    return run(NVCC, "--version").stdout


def built(source, *flags, arch=80):
    """The program is kept under a hash of all that goes into it, for --sanitize and plain runs."""
    command = compile_command(NVCC, arch, list(flags), [source])
    texts = [path.read_text() for path in [source, *source.parent.glob("*.h")]]
    key = hashlib.sha256(repr([command, nvcc_version(), texts]).encode()).hexdigest()[:16]
    program = ROOT / "build-tests" / f"{source.stem}-{key}"
    if not program.exists():
        program.parent.mkdir(parents=True, exist_ok=True)
        draft = program.with_suffix(f".{os.getpid()}")
        result = run(*command, "-o", draft)
        if result.returncode != 0:
            raise AssertionError(result.stderr)
        draft.rename(program)
    return program


def built_all(sources, *flags, arch=80):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        programs = pool.map(lambda source: built(source, *flags, arch=arch), sources)
        return dict(zip(sources, programs, strict=True))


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
