"""From one file to its verdict in a sandbox, and from a verdict to points."""

import hmac
import re
from pathlib import Path

from ..checking import Attempt, MachineError, Verdict
from ..exercises import Exercise
from .sandbox import Sandbox
from .starters import is_edited

# The share of a "write" exercise's points for each group of cases. The starter of a "fix" or a
# "speed" exercise passes some groups as it stands, so those are marked as a whole.
SHARES = {"small": 0.25, "whole": 0.25, "awkward": 0.5}
# The judge asks for more than the groups: goals, for one. Work that fails there earns as much as
# work that fails one of the lesser groups.
MOST_FOR_A_FAILURE = 0.75
KILLED = re.compile(r"Killed|status 137\b")  # As the judge, warpsim and bubblewrap tell of SIGKILL.


def seed_for(secret: str, name: str) -> int:
    return int(hmac.new(secret.encode(), name.encode(), "sha256").hexdigest()[:12], 16)


def require_working(sandbox: Sandbox, exercise: Exercise) -> None:
    """If not even the starter can be compiled and judged, the fault is the machine's."""
    with sandbox.workplace() as place:
        verdict = Attempt(sandbox.checker, exercise, place, 0).check(exercise.pristine)
    if not verdict.groups or verdict.reason in ("exit", "timeout"):
        words = " ".join(verdict.story.split())
        if is_edited(exercise):
            words += f" (if you have changed the exercise: ./course new {exercise.name} --verify)"
        raise MachineError(
            f"this machine cannot check even the starter of {exercise.name}: {words}"
        )


def may_be_the_machines(exercise: Exercise, verdict: Verdict) -> bool:
    """Whether it failed as it would if memory or the disk ran out for a moment."""
    if verdict.reason == "compile-error":
        return not re.search(rf"^{exercise.name}\.cu\(\d+\): error", verdict.story, re.MULTILINE)
    return verdict.reason in ("crash", "exit") and bool(KILLED.search(verdict.story))


def mark(sandbox: Sandbox, exercise: Exercise, source: Path, seed: int) -> Verdict:
    def check() -> Verdict:
        with sandbox.workplace() as place:
            attempt = Attempt(sandbox.checker, exercise, place, seed)
            return attempt.check(source, every_group=exercise.kind == "write")

    verdict = check()
    if may_be_the_machines(exercise, verdict):
        require_working(sandbox, exercise)
        return check()  # If the work is at fault, it fails again.
    if verdict.reason in ("timeout", "compile-timeout"):
        require_working(sandbox, exercise)
    return verdict


def share_of_groups(verdict: Verdict) -> float:
    return sum(share for group, share in SHARES.items() if verdict.groups.get(group))


def points_for(exercise: Exercise, verdict: Verdict, most: float) -> float:
    if verdict.passed:
        return most
    share = min(share_of_groups(verdict), MOST_FOR_A_FAILURE)
    return round(most * share, 4) if exercise.kind == "write" else 0


def explanation(exercise: Exercise, verdict: Verdict) -> str:
    lines = ["Passed." if verdict.passed else f"Failed [{verdict.reason}]."]
    if exercise.kind == "write" and verdict.groups and not verdict.passed:
        lines += [
            f"  {group} cases, worth {share:.0%}: "
            f"{'passed' if verdict.groups.get(group) else 'failed'}"
            for group, share in SHARES.items()
        ]
        if share_of_groups(verdict) > MOST_FOR_A_FAILURE:
            lines.append(f"  a further check failed, which leaves {MOST_FOR_A_FAILURE:.0%}")
    if verdict.passed and verdict.gpu not in ("", "passed"):
        lines.append(f"It was checked on warpsim alone: {verdict.gpu}.")
    story = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "?", verdict.story).rstrip()
    return "\n".join(lines) + (f"\n\n{story}" if story else "") + "\n"
