"""Stops a piece of work when its time is up, with every process that it has started."""

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


class OutOfTime(BaseException):
    """Like KeyboardInterrupt, it passes the handlers of errors on its way."""


def kill_descendants() -> None:
    """Each by its process group, if it has its own: that also holds those whose parent has gone."""
    children: dict[int, list[tuple[int, int]]] = {}
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):  # It has just ended.
            _, parent, group, *_ = (path / "stat").read_bytes().rpartition(b")")[2].split()
            children.setdefault(int(parent), []).append((int(path.name), int(group)))
    waiting = children.pop(os.getpid(), [])
    while waiting:
        process, own_group = waiting.pop()
        waiting += children.pop(process, [])
        with suppress(ProcessLookupError):
            os.kill(process if own_group == os.getpgrp() else -own_group, signal.SIGKILL)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises OutOfTime. It is for the main thread, and one at a time."""

    def stop(*_: object) -> None:
        kill_descendants()
        raise OutOfTime

    if seconds <= 0:
        raise OutOfTime
    signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
