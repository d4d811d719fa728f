"""Learns whether compilers work in the only sure way: it compiles and links with them.

nvcc declares the math functions a second time, and its declarations may clash with a newer C
library's. No version number shows that, and neither does preprocessing.
"""

import os
import shlex
import shutil
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .probe import ProbeError, find_toolkit
from .project import TOOLCHAIN, CourseError

LEAST_FREE_BYTES = 32 << 20
INSTALL = "(Debian and Ubuntu: sudo apt install build-essential)"

# The variable that names each compiler, and else the names that Meson tries.
HOST_NAMES = {"CC": ("cc", "gcc", "clang"), "CXX": ("c++", "g++", "clang++")}

SOURCES = {
    "main.c": """\
#include <math.h>
#include <stdio.h>
int launch(void);
int main(void) { return printf("%f", sqrt(launch())) < 0; }
""",
    "host.cpp": """\
#include <cmath>
extern "C" int launch(void) { return (int)std::sqrt(4.0); }
""",
    "kernel.cu": """\
#include <cmath>
#include <cuda_fp16.h>
#include <math.h>
#include <stdio.h>
__global__ void root(__half *value) { *value = __float2half(rsqrtf(__half2float(*value))); }
extern "C" int launch(void) {
    root<<<1, 1>>>(NULL);
    return cudaDeviceSynchronize();
}
""",
    "alone.cpp": 'extern "C" int launch(void);\nint main() { return launch(); }\n',
}


class TrialError(Exception):
    """Its text is all that the compiler said."""

    def indented(self) -> str:
        return textwrap.indent(str(self), "    ")


def require_room(*folders: Path) -> None:
    """A compiler with nowhere to write fails in many ways, and few of them name the cause."""
    for folder in [*folders, Path(tempfile.gettempdir())]:
        if folder.exists() and shutil.disk_usage(folder).free < LEAST_FREE_BYTES:
            raise CourseError(f"the disk that holds {folder} is full; make room on it")


def host_command(variable: str) -> list[str]:
    """The C or C++ compiler that Meson will take. Empty if there is none."""
    named = shlex.split(os.environ.get(variable, ""))
    return named or [name for name in HOST_NAMES[variable] if shutil.which(name)][:1]


@contextmanager
def laid_out() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in SOURCES.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        yield Path(folder)


def attempt(command: list[str], folder: Path) -> None:
    try:
        result = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", check=False
        )
    except OSError as error:
        raise TrialError(f"{command[0]}: {error.strerror}") from error
    if result.returncode != 0:
        require_room(TOOLCHAIN)
        words = (result.stderr + result.stdout).strip()
        raise TrialError(words or f"{command[0]} ends with status {result.returncode}, and no word")


def host_fault() -> tuple[str, str] | None:
    """If C or C++ cannot be built: one line with the cure, and what the compiler said."""
    for variable, names in HOST_NAMES.items():
        if not host_command(variable):
            return f"there is no {names[1]}; install it {INSTALL}", ""
    with laid_out() as folder:
        for variable, arguments in [
            ("CC", ["-std=c11", "-c", "main.c"]),
            ("CXX", ["host.cpp", "main.o", "-lm", "-o", "program"]),
        ]:
            command = host_command(variable)
            try:
                attempt([*command, *arguments], folder)
            except TrialError as error:
                cure = f"install {HOST_NAMES[variable][1]} with its libraries {INSTALL}"
                if os.environ.get(variable):
                    cure = f"mend or unset {variable}"
                return f"{shlex.join(command)} cannot compile and link; {cure}", error.indented()
    return None


def included_files(rule: str) -> list[str]:
    """nvcc writes a Makefile's rule, with one file on each line after the source."""
    names = [line.rstrip("\\").strip().replace("\\ ", " ") for line in rule.splitlines()[1:]]
    return [name for name in names if name]


def try_nvcc(nvcc: list[str]) -> list[Path]:
    """Returns the headers and the library that went into the program. Raises TrialError."""
    with laid_out() as folder:
        attempt([*nvcc, "-std=c++17", "-MD", "-MF", "kernel.d", "-c", "kernel.cu"], folder)
        try:
            headers, cudart = find_toolkit(nvcc)
        except ProbeError as error:
            raise TrialError(str(error)) from error
        # The host's compilers finish a lesson. nvcc links an exercise, and ./course sim's program.
        with_runtime = [f"-isystem{headers}", "-include", "cuda_runtime.h"]
        attempt([*host_command("CC"), "-std=c11", *with_runtime, "-c", "main.c"], folder)
        attempt([*host_command("CXX"), "main.o", "kernel.o", str(cudart), "-lm"], folder)
        attempt([*nvcc, "-cudart=shared", "alone.cpp", "kernel.o"], folder)
        rule = os.fsdecode((folder / "kernel.d").read_bytes())
    return [cudart, *map(Path, included_files(rule))]
