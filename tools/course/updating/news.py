"""Tells the student what an update has changed under them."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath

from .merging import Outcome, is_starter


@dataclass(frozen=True)
class Change:
    """To one file."""

    path: str
    is_added: bool
    is_removed: bool
    outcome: Outcome
    copy: str = ""  # Of the student's file, byte for byte.
    staged_copy: str = ""  # Of what they had staged, if that was something else again.

    @property
    def exercise(self) -> str:
        parts = PurePosixPath(self.path).parts
        return parts[2] if len(parts) > 3 and parts[0] == "exercises" else ""

    @property
    def part(self) -> str:
        """Of its exercise."""
        name = self.exercise
        parts = {"README.md": "task", f"{name}.h": "header", "pristine.txt": "starter"}
        return (parts | {f"{name}.cu": "starter"}).get(PurePosixPath(self.path).name, "check")


def fate(change: Change) -> list[str]:
    """Sentences on what became of the student's work in a file."""
    name = PurePosixPath(change.path).name
    said = []
    if change.outcome is Outcome.MERGED:
        said = [f"Your edits to {name} are merged in; your file as it was is {change.copy}."]
    elif change.outcome is Outcome.REPLACED:
        said = [f"Your {name} clashes with the course's, and is kept as {change.copy}."]
    elif change.outcome is Outcome.KEPT and change.is_removed:
        said = [f"Your {change.path} is left where it is, though the course has none there."]
    elif change.outcome is Outcome.KEPT:
        cure = f"git diff @{{upstream}} {change.path} compares them"
        if is_starter(change.path):
            cure = f"./course reset {change.exercise} gives the new one, and keeps a copy of yours"
        said = [f"Your {change.path} clashes with the course's, and is left as it is; {cure}."]
    return said + [f"What you had staged is {change.staged_copy}."] * bool(change.staged_copy)


def exercise_line(name: str, changes: list[Change]) -> str:
    checks = [each for each in changes if each.path.endswith("/check.c")]
    touched = {each.part for each in changes}
    *others, last = [part for part in ("starter", "task", "header", "check") if part in touched]
    what = f"the {', '.join(others)}{' and ' * bool(others)}{last} changed."
    if checks and all(each.is_added for each in checks):
        what = "new."
    elif checks and all(each.is_removed for each in checks):
        what = "removed from the course."
    return " ".join([f"{name}: {what}", *(said for each in changes for said in fate(each))])


def news(changes: list[Change]) -> list[str]:
    lines = []
    for name, group in groupby(sorted(changes, key=lambda c: c.exercise), lambda c: c.exercise):
        if name:
            lines.append(exercise_line(name, list(group)))
        else:
            lines += [f"{each.path}: {' '.join(fate(each))}" for each in group if fate(each)]
    return lines
