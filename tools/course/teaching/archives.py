"""Lists a folder or an archive as files that can be read. Nothing is ever unpacked to disk."""

import contextlib
import errno
import io
import lzma
import os
import re
import stat
import tarfile
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

MB = 1 << 20
CLASS_LIMITS = (4096 * MB, 500_000)  # Bytes when unpacked, and entries.
STUDENT_LIMITS = (64 * MB, 10_000)
ARCHIVE_ENDINGS = (".zip", ".tar", ".tar.gz", ".tgz")
LITTER = re.compile(r"__MACOSX|\._.*|\.DS_Store|Thumbs\.db|desktop\.ini|\.git|\.toolchain")
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, tarfile.TarError)
DAMAGE_OF_ANY_KIND = (*DAMAGE, zlib.error, lzma.LZMAError)


class RefusalError(Exception):
    """Its text completes a sentence that starts with the file's name."""


class UnreadableError(RefusalError):
    """This machine failed to read a file, which may be sound."""


def refusal_for(error: Exception, likely: str) -> RefusalError:
    # A damaged zip may ask for a place before its own start, which is an invalid argument.
    if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
        return UnreadableError(f"cannot be read: {error.strerror}")
    return RefusalError(f"cannot be read: {likely} ({clean(' '.join(str(error).split()))})")


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int = 0
    changed: float = 0
    opener: Callable[[], IO[bytes] | None] | None = None  # None for a folder.
    refusal: str = ""
    unreadable: bool = False  # The refusal is the machine's fault.

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    def read(self, most: int) -> bytes:
        if self.size > most:
            raise RefusalError(f"is refused: it is over {most // MB} MB")
        try:
            with (self.opener and self.opener()) or io.BytesIO() as file:
                return file.read(most)
        except DAMAGE_OF_ANY_KIND as error:
            raise refusal_for(error, "it is damaged, or has a password") from error


def clean(name: str) -> str:
    """A name that can be printed, and is the same whichever system made it."""
    name = unicodedata.normalize("NFC", name)
    return "".join("?" if unicodedata.category(c) in ("Cc", "Cs") else c for c in name)


def archived(name: str, *, is_plain: bool) -> tuple[tuple[str, ...], str]:
    """The parts of an entry's name, and why it is refused, if it is."""
    name = name.replace("\\", "/")
    parts = tuple(clean(part) for part in name.split("/") if part not in ("", "."))
    if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
        return parts, "is refused: its path climbs out of the archive"
    return parts, "" if is_plain else "is refused: it is a link, not a file"


def zip_entries(archive: zipfile.ZipFile) -> Iterator[Entry]:
    for info in archive.infolist():
        name = info.filename
        if not info.flag_bits & 0x800:  # Many tools write UTF-8 without saying so.
            with contextlib.suppress(UnicodeError):
                name = name.encode("cp437").decode()
        parts, refusal = archived(name, is_plain=not stat.S_ISLNK(info.external_attr >> 16))
        opener = None if name.endswith(("/", "\\")) else partial(archive.open, info)
        changed = time.mktime((*info.date_time, 0, 0, 0))
        yield Entry(parts, info.file_size, changed, opener, refusal)


def tar_entries(archive: tarfile.TarFile) -> Iterator[Entry]:
    for info in archive:
        parts, refusal = archived(info.name, is_plain=info.isfile() or info.isdir())
        opener = None if info.isdir() else partial(archive.extractfile, info)
        yield Entry(parts, info.size, info.mtime, opener, refusal)


def archive_entries(file: IO[bytes], limits: tuple[int, int]) -> list[Entry]:
    """`file` must stay open for as long as the entries are read."""
    entries = []
    total = 0
    try:
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        if is_zip:
            found = zip_entries(zipfile.ZipFile(file))
        else:
            found = tar_entries(tarfile.open(fileobj=file))  # noqa: SIM115
        for count, entry in enumerate(found, 1):
            total += entry.size
            if total > limits[0] or count > limits[1]:
                raise RefusalError(
                    f"is refused: it holds over {limits[0] // MB:,} MB or {limits[1]:,} files"
                )
            if entry.parts and not any(map(LITTER.fullmatch, entry.parts)):
                entries.append(entry)
    except DAMAGE_OF_ANY_KIND as error:
        raise refusal_for(error, "it is damaged, or is no zip or tar archive") from error
    return entries


def open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def folder_entries(
    folder: Path, skipped: set[Path], above: tuple[str, ...] = ()
) -> Iterator[Entry]:
    try:
        found = sorted(os.scandir(folder), key=lambda each: each.name)
    except OSError as error:
        yield Entry(above, refusal=f"cannot be read: {error.strerror}", unreadable=True)
        return
    for each in found:
        path, parts = Path(each.path), (*above, clean(each.name))
        if LITTER.fullmatch(each.name) or path in skipped:
            continue
        if each.is_dir(follow_symlinks=False) and len(parts) < 40:
            yield Entry(parts)
            yield from folder_entries(path, skipped, parts)
        elif each.is_file(follow_symlinks=False):
            yield Entry(parts, each.stat().st_size, each.stat().st_mtime, partial(open_file, path))
        else:
            yield Entry(parts, refusal="is refused: it is a link, or no ordinary file")
