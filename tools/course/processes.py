"""Runs a program that may never end, or print without end."""

import contextlib
import os
import select
import signal
import subprocess
import time
from pathlib import Path

MOST_KEPT_BYTES = 1 << 16


def run_limited(command: list[str], cwd: Path, seconds: float) -> tuple[int | None, str]:
    """Returns its exit status, or None if it ran out of time, and the start of what it printed."""
    deadline = time.monotonic() + seconds
    kept = b""
    total = 0
    with subprocess.Popen(
        command,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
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
