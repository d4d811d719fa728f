"""Lets nvcc compile files whose paths it cannot take: with a comma, a `$` or a quote in them.

The preprocessor can take them, so such a path reaches it in a file, and never on a command line.
"""

import codecs
import os
import re
from pathlib import Path

from .project import read_text
from .scratch import is_plain


def stand_in(file: Path, place: Path) -> list[str]:
    """Writes a source at `place` that means what `file` does. Returns the options that it needs."""
    path = os.fsencode(file.absolute())
    if not re.search(rb'["\r\n]', path) and not is_wide(file):
        place.write_bytes(b'#include "%s"\n' % path)
        return []
    # No #include can name or read this one, so it is copied under its own name.
    name = b"".join(b"\\%03o" % byte for byte in path)
    place.write_bytes(b'#line 1 "%s"\n%s' % (name, read_text(file).encode()))
    return ["-iquote", str(file.absolute().parent)]


def is_wide(file: Path) -> bool:
    return file.read_bytes().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def made_plain(flags: list[str], files: list[Path], folder: Path) -> tuple[list[str], list[Path]]:
    """The same flags and files, for nvcc. The path of `folder` must be plain itself."""
    includes = [flag for flag in flags if flag.startswith("-I") and Path(flag[2:]).is_dir()]
    if all(is_plain(Path(flag[2:])) for flag in includes):
        includes = []  # Otherwise they all go the same way, which keeps them in order.
    for_preprocessor = list(includes)
    flags = [flag for flag in flags if flag not in includes]
    plain_files = []
    for number, file in enumerate(files):
        if is_plain(file) and is_plain(file.resolve()) and not is_wide(file):
            plain_files.append(file)
        else:
            plain_files.append(folder / f"source-{number}{file.suffix}")
            for_preprocessor += stand_in(file, plain_files[-1])
    if for_preprocessor:
        escaped = (re.sub(r"""[\s'"\\]""", r"\\\g<0>", word) for word in for_preprocessor)
        (folder / "options").write_bytes(os.fsencode("\n".join(escaped)))
        flags.append(f"-Xcompiler=@{folder / 'options'}")
    return flags, plain_files
