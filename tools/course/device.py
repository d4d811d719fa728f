"""Chooses between a GPU and warpsim."""

import os

from .probe import OLDEST_CAPABILITY, find_driver
from .project import BUILD, CourseError

SIMULATOR_TARGET = "simulator"
WARPSIM = BUILD / "tools/warpsim/warpsim"


def has_usable_gpu() -> bool:
    """The lessons use the first GPU that the driver shows."""
    driver = find_driver()
    if driver is None or not driver.gpus:
        return False
    return driver.cuda_version[0] >= 12 and driver.gpus[0].capability >= OLDEST_CAPABILITY


def should_simulate(choice: str | None) -> bool:
    choice = choice or os.environ.get("COURSE_DEVICE")
    if choice not in (None, "", "gpu", "sim"):
        raise CourseError(f"COURSE_DEVICE is '{choice}'; make it gpu or sim")
    if choice == "sim":
        return True
    if choice == "gpu" and not has_usable_gpu():
        raise CourseError("there is no usable NVIDIA GPU; see ./course doctor, or use --device sim")
    return not has_usable_gpu()
