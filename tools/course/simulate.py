"""./course sim: builds any CUDA program in the way that warpsim needs, and runs it there."""

import subprocess
import sys
import tempfile
from pathlib import Path

from .building import build
from .device import SIMULATOR_TARGET, WARPSIM
from .lessons import exit_status
from .page import page_of_run, require_page_name
from .probe import ProbeError, find_architectures
from .project import BUILD, CourseError, require_writable

# The same on every machine, so that the counts are too. 8.0 is the oldest that has redux.
USUAL_ARCHITECTURE = "80"

# PTX that can be read, a cudart that can be replaced, and the lines of both device and host code.
# A call made as a function's last act would leave no trace of its line.
FOR_WARPSIM = ["-no-compress", "-cudart=shared", "-lineinfo", "-g"]
FOR_WARPSIM += ["-Xcompiler=-fno-optimize-sibling-calls"]


def take_compiler_flags(words: list[str]) -> tuple[list[str], list[str]]:
    """Returns the words that are for nvcc, and the rest."""
    flags: list[str] = []
    rest: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word in ("-D", "-U", "-I"):
            flags.append(word + next(remaining, ""))
        elif word.startswith(("-D", "-U", "-I", "-O", "-std=", "--std=", "--use_fast_math")):
            flags.append(word)
        else:
            rest.append(word)
    return flags, rest


def compile_command(
    nvcc: Path, architecture: int, flags: list[str], files: list[Path]
) -> list[str]:
    return [str(nvcc), f"-arch=sm_{architecture}", *FOR_WARPSIM, *flags, *map(str, files)]


def run_simulation(
    files: list[Path],
    flags: list[str],
    arch: str | None,
    settings: dict[str, object],
    arguments: list[str],
    *,
    report: Path | None,
    html: Path | None,
) -> int:
    for file in files:
        if not file.is_file():
            raise CourseError(f"there is no file {file}; check the path")
        if file.suffix not in (".cu", ".c", ".cc", ".cpp"):
            raise CourseError(f"{file} is not source; name .cu, .c or .cpp files")
    require_page_name(html, report, *files)
    if report:
        require_writable(report)
        if report.exists() and any(report.samefile(file) for file in files):
            raise CourseError(f"--report {report} would overwrite the source; choose another name")

    tools, _ = build(None, [SIMULATOR_TARGET])
    try:
        architecture = find_architectures(arch or USUAL_ARCHITECTURE, [str(tools.nvcc.path)])[0]
    except ProbeError as error:
        raise CourseError(str(error)) from error
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:  # /tmp may forbid running programs.
        program = Path(folder, "program")
        command = [
            *compile_command(tools.nvcc.path, architecture, flags, files),
            "-o",
            str(program),
        ]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
            raise CourseError("the program does not compile; the first error above says where")
        options = [f"--{name}={value}" for name, value in settings.items() if value is not None]
        with page_of_run(html, ", ".join(file.name for file in files), report) as outputs:
            result = subprocess.run([WARPSIM, *options, *outputs, program, *arguments], check=False)
    return exit_status(result.returncode, "warpsim")
