"""Runs programs that may never end, or print without end, and leaves none of them behind."""

import contextlib
import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .project import WRONG, say

MOST_KEPT_BYTES = 1 << 16
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Ended(KeyboardInterrupt):
    """A signal asks the command to end."""

    def __init__(self, number: int) -> None:
        self.status = 128 + number


@contextmanager
def ending_in_order(*signals: signal.Signals) -> Iterator[None]:
    """Meanwhile these raise Ended, so that every `with` and `finally` is run."""

    def end(number: int, _frame: object) -> None:
        raise Ended(number)

    heeded = [each for each in signals if signal.getsignal(each) != signal.SIG_IGN]  # nohup.
    before = {each: signal.signal(each, end) for each in heeded}
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


@contextmanager
def if_killed(script: str, argument: str) -> Iterator[None]:
    """SIGKILL cannot be caught, but it closes a pipe. A shell waits for that, and runs `script`."""
    with subprocess.Popen(
        ["/bin/sh", "-c", f"read -r _ || {{ {script}; }}", "sh", argument],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    ) as shell:
        try:
            yield
        finally:
            shell.communicate(b"\n")


def exit_status(returncode: int, program: str) -> int:
    if returncode >= 0:
        return returncode
    if -returncode != signal.SIGPIPE:
        say(f"error: {program} was ended by {signal.Signals(-returncode).name}")
    return WRONG


def run_limited(command: list[str], cwd: Path, seconds: float) -> tuple[int | None, str]:
    """Returns its exit status, or None if it ran out of time, and the start of what it printed."""
    deadline = time.monotonic() + seconds
    kept = b""
    total = 0
    with (
        subprocess.Popen(
            command,
            cwd=cwd,
            env=dict(os.environ, TMPDIR="."),  # What it leaves goes when `cwd` does.
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process,
        if_killed('kill -s KILL -- "-$1" 2>/dev/null', str(process.pid)),
    ):
        assert process.stdout is not None
        status = None
        try:
            while (left := deadline - time.monotonic()) > 0:
                if select.select([process.stdout], [], [], left)[0]:
                    chunk = os.read(process.stdout.fileno(), MOST_KEPT_BYTES)
                    if not chunk:
                        status = process.wait()
                        break
                    total += len(chunk)
                    kept += chunk[: MOST_KEPT_BYTES - len(kept)]
        finally:
            if status is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    more = f"\n(and {total - len(kept)} bytes more)\n" if total > len(kept) else ""
    return status, kept.decode(errors="replace") + more
