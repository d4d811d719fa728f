"""Times ./course check, from its start to its verdict, beside nvcc's bare compile of the same file.

Usage: python3 tools/bench/checker.py [NAME...]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from course.compiling import HEADERS
from course.exercises import Exercise, all_exercises, find_exercise
from course.project import ROOT
from course.toolchain import set_up

RUNS = 3


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def race(exercise: Exercise, nvcc: Path, folder: str) -> float:
    file = str(exercise.solution)
    includes = [f"-I{header.parent}" for header in [exercise.header, *HEADERS]]
    bare = [
        str(nvcc),
        "-c",
        f"-arch=sm_{max(exercise.capability, 75)}",
        *includes,
        file,
        "-o",
        f"{folder}/bare.o",
    ]
    check = [str(ROOT / "course"), "check", exercise.name, "--file", file, "--device", "sim"]
    seconds(check)  # This one builds the judge.
    turns = [(seconds(check), seconds(bare)) for _ in range(RUNS)]
    ours, theirs = (statistics.median(times) for times in zip(*turns, strict=True))
    print(f"{exercise.name:<17}{ours:>8.2f}{theirs:>8.2f}{ours / theirs:>7.2f}", flush=True)
    return float(ours / theirs)


def main() -> None:
    exercises = [find_exercise(name) for name in sys.argv[1:]] or all_exercises()
    nvcc = set_up().nvcc.path
    print(f"{'exercise':<17}{'check s':>8}{'nvcc s':>8}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        ratios = [race(exercise, nvcc, folder) for exercise in exercises]
    print(f"median ratio {statistics.median(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main()
