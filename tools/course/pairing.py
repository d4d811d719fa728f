"""Pairs an nvcc with a host compiler, so that the two work with this C library and this driver."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from . import fetch
from .finding import Tool, Version, candidates, dotted, examine, undotted
from .probe import OLDEST_CAPABILITY, Driver
from .trial import TrialError, try_nvcc

OLDEST_NVCC = (12, 0)
TOOLKITS = [fetch.CUDA_13_0, fetch.CUDA_13_5, fetch.CUDA_12]  # In order of preference.
FLAG_VARIABLES = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")

# The newest gcc that each accepts, and the first glibc whose math.h clashes with its own. These
# only spare a download in vain: it is always a trial that decides.
LIMITS: dict[fetch.Package, tuple[int, Version | None]] = {
    fetch.CUDA_12: (14, (2, 41)),
    fetch.CUDA_13_0: (15, (2, 42)),
    fetch.CUDA_13_5: (16, None),
}


@dataclass(frozen=True)
class Pair:
    nvcc: Tool
    host: Path | None  # None is the one that nvcc takes by itself.
    files: list[Path]  # Those that the trial read.


def glibc_version() -> Version:
    """Empty with another C library."""
    try:
        found = re.search(r"\d+\.\d+", os.confstr("CS_GNU_LIBC_VERSION") or "")
    except (OSError, ValueError):
        return ()
    return undotted(found[0]) if found else ()


def newest_cuda(driver: Driver | None) -> int | None:
    """The major version that the driver allows. None if only the simulator will run anything."""
    if driver is None or all(gpu.capability < OLDEST_CAPABILITY for gpu in driver.gpus):
        return None
    return driver.cuda_version[0] if driver.cuda_version[0] >= OLDEST_NVCC[0] else None


def installed_hosts() -> list[Path]:
    """Each g++ and then each clang++ on the PATH, the newest first."""
    found: dict[Path, tuple[bool, int]] = {}
    for folder in filter(os.path.isdir, os.get_exec_path()):
        # Listing a folder is slow where it is one of Windows', and none of those has a compiler.
        if re.match(r"/mnt/[a-z]/", folder):
            continue
        for path in Path(folder).absolute().glob("*g++*"):
            name = re.fullmatch(r"(g|clang)\+\+(?:-(\d+))?", path.name)
            if name and shutil.which(path):
                found.setdefault(path, (name[1] == "clang", -int(name[2] or 1000)))
    one_each: dict[Path, Path] = {}
    for path in sorted(found, key=found.__getitem__):
        one_each.setdefault(path.resolve(), path)
    return list(one_each.values())


def all_hosts() -> list[Path]:
    fetched = fetch.GCC.installed()
    return installed_hosts() + ([fetched] if fetched else [])


def hosts_for(nvcc: Path) -> list[Path | None]:
    """In the order in which they are tried. None is the one that nvcc takes by itself."""
    if os.environ.get("NVCC_CCBIN"):
        return [None, *all_hosts()]
    usual = shutil.which("gcc") and shutil.which("g++")  # None stands for this one.
    others = [host for host in installed_hosts() if str(host) != usual]
    fetched = fetch.GCC.installed()
    if fetched and nvcc in (toolkit.installed() for toolkit in TOOLKITS):
        return [fetched, None, *others]  # It was fetched because the others would not do.
    return [None, *others, *([fetched] if fetched else [])]


def oldest_gcc() -> int:
    """The major version of the oldest g++ that is installed, or 0."""
    answers = (
        subprocess.run([host, "-dumpversion"], capture_output=True, text=True, check=False).stdout
        for host in installed_hosts()
        if host.name.startswith("g++")
    )
    return min((int(found[0]) for text in answers if (found := re.match(r"\d+", text))), default=0)


def fetching_plan(
    driver: Driver | None, gcc: int, glibc: Version
) -> tuple[list[fetch.Package], list[fetch.Package]]:
    """What should be enough on such a machine, and what is left to try if it is not.

    The oldest nvcc that will do is the best, since a driver cannot compile a newer one's PTX.
    """
    toolkits = [fetch.CUDA_12] if newest_cuda(driver) == 12 else [fetch.CUDA_13_0, fetch.CUDA_13_5]
    for at, toolkit in enumerate(toolkits):
        newest_gcc, clashing_glibc = LIMITS[toolkit]
        if gcc <= newest_gcc and (clashing_glibc is None or glibc < clashing_glibc):
            return [toolkit], [*toolkits[at + 1 :], fetch.GCC]
    return [fetch.GCC, toolkits[0]], []  # In this order: an installed nvcc may need only the first.


@dataclass
class Matchmaker:
    """It tries nothing twice, so it may be asked again after each download."""

    driver: Driver | None
    passed_over: list[str] = field(default_factory=list)
    refused: set[Path] = field(default_factory=set)
    causes: dict[tuple[Path, Path | None], str] = field(default_factory=dict)

    def find(self) -> Pair | None:
        for path in candidates("nvcc", TOOLKITS):
            nvcc = None if path in self.refused else self.admit(path)
            if nvcc is None:
                continue
            for host in hosts_for(path):
                if (path, host) not in self.causes and (pair := self.try_pair(nvcc, host)):
                    return pair
        return None

    def admit(self, path: Path) -> Tool | None:
        nvcc, newest = examine(path, OLDEST_NVCC), newest_cuda(self.driver)
        if isinstance(nvcc, Tool) and self.driver and newest and nvcc.version[0] > newest:
            supported = dotted(self.driver.cuda_version)
            nvcc = f"is newer than the driver, which supports CUDA {supported}"
        if isinstance(nvcc, Tool):
            return nvcc
        self.refused.add(path)
        self.passed_over.append(f"{path} {nvcc}")
        return None

    def try_pair(self, nvcc: Tool, host: Path | None) -> Pair | None:
        try:
            return Pair(nvcc, host, try_nvcc(command_for(nvcc.path, host)))
        except TrialError as error:
            cause = error.indented()
        is_new = cause not in (said for (path, _), said in self.causes.items() if path == nvcc.path)
        self.causes[nvcc.path, host] = cause
        failure = f"{nvcc.path} cannot compile and link {f'with {host}' if host else 'here'}"
        self.passed_over.append(f"{failure}:\n{cause}" if is_new else f"{failure}: the same cause")
        return None

    def blamed_variable(self) -> str | None:
        """A variable whose flags are all that is wrong. No download would mend that."""
        for variable in FLAG_VARIABLES:
            for path in {path for path, _ in self.causes} if os.environ.get(variable) else []:
                without = ["env", "-u", variable]
                for host in hosts_for(path):
                    try:
                        try_nvcc([*without, *command_for(path, host)])
                    except TrialError:
                        continue
                    return variable
        return None

    def to_fetch(self) -> list[fetch.Package]:
        """The next downloads that should be enough. Empty if there is nothing left to try."""
        if fetch.why_no_cuda(glibc_version()) or self.blamed_variable():
            return []
        enough, others = fetching_plan(self.driver, oldest_gcc(), glibc_version())
        missing = [package for package in enough if not package.installed()]
        return missing or [package for package in others if not package.installed()][:1]

    def dead_end(self) -> str:
        """What is left to do when nothing works and there is nothing to fetch."""
        if variable := self.blamed_variable():
            return f"nvcc fails with the flags in {variable}, and works without; mend or unset it"
        return fetch.why_no_cuda(glibc_version()) or (
            "no nvcc works here, for the reasons above; delete .toolchain to fetch it again, or "
            "install your distribution's CUDA Toolkit"
        )


def command_for(nvcc: Path, host: Path | None) -> list[str]:
    return [str(nvcc), *(["-ccbin", str(host)] if host else [])]
