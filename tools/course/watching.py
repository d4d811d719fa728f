"""./course watch: checks an exercise whenever it is saved, and takes single keys."""

import os
import select
import sys
import termios
import time
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from .checking import Checker
from .exercises import Exercise
from .project import RIGHT, CourseError, from_here
from .studying import ALL_DONE, is_untouched, next_hint, next_unfinished, progress_line, task_text
from .terminal import is_screen
from .verdicts import Wishes, check_aloud

# Polling, because under WSL2 no event comes for a file that a Windows editor saves.
POLL_SECONDS = 0.05
KEYS = "h hint   t task   n next   q quit"


@contextmanager
def single_keys() -> Iterator[None]:
    if not sys.stdin.isatty():
        yield
        return
    before = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin, termios.TCSANOW)
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)


def wait_for_key() -> str:
    """Empty if none came within one poll."""
    if not select.select([sys.stdin], [], [], POLL_SECONDS)[0]:
        return ""
    key = os.read(sys.stdin.fileno(), 1)
    if key == b"\x04" or (not key and sys.stdin.isatty()):
        return "q"
    if not key:
        time.sleep(POLL_SECONDS)  # There is no keyboard, but there may still be saves.
    return key.decode(errors="ignore").lower()


def contents(exercise: Exercise) -> bytes | None:
    """Times of change are too coarse on some file systems. Editors may remove a file to save it."""
    try:
        return exercise.starter.read_bytes()
    except OSError:
        return None


def show_check(checker: Checker, exercise: Exercise, *, with_task: bool) -> None:
    print("\033[H\033[2J" if is_screen() else "\n", end="")
    print(f"Checking {from_here(exercise.starter)}\n", flush=True)
    advice = "Save the file to check it again."
    try:
        if check_aloud(checker, exercise, Wishes()).passed:
            advice = "Press n for the next exercise." if next_unfinished() else ALL_DONE
            if exercise.solution.exists():
                advice += f" To compare: ./course solution {exercise.name}"
        elif with_task or is_untouched(exercise):
            print(f"\n{task_text(exercise)}", end="")  # Last, where a small window still shows it.
    except (CourseError, OSError) as error:
        print(f"error: {error}")
    print(f"\n{progress_line()}\n{advice}\n{KEYS}", flush=True)


def watch_one(checker: Checker, exercise: Exercise) -> str:
    """Returns the key that ended it."""
    checked = seen = contents(exercise)
    show_check(checker, exercise, with_task=True)
    while (key := wait_for_key()) not in ("n", "q"):
        if key in ("h", "t"):
            text = next_hint(exercise) if key == "h" else task_text(exercise)
            print(f"\n{text}\n{KEYS}", flush=True)
        earlier, seen = seen, contents(exercise)
        if seen is not None and seen == earlier and seen != checked:  # The save is over.
            checked = seen
            show_check(checker, exercise, with_task=False)
    return key


def run_watch(first: Exercise, checker_for: Callable[[Exercise], Checker]) -> int:
    exercise: Exercise | None = first
    with single_keys():
        while exercise is not None:
            if watch_one(checker_for(exercise), exercise) == "q":
                return RIGHT
            exercise = next_unfinished(exercise)
    print(ALL_DONE)
    return RIGHT
