"""Says what this machine has, and how to mend what it lacks. It changes nothing."""

import platform

from .device import has_usable_gpu
from .probe import OLDEST_CAPABILITY, Driver, find_driver
from .project import RIGHT, WRONG
from .toolchain import dotted, look_for_all, missing_host_compiler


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
    missing = missing_host_compiler()
    rows = [("Python", platform.python_version()), ("C and C++", missing or "found")]
    for search in look_for_all(driver):
        rows += [(search.name, f"passed over: {reason}") for reason in search.passed_over]
        if search.found:
            rows.append((search.name, f"{dotted(search.found.version)} at {search.found.path}"))
        else:
            package = search.package
            rows.append(
                (search.name, f"./course build will fetch {package.title} ({package.size})")
            )
    rows += [("GPU", line) for line in describe_gpus(driver)]
    rows.append(("Runs on", "the GPU" if has_usable_gpu() else "warpsim, the simulator"))
    for name, text in rows:
        print(f"{name:<11}{text}")
    return WRONG if missing else RIGHT
