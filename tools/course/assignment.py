"""The assignment file: a title, exercises with their points, and any library that is allowed."""

import configparser
import re
from dataclasses import dataclass
from pathlib import Path

from .compiling import HEADER_ONLY
from .exercises import Exercise, find_exercise
from .project import ROOT, CourseError, read_text

HANDED_OUT = ROOT / "assignment.ini"  # A handout has one.
MOST_BYTES = 1 << 16


@dataclass(frozen=True)
class Assignment:
    title: str  # May be empty.
    points: dict[str, float]  # By the exercise's name, in the instructor's order.
    libraries: frozenset[str] = frozenset()

    @property
    def exercises(self) -> list[Exercise]:
        return [find_exercise(name) for name in self.points]

    @property
    def total(self) -> float:
        return sum(self.points.values())

    def text(self) -> str:
        lines = ["[assignment]", f"title = {self.title}"]
        lines += [f"libraries = {', '.join(sorted(self.libraries))}"] * bool(self.libraries)
        lines += ["", "[exercises]", *(f"{name} = {each:g}" for name, each in self.points.items())]
        return "\n".join(lines) + "\n"


def bare(value: str | None) -> str:
    """Without quotes, or a comment after it."""
    return re.split(r" [#;] ", f" {' '.join((value or '').split())} ")[0].strip().strip("\"'")


def with_points(wanted: list[tuple[str, str | None]]) -> dict[str, float]:
    points: dict[str, float] = {}
    for word, value in wanted:
        exercise = find_exercise(word)
        given = bare(value)
        if exercise.name in points:
            raise CourseError(f"{exercise.name} is named twice; name it once")
        if given and not re.fullmatch(r"\d{1,6}([.,]\d{1,2})?", given):
            raise CourseError(f"{exercise.name} has '{given}' points; give a number such as 2.5")
        points[exercise.name] = float(given.replace(",", ".")) if given else exercise.points
    if not points:
        raise CourseError("the assignment has no exercise; name one at least")
    return points


def read_assignment(path: Path) -> Assignment:
    if not path.is_file() or path.stat().st_size > MOST_BYTES:
        raise CourseError(f"{path} is not an assignment file; docs/instructors.md shows one")
    parser = configparser.ConfigParser(allow_no_value=True, interpolation=None)
    lines = [line.strip() for line in read_text(path).splitlines()]
    try:
        parser.read_string("\n".join(lines), str(path))
    except configparser.Error as error:
        raise CourseError(" ".join(str(error).split())) from error
    sections = {name.strip().lower(): dict(parser[name]) for name in parser.sections()}
    facts = sections.get("assignment", {})
    unknown = (set(sections) - {"assignment", "exercises"}) | (set(facts) - {"title", "libraries"})
    if unknown:
        raise CourseError(
            f"{path}: '{min(unknown)}' means nothing here; [assignment] has title and libraries, "
            "and [exercises] has a line for each"
        )
    libraries = frozenset(bare(facts.get("libraries")).lower().replace(",", " ").split())
    if others := libraries - HEADER_ONLY:
        raise CourseError(f"{path}: warpsim cannot run {min(others)}; allow cub or thrust, or none")
    try:
        points = with_points(list(sections.get("exercises", {}).items()))
    except CourseError as error:
        raise CourseError(f"{path}: {error}") from error
    return Assignment(bare(facts.get("title")), points, libraries)


def choose_assignment(path: Path | None, names: str | None) -> Assignment:
    if path and names is None:
        return read_assignment(path)
    if names is not None and not path:
        return Assignment("", with_points([(n, None) for n in names.replace(",", " ").split()]))
    raise CourseError("say what is assigned, with either --assignment FILE or --exercises a,b")


def handed_out() -> Assignment:
    return read_assignment(HANDED_OUT) if HANDED_OUT.exists() else Assignment("", {})
