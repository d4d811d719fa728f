"""Folders for a command's own use, which are removed however the command ends."""

import contextlib
import fcntl
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .processes import if_killed
from .project import BUILD, MachineError

SCRATCH = BUILD / "scratch"  # Not /tmp, which may forbid running programs.
ROOM_TO_COMPILE_MB = 16  # About twice what nvcc needs for one exercise.


def is_plain(path: Path) -> bool:
    """nvcc splits its options at commas, and hands paths to a shell."""
    return re.fullmatch(r"[\w/.][\w/.+-]*", str(path), re.ASCII) is not None


def require_room(folder: Path, megabytes: int = ROOM_TO_COMPILE_MB) -> None:
    disk = shutil.disk_usage(folder)
    if disk.total and disk.free < megabytes << 20:  # Some file systems do not say.
        raise MachineError(f"the disk that holds {folder} is full; free some space")


@contextmanager
def folder_in(parent: Path | None, prefix: str = "course-") -> Iterator[Path]:
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    # A second try, since a compiler that is dying may add a file during the first.
    with if_killed('rm -rf "$1" 2>/dev/null || { sleep 1; rm -rf "$1"; }', str(folder)):
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Whoever finds no other command at work clears away what a power cut has left."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with (BUILD / "scratch.lock").open("a+") as lock:
        with contextlib.suppress(OSError):  # It is held, or this file system has no locks.
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for left in SCRATCH.iterdir():
                shutil.rmtree(left, ignore_errors=True)
        with contextlib.suppress(OSError):
            fcntl.flock(lock, fcntl.LOCK_SH)
        with folder_in(SCRATCH) as folder:
            yield folder


@contextmanager
def own_tmpdir() -> Iterator[Path]:
    """Meanwhile, temporary files go into one folder, whose path nvcc can take. Not for threads."""
    before = os.environ.get("TMPDIR"), tempfile.tempdir
    usual = Path(tempfile.gettempdir())
    elsewhere = usual if is_plain(usual) else Path("/tmp")
    with scratch_folder() if is_plain(SCRATCH) else folder_in(elsewhere) as folder:
        require_room(folder.parent, ROOM_TO_COMPILE_MB // 2)  # Or nvcc would seem to be broken.
        os.environ["TMPDIR"] = tempfile.tempdir = str(folder)
        try:
            yield folder
        finally:
            del os.environ["TMPDIR"]
            os.environ.update({"TMPDIR": before[0]} if before[0] else {})
            tempfile.tempdir = before[1]
