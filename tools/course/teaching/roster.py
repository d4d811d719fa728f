"""Works out who handed in what, from a Canvas or Moodle download or a folder for each student."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from .archives import ARCHIVE_ENDINGS, Entry
from .canvas_names import Reading, choose, readings_of
from .class_list import ClassList, Origin

# The name and the number may be a group's. The default group has no number.
MOODLE = re.compile(r"(?P<name>.*?)(_(?P<id>\d+))?_assignsubmission_[a-z]+(_(?P<file>.*))?")


@dataclass
class Student:
    """Or a group."""

    name: str
    id: str = ""
    origin: Origin = ""
    late: bool = False
    in_doubt: bool = False
    files: list[tuple[int, Entry]] = field(default_factory=list)  # With the upload's number.


def from_download(name: str, *, is_folder: bool) -> bool:
    """Canvas makes no folders, so cs_101_01_ann/ and cs_101_02_bob/ are two students."""
    return bool(MOODLE.fullmatch(name) or (not is_folder and readings_of(name)))


def is_wrapper(entries: list[Entry], archive_name: str | None) -> bool:
    """Whether all lies in one folder that is no student's, as when a folder is zipped."""
    tops = {entry.parts[0] for entry in entries}
    inside = [entry.parts[1:] for entry in entries if len(entry.parts) > 1]
    if len(tops) != 1 or not inside or from_download(min(tops), is_folder=True):
        return False
    names = {parts[0]: len(parts) > 1 for parts in sorted(inside)}
    if 2 * sum(from_download(n, is_folder=deep) for n, deep in names.items()) >= len(names):
        return True
    if any(len(parts) == 1 and parts[0].endswith(".cu") for parts in inside):
        return False
    holders = Counter(file for _, file in {(p[0], p[-1]) for p in inside if p[-1].endswith(".cu")})
    return archive_name is not None and (
        tops == {archive_name} or max(holders.values(), default=0) > 1
    )


def find_students(
    entries: list[Entry], archive_name: str | None, class_list: ClassList | None = None
) -> tuple[list[Student], list[str]]:
    """Also returns a line for each file that is nobody's, or whose owner is a guess."""
    strays = [f"{each.path} {each.refusal}" for each in entries if each.parts[:1] in ((), ("..",))]
    entries = [each for each in entries if each.parts[:1] not in ((), ("..",))]
    while is_wrapper(entries, archive_name):
        entries = [replace(each, parts=each.parts[1:]) for each in entries if each.parts[1:]]
    readings: dict[tuple[str, ...], list[Reading]] = {
        each.parts: readings_of(each.path)
        for each in entries
        if len(each.parts) == 1 and (each.opener or each.refusal)
    }
    certain = {(each[0].name, each[0].id) for each in readings.values() if len(each) == 1}

    students: dict[tuple[str, ...], Student] = {}
    for entry in entries:
        top, below = entry.parts[0], entry.parts[1:]
        ending = next((end for end in ARCHIVE_ENDINGS if top.lower().endswith(end)), "")
        upload, file = 0, ""
        if found := MOODLE.fullmatch(top):
            id_, file = found["id"] or "", found["file"]
            new = Student(found["name"] or f"student {id_}", id_, "Moodle")
            student = students.setdefault((new.origin, new.id, new.name), new)
        elif readings.get(entry.parts):
            reading, is_guess = choose(readings[entry.parts], certain, class_list)
            upload, file = reading.upload, reading.file
            origin: Origin = "anonymous" if reading.anonymous else "Canvas"
            new = Student(reading.name or f"student {reading.id}", reading.id, origin)
            student = students.setdefault((new.origin, new.id), new)
            student.late |= reading.late
            student.in_doubt |= reading.in_doubt
            if is_guess:
                others = [each.id for each in readings[entry.parts] if each.id != reading.id]
                strays += [f"{top} is taken for id {new.id}'s, not {other}'s" for other in others]
        elif below or entry.opener is None or ending:
            name = top if below else top[: len(top) - len(ending)]
            student = students.setdefault((name,), Student(name))
        else:
            strays.append(f"{entry.path} is nobody's: it is in no student's folder")
            continue
        if entry.opener or entry.refusal:
            parts = (file, *below) if file else below or (top,)
            student.files.append((upload, replace(entry, parts=parts)))
    return sorted(students.values(), key=lambda each: (each.name.casefold(), each.id)), strays
