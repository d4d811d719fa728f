"""From one file to its verdict in a sandbox, and from a verdict to points."""

import hmac
import re
from pathlib import Path

from ..checking import Attempt, MachineError, Verdict
from ..exercises import Exercise
from .sandbox import Sandbox

# The share of a "write" exercise's points for each group of cases. The starter of a "fix" or a
# "speed" exercise passes some groups as it stands, so those are marked as a whole.
SHARES = {"small": 0.25, "whole": 0.25, "awkward": 0.5}


def seed_for(secret: str, name: str) -> int:
    return int(hmac.new(secret.encode(), name.encode(), "sha256").hexdigest()[:12], 16)


def require_working(sandbox: Sandbox, exercise: Exercise) -> None:
    """If not even the starter can be compiled and judged, the fault is the machine's."""
    with sandbox.workplace() as place:
        verdict = Attempt(sandbox.checker, exercise, place, 0).check(exercise.pristine)
    if not verdict.groups or verdict.reason in ("exit", "timeout"):
        words = " ".join(verdict.story.split())[:300]
        raise MachineError(
            f"this machine cannot check even the starter of {exercise.name}: {words}"
        )


def mark(sandbox: Sandbox, exercise: Exercise, source: Path, seed: int) -> Verdict:
    with sandbox.workplace() as place:
        attempt = Attempt(sandbox.checker, exercise, place, seed)
        verdict = attempt.check(source, every_group=exercise.kind == "write")
    blames_a_line = re.search(rf"^{exercise.name}\.cu\(\d+\): error", verdict.story, re.MULTILINE)
    if verdict.reason == "timeout" or (verdict.reason.startswith("compile") and not blames_a_line):
        require_working(sandbox, exercise)
    return verdict


def points_for(exercise: Exercise, verdict: Verdict, most: float) -> float:
    if verdict.passed:
        return most
    shares = sum(SHARES[group] for group, passed in verdict.groups.items() if passed)
    return round(most * shares, 4) if exercise.kind == "write" else 0


def explanation(exercise: Exercise, verdict: Verdict) -> str:
    lines = ["Passed." if verdict.passed else f"Failed [{verdict.reason}]."]
    if exercise.kind == "write" and verdict.groups and not verdict.passed:
        lines += [
            f"  {group} cases, worth {SHARES[group]:.0%}: {'passed' if passed else 'failed'}"
            for group, passed in verdict.groups.items()
        ]
    if verdict.passed and verdict.gpu not in ("", "passed"):
        lines.append(f"It was checked on warpsim alone: {verdict.gpu}.")
    story = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", verdict.story).rstrip()
    return "\n".join(lines) + (f"\n\n{story}" if story else "") + "\n"
