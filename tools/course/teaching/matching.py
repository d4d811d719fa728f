"""Finds, among one student's files, the one to grade for each exercise."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from ..compiling import MOST_SOURCE_BYTES
from ..exercises import Exercise
from ..project import decode_text, read_text
from .archives import (
    ARCHIVE_ENDINGS,
    STUDENT_LIMITS,
    Entry,
    RefusalError,
    UnreadableError,
    archive_entries,
)

SOURCE = re.compile(r"(?P<stem>.+?)(\.(cu|c|cpp|cc|txt))+(-\d+)?", re.IGNORECASE)
# What Canvas, browsers and file managers add to a name that is taken.
COPY = re.compile(r"(?P<stem>.+?)(-(?P<canvas>\d+)| ?\((?P<browser>\d+)\)|( -)? copy( \d+)?)?")
LEFT_BY_THE_COURSE = re.compile(r"pristine\.txt|check\.c|.*\.saved-\d+\.cu")
MOST_NESTING, MOST_ARCHIVES, MOST_NOTES = 2, 20, 20


@dataclass(frozen=True)
class Work:
    path: str
    text: str
    rank: tuple[float, ...]  # Of several for one exercise, the highest is graded.


@dataclass
class Matches:
    work: dict[str, Work] = field(default_factory=dict)  # By exercise.
    notes: list[str] = field(default_factory=list)
    unused: list[str] = field(default_factory=list)
    unreadable: bool = False  # The machine failed to read a file, so there can be no mark.

    def refuse(self, entry: Entry, refusal: RefusalError) -> None:
        is_unreadable = entry.unreadable or isinstance(refusal, UnreadableError)
        self.unreadable |= is_unreadable
        # It goes first, since only the first few notes are shown.
        self.notes.insert(0 if is_unreadable else len(self.notes), f"{entry.path} {refusal}")


def unpacked(files: list[tuple[int, Entry]], matches: Matches) -> Iterator[tuple[int, Entry]]:
    waiting = [(upload, entry, 0) for upload, entry in reversed(files)]
    opened = 0
    while waiting:
        upload, entry, depth = waiting.pop()
        try:
            if entry.refusal:
                raise RefusalError(entry.refusal)
            if entry.path.lower().endswith((".rar", ".7z")):
                raise RefusalError("cannot be read: only zip and tar archives can")
            if entry.opener and entry.path.lower().endswith(ARCHIVE_ENDINGS):
                opened += 1
                if depth == MOST_NESTING or opened > MOST_ARCHIVES:
                    raise RefusalError("is refused: there are too many archives")
                inside = archive_entries(io.BytesIO(entry.read(STUDENT_LIMITS[0])), STUDENT_LIMITS)
                waiting += [
                    (upload, replace(e, parts=entry.parts + e.parts), depth + 1) for e in inside
                ]
            elif entry.opener:
                yield upload, entry
        except RefusalError as refusal:
            matches.refuse(entry, refusal)


def identify(upload: int, entry: Entry, exercises: list[Exercise]) -> tuple[Exercise, Work] | None:
    """The header that a file includes says what it is; failing that, its name."""
    source = SOURCE.fullmatch(entry.parts[-1])
    copy = source and COPY.fullmatch(source["stem"].strip().lower())
    if not copy or LEFT_BY_THE_COURSE.fullmatch(entry.parts[-1]):
        return None
    stem = re.sub(r"[ _]", "-", copy["stem"])
    if entry.size > MOST_SOURCE_BYTES and not any(each.name in stem for each in exercises):
        return None
    text = decode_text(entry.read(MOST_SOURCE_BYTES))
    included = re.findall(r'^\s*#\s*include\s*"([\w-]+)\.h"', text, re.MULTILINE)
    found = [each for each in exercises if each.name in included]
    found += [each for each in exercises if each.name == stem]
    found += [each for each in exercises if not included and f"-{each.name}-" in f"-{stem}-"]
    if not found:
        return None
    exercise = found[0]
    rank = (
        upload,
        entry.parts[-4:] == exercise.starter.parts[-4:],  # Its place in a whole copy of the course.
        text != read_text(exercise.pristine),
        stem == exercise.name,
        int(copy["canvas"] or copy["browser"] or 0),
        entry.changed,
        -len(entry.parts),
    )
    return exercise, Work(entry.path, text, rank)


def match_files(files: list[tuple[int, Entry]], exercises: list[Exercise]) -> Matches:
    matches = Matches()
    for upload, entry in unpacked(files, matches):
        try:
            found = identify(upload, entry, exercises)
        except RefusalError as refusal:
            matches.refuse(entry, refusal)
            continue
        if found is None:
            matches.unused.append(entry.path)
            continue
        name, work = found[0].name, found[1]
        rivals = [work, *filter(None, [matches.work.get(name)])]
        *passed_over, matches.work[name] = sorted(rivals, key=lambda each: (each.rank, each.path))
        for each in passed_over:
            if each.text != matches.work[name].text:
                matches.notes.append(
                    f"{each.path} is passed over: there is another file for {name}"
                )
    if len(matches.work) < len(exercises) and matches.unused:
        shown = ", ".join(matches.unused[:5]) + " and more" * (len(matches.unused) > 5)
        matches.notes.append(f"these are for no assigned exercise: {shown}")
    if len(matches.notes) > MOST_NOTES:
        matches.notes[MOST_NOTES:] = [f"and {len(matches.notes) - MOST_NOTES} more like these"]
    return matches
