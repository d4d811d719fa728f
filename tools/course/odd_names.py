"""Lets nvcc compile files whose paths it cannot take: with a comma, a `$` or a quote in them.

The preprocessor can take them, so such a path reaches it in a file, and never on a command line.
"""

import codecs
import os
import re
from pathlib import Path

from .project import read_text, unused_name
from .scratch import is_plain

UNQUOTABLE = re.compile(r'["\\\x00-\x1f]')  # PTX names its sources, and has no way to write these.


def quotable(include: Path, folder: Path) -> str:
    """A folder of headers, or else a link to it that is made in `folder`."""
    if not UNQUOTABLE.search(str(include.absolute())):
        return str(include)
    link = unused_name(folder / "headers", "link")
    link.symlink_to(include.absolute())
    return str(link)


def stand_in(file: Path, place: Path) -> list[str]:
    """Writes a source at `place` that means what `file` does. Returns the options that it needs."""
    name = UNQUOTABLE.sub("_", str(file.absolute()))
    if name == str(file.absolute()) and not is_wide(file):
        place.write_bytes(b'#include "%s"\n' % os.fsencode(name))
        return []
    # No #include can name or read this one, so it is copied.
    place.write_bytes(b'#line 1 "%s"\n%s' % (os.fsencode(name), read_text(file).encode()))
    return ["-iquote", quotable(file.absolute().parent, place.parent)]


def is_wide(file: Path) -> bool:
    return file.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def is_plain_throughout(path: Path) -> bool:
    return is_plain(path) and is_plain(path.resolve())


def made_plain(flags: list[str], files: list[Path], folder: Path) -> tuple[list[str], list[Path]]:
    """The same flags and files, for nvcc. The path of `folder` must be plain itself."""
    includes = [flag for flag in flags if flag.startswith("-I") and Path(flag[2:]).is_dir()]
    if all(is_plain_throughout(Path(flag[2:])) for flag in includes):
        includes = []  # Otherwise they all go the same way, which keeps them in order.
    for_preprocessor = [f"-I{quotable(Path(flag[2:]), folder)}" for flag in includes]
    flags = [flag for flag in flags if flag not in includes]
    plain_files = []
    for number, file in enumerate(files):
        if is_plain_throughout(file) and not is_wide(file):
            plain_files.append(file)
        else:
            plain_files.append(folder / f"source-{number}{file.suffix}")
            for_preprocessor += stand_in(file, plain_files[-1])
    if for_preprocessor:
        escaped = (re.sub(r"""[\s'"\\]""", r"\\\g<0>", word) for word in for_preprocessor)
        (folder / "options").write_bytes(os.fsencode("\n".join(escaped)))
        flags.append(f"-Xcompiler=@{folder / 'options'}")
    return flags, plain_files
