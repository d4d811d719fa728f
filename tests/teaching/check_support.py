"""Runs the checker on texts, several at once. No test reads a file that a student edits."""

import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from check_batches import compiled_together
from course.checking import Attempt, Checker, Workplace, compiler_for
from course.exercises import all_exercises
from course.project import CORES
from sim_support import NVCC
from support import BUILD, HAS_GPU, SANITIZED, SKIP_MANAGED

EXERCISES = {exercise.name: exercise for exercise in all_exercises()}
os.environ.pop("MALLOC_PERTURB_", None)
os.environ["ASAN_OPTIONS"] = "protect_shadow_gap=0:" + os.environ.get("ASAN_OPTIONS", "")


@cache
def checker(on_gpu=False, patience=60):
    compiler = compiler_for(Path(NVCC), simulate=not (on_gpu and HAS_GPU))
    return Checker(compiler, BUILD, SKIP_MANAGED, patience=patience)


def solution(name):
    return EXERCISES[name].solution.read_text()


def sound(verdict):
    if re.search("ERROR: AddressSanitizer: (?!SEGV)|runtime error", verdict.story):
        raise AssertionError(verdict.story)
    return verdict


def check(name, text, *, seed=1, using=None, compiled=None, **how):
    """`compiled` is a library that holds the text already."""
    using = using or checker()
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        source = Path(folder, f"{name}.cu")
        source.write_bytes(text if isinstance(text, bytes) else text.encode())
        attempt = Attempt(using, EXERCISES[name], Workplace(using, Path(folder)), seed)
        if compiled:
            attempt.place.compiled = str(compiled)
            return sound(attempt.run(**how))
        return sound(attempt.check(source, **how))


def check_each(jobs, **how):
    """`jobs` maps a label to an exercise's name and a text."""
    with tempfile.TemporaryDirectory(dir=BUILD) as folder, ThreadPoolExecutor(CORES) as pool:
        together = {} if "using" in how else compiled_together(jobs, checker(), Path(folder), pool)
        verdicts = pool.map(lambda key: check(*jobs[key], compiled=together.get(key), **how), jobs)
        return dict(zip(jobs, verdicts, strict=True))


def usual_exercises():
    """The sanitizers are there for the checker's own code, which a few exercises will exercise."""
    few = (
        "areas",
        "lap-times",
        "blend",
        "knn-classifier",
        "safe-height",
        "decibels",
        "match-scores",
    )
    return [EXERCISES[name] for name in (few if SANITIZED else EXERCISES)]
