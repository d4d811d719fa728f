"""Colour, for a terminal that wants it."""

import os
import sys

BOLD, RED, GREEN = "1", "1;31", "1;32"


def is_screen() -> bool:
    return sys.stdout.isatty() and os.environ.get("TERM") != "dumb"


def paint(text: str, colour: str) -> str:
    return (
        f"\033[{colour}m{text}\033[0m" if is_screen() and not os.environ.get("NO_COLOR") else text
    )


def bar(done: int, total: int, width: int = 30) -> str:
    filled = width * done // max(total, 1)
    return f"[{'#' * filled}{'-' * (width - filled)}] {done}/{total}"
