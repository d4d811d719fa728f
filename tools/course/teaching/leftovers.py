"""Temporary folders that the next command removes, if the one that made them was killed.

Slurm kills all of a job's processes at once, and its nodes share a folder but not always its locks.
"""

import fcntl
import os
import platform
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PREFIX = ".course-scratch-"
DAY = 24 * 60 * 60


def is_abandoned(folder: Path) -> bool:
    """A lock ends with its process. But one node of a cluster may not see another's."""
    with suppress(OSError):
        if folder.name.startswith(f"{PREFIX}{platform.node()}@"):
            with (folder / "lock").open("r+") as lock:
                try:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    return False
                return True
    return time.time() - folder.stat().st_mtime > DAY


@contextmanager
def swept_folder(parent: Path) -> Iterator[Path]:
    """First removes those that killed commands have left there."""
    for old in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):  # Another command has just removed it.
            if old.lstat().st_uid == os.geteuid() and is_abandoned(old):
                shutil.rmtree(old)
    with tempfile.TemporaryDirectory(
        prefix=f"{PREFIX}{platform.node()}@", dir=parent, ignore_cleanup_errors=True
    ) as name:
        folder = Path(name)
        with (folder / "new").open("w") as lock:
            with suppress(OSError):  # Some network file systems have no locks.
                fcntl.flock(lock, fcntl.LOCK_EX)
                (folder / "new").rename(folder / "lock")  # It is never seen before it is held.
            yield folder
