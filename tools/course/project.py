"""Where things are, and how the command speaks."""

import os
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
TOOLCHAIN = ROOT / ".toolchain"

RIGHT, WRONG, BAD_INPUT = 0, 1, 2


class CourseError(Exception):
    """Ends the command with one line, which should name the cause and the cure."""

    def __init__(self, message: str, status: int = BAD_INPUT) -> None:
        super().__init__(message)
        self.status = status


def say(message: str) -> None:
    """Progress goes to standard error, so that standard output holds results alone."""
    print(message, file=sys.stderr, flush=True)


def require_writable(path: Path) -> None:
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        raise CourseError(f"cannot write {path}; name a file in a folder that exists")


def write_whole(path: Path, text: str) -> None:
    """Afterwards the file holds either the new text or the old, never a part."""
    if path.exists() and not path.is_file():
        path.write_text(text, encoding="utf-8")  # A pipe or a device cannot be replaced.
        return
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        draft.write_text(text, encoding="utf-8")
        draft.replace(path)
