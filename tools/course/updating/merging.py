"""Decides what becomes of one file that the course has changed."""

import codecs
import subprocess
from enum import Enum, auto
from pathlib import Path, PurePosixPath

from .git import LINK, Version


class Outcome(Enum):
    UNTOUCHED = auto()  # The student has no work in it.
    MERGED = auto()
    KEPT = auto()  # The changes clash, and the student's file stays.
    REPLACED = auto()  # The changes clash, and the course's file takes its place.


def is_starter(path: str) -> bool:
    file = PurePosixPath(path)
    return len(file.parts) == 4 and file.match(f"exercises/*/*/{file.parent.name}.cu")


def is_the_students(path: str) -> bool:
    """Any other file may have to fit the rest of the course, or nothing would build."""
    return is_starter(path) or path.startswith((".vscode/", ".clangd", ".progress"))


def encoding_of(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"


def plain(data: bytes) -> bytes:
    """As git has the course's files. Bytes of any other encoding are left as they are."""
    try:
        text = data.decode(encoding_of(data), "surrogateescape")
        return text.replace("\r\n", "\n").encode(errors="surrogateescape")
    except UnicodeError:
        return data


def saved_like(model: bytes, data: bytes) -> bytes:
    text = data.decode(errors="surrogateescape")
    if "\r\n" in model.decode(encoding_of(model), "replace"):
        text = text.replace("\n", "\r\n")
    return text.encode(encoding_of(model), "surrogateescape")


def merge(old: Version, mine: Version, new: Version, folder: Path) -> Version | None:
    """None if the changes clash."""
    if LINK in (old.mode, mine.mode, new.mode):
        return None
    for name, version in (("mine", mine), ("old", old), ("new", new)):
        (folder / name).write_bytes(plain(version.data))
    command = ["git", "merge-file", "--stdout", "mine", "old", "new"]
    result = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return None if result.returncode else Version(new.mode, saved_like(mine.data, result.stdout))


def settle(
    path: str, old: Version | None, mine: Version | None, new: Version | None, folder: Path
) -> tuple[Outcome, Version | None]:
    """None stands for no file. `folder` is for scratch."""
    if mine is None or any(plain(mine.data) == plain(each.data) for each in (old, new) if each):
        return Outcome.UNTOUCHED, new
    if old and new and (merged := merge(old, mine, new, folder)):
        return Outcome.MERGED, merged
    if new is None or is_the_students(path):
        return Outcome.KEPT, mine
    return Outcome.REPLACED, new
