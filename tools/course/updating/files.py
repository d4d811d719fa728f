"""Changes the working tree in two stages: all that may fail first, and then only renames."""

import contextlib
import itertools
import os
import stat
from pathlib import Path

from ..project import CourseError, unused_name
from .git import LINK, PLAIN, PROGRAM, Version


def first_non_folder(root: Path, path: str) -> Path | None:
    """A file or a link that stands where one of the path's folders should."""
    folders = (root / each for each in reversed(Path(path).parents[:-1]))
    return next((each for each in folders if each.is_symlink() or each.is_file()), None)


def on_disk(root: Path, path: str) -> Version | None:
    file = root / path
    if first_non_folder(root, path):
        return None
    if file.is_symlink():
        return Version(LINK, os.fsencode(os.readlink(file)))  # noqa: PTH115
    if not file.is_file():
        return None
    return Version(PROGRAM if file.stat().st_mode & stat.S_IXUSR else PLAIN, file.read_bytes())


class Changes:
    def __init__(self, root: Path, folder: Path) -> None:
        """`folder` is for drafts, on the same file system."""
        self.root, self.folder = root, folder
        self.copies: dict[str, Path] = {}  # From a path to its draft.
        self.files: dict[str, Path | None] = {}

    def draft(self, path: str, version: Version | None) -> Path | None:
        above = next(each for each in (self.root / path).parents if each.is_dir())
        if not os.access(above, os.W_OK):
            raise CourseError(f"cannot write in {above}; make it writable, and update again")
        if version is None:
            return None
        draft = self.folder / f"draft-{len(self.copies) + len(self.files)}"
        if version.mode == LINK:
            draft.symlink_to(os.fsdecode(version.data))
            return draft
        draft.touch(0o777 if version.mode == PROGRAM else 0o666)
        draft.write_bytes(version.data)
        return draft

    def put(self, path: str, version: Version | None) -> None:
        self.files[path] = self.draft(path, version)

    def keep_copy(self, path: str, version: Version) -> str:
        """Returns the copy's path. One that an interrupted update has made will do."""
        file = Path(path)
        for number in itertools.count(1):
            name = str(file.with_stem(f"{file.stem}.saved-{number}"))
            if name not in self.copies and on_disk(self.root, name) == version:
                break
            if name not in self.copies and not os.path.lexists(self.root / name):
                draft = self.draft(name, version)
                assert draft is not None
                if version.mode != LINK:
                    with draft.open("rb") as written:  # It must outlast a power cut.
                        os.fsync(written.fileno())
                self.copies[name] = draft
                break
        return name

    def apply(self) -> dict[Path, Path]:
        """Returns whatever stood in the way of a new file, and where it is now."""
        moved = {}

        def place(path: str, draft: Path) -> None:
            file = self.root / path
            is_folder = file.is_dir() and not file.is_symlink()
            if obstacle := first_non_folder(self.root, path) or (file if is_folder else None):
                moved[obstacle] = obstacle.rename(unused_name(obstacle, "saved"))
            file.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(file)

        for path, copy in self.copies.items():
            place(path, copy)
        for path, draft in self.files.items():
            if draft is None:
                (self.root / path).unlink()
                with contextlib.suppress(OSError):  # It stops at a folder that is not empty.
                    os.removedirs((self.root / path).parent)
        for path, draft in self.files.items():
            if draft is not None:
                place(path, draft)
        return moved
