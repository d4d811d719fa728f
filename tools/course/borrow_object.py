"""borrow_object.py BUILD NVCC ARGUMENTS...: stands in for nvcc in the build with sanitizers.

They cannot look into a kernel, and kernels are most of a build's time. So where nvcc would make an
object that the plain build has too, that one is taken. Anything else goes to nvcc.
"""

import os
import shutil
import sys
from itertools import pairwise
from pathlib import Path


def main(plain_build: Path, command: list[str]) -> None:
    after = dict(pairwise(command))
    wanted = after.get("-o", "")
    if "-MF" not in after or not (plain_build / wanted).is_file():
        os.execv(command[0], command)
    shutil.copyfile(plain_build / wanted, wanted)
    # Ninja then comes back whenever the plain object is newer.
    Path(after["-MF"]).write_text(f"{wanted}: {os.path.relpath(plain_build / wanted)}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
