"""Reads the name of a file in Canvas's download: NAME[_LATE]_ID_UPLOAD_FILE.

A group's name may end in a number, and a file's may begin with one. So team_1_12_901_saxpy.cu is
either team_1's saxpy.cu, under id 12, or team's 901_saxpy.cu, under id 1.
"""

import re
from dataclasses import dataclass, replace

from .class_list import ClassList

AFTER_ID = r"((?P<upload>\d+)_(?P<file>.+)|(text|link)\.html)"
AFTER_NAME = re.compile(rf"(?P<late>(LATE|late)_)?(?P<id>\d+)_{AFTER_ID}")
ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_{AFTER_ID}")


@dataclass(frozen=True)
class Reading:
    name: str  # Canvas leaves it out if it has no letters that Canvas keeps.
    id: str
    late: bool
    upload: int
    file: str
    anonymous: bool = False
    in_doubt: bool = False


def reading_from(name: str, found: re.Match[str]) -> Reading:
    upload = int(found["upload"] or 0)
    anonymous = found.re is ANONYMOUS
    return Reading(name, found["id"], bool(found["late"]), upload, found["file"] or "", anonymous)


def readings_of(text: str) -> list[Reading]:
    """The shortest name first."""
    if found := ANONYMOUS.fullmatch(text):
        return [reading_from("", found)]
    starts = [0, *(gap.end() for gap in re.finditer("_", text))]
    readings = [
        reading_from(text[: max(start - 1, 0)], found)
        for start in starts
        if (found := AFTER_NAME.fullmatch(text, start))
    ]
    # Canvas writes a name in lower case, and never with a number between two underscores.
    return readings[:1] + [
        each for each in readings[1:] if not re.search(r"_\d+_|(^|_)(LATE|late)(_|$)", each.name)
    ]


def is_numbered_group(reading: Reading, first: Reading) -> bool:
    """Groups are few, and a site has more uploads than users."""
    is_short = len(first.id) <= 2 or not first.name
    return is_short and (reading.late or not reading.file or reading.upload > int(reading.id))


def choose(
    readings: list[Reading], certain: set[tuple[str, str]], class_list: ClassList | None
) -> tuple[Reading, bool]:
    """Also says if it is a guess. `certain` has the name and id of each file with one reading."""
    confirmed = [
        each
        for each in readings
        if (each.name, each.id) in certain or (class_list and class_list.agrees(each.id, each.name))
    ]
    if len(confirmed) == 1:
        return confirmed[0], False
    first, *later = readings
    groups = [each for each in later if is_numbered_group(each, first)][-1:]
    listed = [each for each in readings if class_list and each.id in class_list.people]
    guess = (groups or listed or readings)[0]
    is_safe = not listed or (guess in listed if groups else len(listed) == 1)
    return replace(guess, in_doubt=not is_safe), True
