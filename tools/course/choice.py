"""Keeps the chosen tools, since a trial of them takes longer than a whole check.

A choice stands until anything changes that could change it. A failure is never kept, so whatever
the user mends is noticed.
"""

import hashlib
import json
import os
import shlex
import shutil
from collections.abc import Iterable
from pathlib import Path

from .finding import BUILD_TOOLS, Tool, candidates
from .pairing import FLAG_VARIABLES, TOOLKITS, Pair, all_hosts, command_for, glibc_version
from .probe import Driver
from .project import TOOLCHAIN, write_whole
from .trial import HOST_NAMES, SOURCES, host_command

CHOICES = TOOLCHAIN / "chosen"
VARIABLES = [*FLAG_VARIABLES, *HOST_NAMES, "NVCC_CCBIN", "CPATH", "C_INCLUDE_PATH"]
VARIABLES += ["CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_LIBRARY_PATH", "GCC_EXEC_PREFIX"]
VARIABLES += ["COMPILER_PATH"]
LAUNCHER = "#!/bin/sh\n# nvcc, with a host compiler that it accepts. ./course wrote this.\nexec "


def digest(facts: object) -> str:
    return hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]


def fingerprint(files: Iterable[str | Path]) -> str:
    """It changes when any of the files is changed, replaced or removed."""
    facts = []
    for file in files:
        try:
            status = Path(file).stat()
        except OSError:
            continue
        # A container's image keeps only whole seconds.
        facts.append((str(file), status.st_size, int(status.st_mtime)))
    return digest(facts)


def record_path(driver: Driver | None) -> Path:
    """One for each set of circumstances, since a cluster's machines may share a checkout."""
    names = [word for variable in HOST_NAMES for word in host_command(variable)]
    names += ["gcc", "as", "ld", os.environ.get("NVCC_CCBIN", "")]
    programs = [found for name in names if (found := shutil.which(name))]
    for name, (_, package) in BUILD_TOOLS.items():
        programs += map(str, candidates(name, [package]))
    circumstances = [
        fingerprint([*candidates("nvcc", TOOLKITS), *all_hosts(), *programs]),
        [os.environ.get(variable) for variable in VARIABLES],
        driver and (driver.cuda_version, sorted({gpu.capability for gpu in driver.gpus})),
        glibc_version(),
        SOURCES,
    ]
    return CHOICES / f"{digest(circumstances)}.json"


def path_of(pair: Pair) -> Path:
    if pair.host is None:
        return pair.nvcc.path
    return CHOICES / digest(command_for(pair.nvcc.path, pair.host)) / "bin/nvcc"


def launcher_for(pair: Pair) -> Path:
    """One path that is the whole pair, so that Ninja, a sandbox or a job needs to know no more."""
    launcher = path_of(pair)
    if pair.host is not None and not os.access(launcher, os.X_OK):
        command = command_for(pair.nvcc.path, pair.host)
        launcher.parent.mkdir(parents=True, exist_ok=True)
        write_whole(launcher, f'{LAUNCHER}{shlex.join(command)} "$@"\n', 0o755)
    return launcher


def programs_behind(nvcc: Path) -> list[Path]:
    """All that a sandbox must show for this nvcc: itself, and if it is a launcher, the pair."""
    with nvcc.open("rb") as file:
        if file.read(len(LAUNCHER)) != LAUNCHER.encode():
            return [nvcc]
        real, _, host, _ = shlex.split(file.read().decode())
    return [nvcc, Path(real), Path(host)]


def remember(tools: list[Tool], read: list[Path], driver: Driver | None) -> None:
    """`read` are the files that the trial rested on."""
    files = [str(file) for file in [*(tool.path for tool in tools), *read]]
    record = {
        "tools": [(str(tool.path), tool.version) for tool in tools],
        "files": files,
        "fingerprint": fingerprint(files),
    }
    CHOICES.mkdir(parents=True, exist_ok=True)
    write_whole(record_path(driver), json.dumps(record))


def recall(driver: Driver | None) -> list[Tool]:
    """Empty if the choice must be made again."""
    try:
        record = json.loads(record_path(driver).read_text(encoding="utf-8"))
        if record["fingerprint"] == fingerprint(record["files"]):
            return [Tool(Path(path), tuple(version)) for path, version in record["tools"]]
    except (OSError, ValueError, KeyError, TypeError):
        pass
    return []


def forget_unless(pair: Pair | None, driver: Driver | None) -> None:
    """A new trial outranks the record of an old one."""
    kept = recall(driver)
    if kept and (pair is None or kept[0].path != path_of(pair)):
        record_path(driver).unlink(missing_ok=True)
