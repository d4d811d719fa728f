"""Finds nvcc, Meson and Ninja, and decides whether each will do."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from . import fetch
from .probe import Driver, ProbeError, find_driver, find_toolkit
from .project import CourseError, say

Version = tuple[int, ...]


@dataclass(frozen=True)
class Tool:
    path: Path
    version: Version


@dataclass
class Search:
    """The outcome of looking for one tool."""

    name: str
    package: fetch.Package  # What to fetch if none is found.
    found: Tool | None = None
    passed_over: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Toolchain:
    nvcc: Tool
    meson: Tool
    ninja: Tool

    def environment(self) -> dict[str, str]:
        # A conda environment sets LDFLAGS that Meson would hand to nvcc, which rejects them.
        environment = dict(os.environ, NINJA=str(self.ninja.path))
        if "CONDA_PREFIX" in environment:
            environment.pop("LDFLAGS", None)
        return environment


def dotted(version: Version) -> str:
    return ".".join(str(part) for part in version)


def version_of(program: Path) -> Version:
    """Empty if the program does not run."""
    try:
        result = subprocess.run([program, "--version"], capture_output=True, text=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return ()
    found = re.search(r"(?:^|release )(\d+(?:\.\d+)+)", result.stdout)
    return tuple(int(part) for part in found[1].split(".")) if found else ()


def candidates(name: str, package: fetch.Package) -> Iterator[Path]:
    if os.environ.get("COURSE_TOOLCHAIN") != "pinned":
        if on_path := shutil.which(name):
            yield Path(on_path).absolute()
        # NVIDIA's installer leaves nvcc off the PATH.
        homes = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda"]
        for home in homes if name == "nvcc" else []:
            if home and Path(home, "bin/nvcc").exists():
                yield Path(home, "bin/nvcc").absolute()
    if fetched := package.installed():
        yield fetched


def nvcc_fault(nvcc: Tool, driver: Driver | None) -> str | None:
    if driver and driver.gpus and 12 <= driver.cuda_version[0] < nvcc.version[0]:
        return f"is newer than the driver, which supports CUDA {dotted(driver.cuda_version)}"
    try:
        find_toolkit([str(nvcc.path)])
    except ProbeError as error:
        return f"cannot build here: {' '.join(str(error).split())[:300]}"
    return None


def look_for(name: str, oldest: Version, package: fetch.Package, driver: Driver | None) -> Search:
    search = Search(name, package)
    for path in dict.fromkeys(candidates(name, package)):
        tool = Tool(path, version_of(path))
        fault: str | None
        if not tool.version:
            fault = "does not run"
        elif tool.version < oldest:
            fault = f"is version {dotted(tool.version)}, and {dotted(oldest)} is needed"
        else:
            fault = nvcc_fault(tool, driver) if name == "nvcc" else None
        if fault is None:
            search.found = tool
            break
        search.passed_over.append(f"{path} {fault}")
    return search


def look_for_all(driver: Driver | None) -> list[Search]:
    needs_12 = driver is not None and bool(driver.gpus) and driver.cuda_version[0] == 12
    wanted = [
        ("nvcc", (12, 0), fetch.CUDA_12 if needs_12 else fetch.CUDA_13),
        ("meson", (1, 7), fetch.MESON),
        ("ninja", (1, 10), fetch.NINJA),
    ]
    with ThreadPoolExecutor() as pool:  # Every check of an exercise waits for this.
        return list(pool.map(lambda tool: look_for(tool[0], tool[1], tool[2], driver), wanted))


def missing_host_compiler() -> str | None:
    """nvcc calls gcc and g++ by those names unless it is told otherwise."""
    for variable, names in (("CC", ("cc", "gcc", "clang")), ("CXX", ("c++", "g++", "clang++"))):
        if not os.environ.get(variable) and not any(shutil.which(name) for name in names):
            return f"there is no {names[1]}; install it (Ubuntu: sudo apt install build-essential)"
    return None


def set_up() -> Toolchain:
    """Uses what it finds, and fetches the rest."""
    if missing := missing_host_compiler():
        raise CourseError(missing)
    if not shutil.which("gcc") and shutil.which("clang++"):
        os.environ.setdefault("NVCC_APPEND_FLAGS", "-ccbin clang++")
    tools = []
    for search in look_for_all(find_driver()):
        if search.found is None:
            if search.package.installed():
                raise CourseError(f"{search.passed_over[-1]}; mend that, or delete .toolchain")
            for reason in search.passed_over:
                say(reason)
            path = search.package.fetch()
            search.found = Tool(path, version_of(path))
        tools.append(search.found)
    return Toolchain(*tools)
