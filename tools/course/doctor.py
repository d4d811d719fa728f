"""Says what works on this machine, by trying it, and how to mend the rest. It installs nothing."""

import platform
import shlex

from . import fetch
from .choice import forget_unless
from .device import has_usable_gpu
from .finding import BUILD_TOOLS, Search, dotted, look_for
from .pairing import Matchmaker, glibc_version
from .probe import OLDEST_CAPABILITY, Driver, find_driver
from .project import RIGHT, WRONG
from .trial import HOST_NAMES, host_command, host_fault


def show(name: str, text: str) -> None:
    print(f"{name:<11}" + text.replace("\n", "\n" + " " * 11), flush=True)


def show_fetch(name: str, package: fetch.Package) -> None:
    show(name, f"not tried yet: ./course build will fetch {package.title} ({package.size})")


def examine_host() -> bool:
    if fault := host_fault():
        show("C and C++", "\n".join(filter(None, fault)))
        return False
    names = " and ".join(shlex.join(host_command(variable)) for variable in HOST_NAMES)
    library = f", with glibc {dotted(glibc_version())}" if glibc_version() else ""
    show("C and C++", f"{names} compile and link{library}")
    return True


def examine_nvcc(driver: Driver | None) -> bool:
    """Whether one works, or one that should work can be fetched."""
    matchmaker = Matchmaker(driver)
    pair = matchmaker.find()
    forget_unless(pair, driver)
    for reason in matchmaker.passed_over:
        show("nvcc", f"passed over: {reason}")
    if pair is None:
        packages = matchmaker.to_fetch()
        for package in packages:
            show_fetch("nvcc", package)
        if not packages:
            show("nvcc", matchmaker.dead_end())
        return bool(packages)
    host = f", with {pair.host}" if pair.host else ""
    show("nvcc", f"{dotted(pair.nvcc.version)} at {pair.nvcc.path} compiles and links{host}")
    if driver and has_usable_gpu() and pair.nvcc.version[:2] > driver.cuda_version:
        show("nvcc", "the driver is too old to compile its PTX: by hand, give nvcc -arch=native")
    return True


def examine_build_tool(search: Search) -> bool:
    package = BUILD_TOOLS[search.name][1]
    for reason in search.passed_over:
        show(search.name, f"passed over: {reason}")
    if search.found:
        show(search.name, f"{dotted(search.found.version)} at {search.found.path}")
    elif package.installed():
        show(search.name, "none works; delete .toolchain to fetch it again")
        return False
    else:
        show_fetch(search.name, package)
    return True


def describe_gpus(driver: Driver | None) -> list[str]:
    if driver is None:
        if "microsoft" in platform.release().lower():
            return ["none: install NVIDIA's driver in Windows, not inside WSL2"]
        return ["none: no NVIDIA driver is installed; if there is an NVIDIA GPU, install one"]
    if not driver.gpus:
        return ["none: the driver sees no GPU; try nvidia-smi, and check CUDA_VISIBLE_DEVICES"]
    lines = [
        f"{gpu.name}, compute capability {gpu.capability / 10}"
        + (": too old, 7.5 is needed" if gpu.capability < OLDEST_CAPABILITY else "")
        for gpu in driver.gpus
    ]
    cure = ": update it to 525 or later" if driver.cuda_version[0] < 12 else ""
    return [*lines, f"the driver supports CUDA {dotted(driver.cuda_version)}{cure}"]


def run_doctor() -> int:
    driver = find_driver()
    show("Python", platform.python_version())
    if examine_host():
        healthy = [examine_nvcc(driver)]
    else:
        healthy = [False]
        show("nvcc", "cannot be tried until C and C++ work")
    healthy += [examine_build_tool(look_for(name)) for name in BUILD_TOOLS]
    for line in describe_gpus(driver):
        show("GPU", line)
    device = "the GPU" if has_usable_gpu() else "warpsim, the simulator"
    show("Runs on", device if all(healthy) else "nothing, until what is named above is mended")
    return RIGHT if all(healthy) else WRONG
