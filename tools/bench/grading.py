"""Times ./course grade on a class, beside single checks of the same files, and takes its memory.

Usage: python3 tools/bench/grading.py [STUDENTS]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from course.exercises import find_exercise
from course.project import CORES, ROOT

EXERCISES = [find_exercise(name) for name in ("saxpy", "dot-product", "matrix-vector")]


def measure(*words: object) -> tuple[float, float]:
    """Seconds, and the most MB that the command's own process held."""
    start, most = time.perf_counter(), 0.0
    command = [str(ROOT / "course"), *map(str, words), "--device=sim"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            pages = int(Path(f"/proc/{process.pid}/statm").read_text(encoding="ascii").split()[1])
            most = max(most, pages * os.sysconf("SC_PAGE_SIZE") / 2**20)
            time.sleep(0.02)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, most


def grade(students: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(students):
            own = Path(folder, "class", f"student-{number}")
            own.mkdir(parents=True)
            for each in EXERCISES:  # Each differs, so that none can share a verdict.
                text = f"{each.solution.read_text(encoding='utf-8')}int student_{number};\n"
                (own / each.solution.name).write_text(text, encoding="utf-8")
        names = ",".join(each.name for each in EXERCISES)
        return measure("grade", f"{folder}/class", "--out", f"{folder}/out", "--exercises", names)


def main() -> None:
    students = int(sys.argv[1]) if sys.argv[1:] else 150
    grade(1)  # This builds the judges.
    one_of_each = sum(
        statistics.median(measure("check", "--file", each.solution)[0] for _ in range(5))
        for each in EXERCISES
    )
    for count in (max(students // 10, 1), students):
        seconds, memory = grade(count)
        singly = count * one_of_each / CORES
        print(
            f"{count} students: {seconds:.0f} s and {memory:.0f} MB; single checks on {CORES} "
            f"cores would take {singly:.0f} s; ratio {seconds / singly:.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
