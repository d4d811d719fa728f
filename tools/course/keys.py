"""Single keys from a terminal, told apart from escape sequences and pasted text."""

import contextlib
import os
import re
import select
import sys
import termios
import time
import tty
from collections.abc import Iterator
from contextlib import contextmanager

from .terminal import is_screen

END_OF_INPUT = "\x04"
QUIET_SECONDS = 0.02  # Bytes that come closer together than this were sent as one.
UNFINISHED_SECONDS = 0.5  # How long the rest of a sequence may take, on a slow line.

# ECMA-48 gives the forms. Home, for one, is ESC [ H or ESC O H.
SEQUENCE = re.compile(
    r"""\x1b\[200~ .*? (\x1b\[201~|\Z)    # A paste, in the brackets that we ask for.
      | \x1b[]P_^] .*? (\x07|\x1b\\|\Z)   # A terminal's answer.
      | \x1b\[M...                        # A click.
      | \x1b+ (\[\[? [0-?]* [ -/]* | O\d*)? .?""",
    re.DOTALL | re.VERBOSE,
)
UNFINISHED = re.compile(r"\x1b(\[[ -?]*|O)?\Z|\x1b\[200~(?!.*\x1b\[201~)", re.DOTALL)


@contextmanager
def single_keys() -> Iterator[None]:
    if not sys.stdin.isatty():
        yield
        return
    before = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin, termios.TCSANOW)
        print("\033[?2004h" * is_screen(), end="", flush=True)  # Put brackets around a paste.
        yield
    finally:
        with contextlib.suppress(OSError, termios.error):  # The terminal may have been closed.
            termios.tcsetattr(sys.stdin, termios.TCSANOW, before)
            print("\033[?2004l" * is_screen(), end="", flush=True)


def read_burst(seconds: float) -> str:
    """All that comes together. Empty if nothing came in that time."""
    burst = ""
    while len(burst) < 1 << 20 and select.select([sys.stdin], [], [], seconds)[0]:
        chunk = os.read(sys.stdin.fileno(), 1 << 16)
        if not chunk and sys.stdin.isatty():
            return END_OF_INPUT
        if not chunk:
            time.sleep(seconds)  # There is no keyboard, and the caller must not spin.
            break
        burst += chunk.decode("latin-1")
        seconds = UNFINISHED_SECONDS if UNFINISHED.search(burst) else QUIET_SECONDS
    return burst


def keys_in(burst: str, known: str, *, typed: bool) -> str:
    """A script may send any keys at once. From a person, other text among them marks a paste."""
    text = SEQUENCE.sub("", burst).lower()
    keys = "".join(key for key in text if key in known)
    if not typed:
        return keys
    return "".join(dict.fromkeys(keys)) if keys == text.strip() else ""


def key_presses(known: str, seconds: float) -> Iterator[str]:
    """Each of the known keys as it is pressed, and an empty string whenever `seconds` pass."""
    while True:
        yield from keys_in(read_burst(seconds), known, typed=sys.stdin.isatty()) or [""]
