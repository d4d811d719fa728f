"""Works out who handed in what, from a Canvas or Moodle download or a folder for each student."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace

from .archives import ARCHIVE_ENDINGS, Entry

MOODLE = re.compile(r"(?P<name>.*?)_(?P<id>\d+)_assignsubmission_[a-z]+(_(?P<file>.*))?")
CANVAS_FILE = r"((?P<upload>\d+)_(?P<file>.+)|(text|link)\.html)"
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<name>anon)_(?P<id>[A-Za-z0-9]+)_{CANVAS_FILE}")
# Canvas leaves the name out if it has no Latin letters.
CANVAS = re.compile(rf"((?P<name>.*?)_)??(?P<late>(LATE|late)_)?(?P<id>\d+)_{CANVAS_FILE}")


@dataclass
class Student:
    name: str
    id: str = ""
    late: bool = False
    files: list[tuple[int, Entry]] = field(default_factory=list)  # With the upload's number.


def from_download(name: str, *, is_folder: bool) -> dict[str, str] | None:
    """Canvas makes no folders, so cs_101_01_ann/ and cs_101_02_bob/ are two students."""
    found = MOODLE.fullmatch(name)
    if not found and not is_folder:
        found = ANONYMOUS.fullmatch(name) or CANVAS.fullmatch(name)
    return found.groupdict("") if found else None


def is_wrapper(entries: list[Entry], archive_name: str | None) -> bool:
    """Whether all lies in one folder that is no student's, as when a folder is zipped."""
    tops = {entry.parts[0] for entry in entries}
    inside = [entry.parts[1:] for entry in entries if len(entry.parts) > 1]
    if len(tops) != 1 or not inside or from_download(min(tops), is_folder=True):
        return False
    names = {parts[0]: len(parts) > 1 for parts in sorted(inside)}
    if 2 * sum(bool(from_download(n, is_folder=deep)) for n, deep in names.items()) >= len(names):
        return True
    if any(len(parts) == 1 and parts[0].endswith(".cu") for parts in inside):
        return False
    holders = Counter(file for _, file in {(p[0], p[-1]) for p in inside if p[-1].endswith(".cu")})
    return archive_name is not None and (
        tops == {archive_name} or max(holders.values(), default=0) > 1
    )


def find_students(
    entries: list[Entry], archive_name: str | None
) -> tuple[list[Student], list[str]]:
    """Also returns a line for each file that is nobody's."""
    strays = [f"{each.path} {each.refusal}" for each in entries if each.parts[:1] in ((), ("..",))]
    entries = [each for each in entries if each.parts[:1] not in ((), ("..",))]
    while is_wrapper(entries, archive_name):
        entries = [replace(each, parts=each.parts[1:]) for each in entries if each.parts[1:]]

    students: dict[tuple[str, str], Student] = {}
    for entry in entries:
        top, below = entry.parts[0], entry.parts[1:]
        ending = next((end for end in ARCHIVE_ENDINGS if top.lower().endswith(end)), "")
        upload = 0
        is_folder = bool(below) or not (entry.opener or entry.refusal)
        if facts := from_download(top, is_folder=is_folder):
            name = facts["name"] if facts["name"] not in ("", "anon") else f"student {facts['id']}"
            student = students.setdefault(("id", facts["id"]), Student(name, facts["id"]))
            student.late |= bool(facts.get("late"))
            upload = int(facts.get("upload") or 0)
            below = (facts["file"], *below) if facts["file"] else below or (top,)
        elif below or entry.opener is None or ending:
            name = top if below else top[: len(top) - len(ending)]
            student = students.setdefault(("name", name), Student(name))
            below = below or (top,)
        else:
            strays.append(f"{entry.path} is nobody's: it is in no student's folder")
            continue
        if entry.opener or entry.refusal:
            student.files.append((upload, replace(entry, parts=below)))
    return sorted(students.values(), key=lambda each: (each.name.casefold(), each.id)), strays
