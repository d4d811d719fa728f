"""Sets up nvcc, Meson and Ninja: it uses what it finds, and fetches the rest."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from . import fetch
from .choice import recall, remember
from .finding import Search, Tool, Version, look_for
from .pairing import Matchmaker
from .probe import Driver, find_driver
from .project import CourseError, say
from .trial import host_fault

# The oldest version of each that will do, and what is fetched otherwise.
BUILD_TOOLS: dict[str, tuple[Version, fetch.Package]] = {
    "meson": ((1, 7), fetch.MESON),
    "ninja": ((1, 10), fetch.NINJA),
}


@dataclass(frozen=True)
class Toolchain:
    nvcc: Tool  # If it needs another host compiler, this is a launcher that names it.
    meson: Tool
    ninja: Tool

    def environment(self) -> dict[str, str]:
        # A conda environment sets LDFLAGS that Meson would hand to nvcc, which rejects them.
        environment = dict(os.environ, NINJA=str(self.ninja.path))
        if "CONDA_PREFIX" in environment:
            environment.pop("LDFLAGS", None)
        return environment


def look_for_build_tools() -> list[Search]:
    with ThreadPoolExecutor() as pool:  # Every check of an exercise waits for this.
        return list(pool.map(lambda name: look_for(name, *BUILD_TOOLS[name]), BUILD_TOOLS))


def found_or_fetched(search: Search) -> Tool:
    oldest, package = BUILD_TOOLS[search.name]
    if search.found is None and not package.installed():
        for reason in search.passed_over:
            say(f"Passed over: {reason}")
        package.fetch()
        search = look_for(search.name, oldest, package)
    if search.found is None:
        say("\n".join(search.passed_over))
        raise CourseError(f"no {search.name} works, for the reason above; delete .toolchain")
    return search.found


def choose_nvcc(driver: Driver | None) -> Tool:
    if fault := host_fault():
        cure, words = fault
        if words:
            say(words)
        raise CourseError(cure)
    matchmaker = Matchmaker(driver)
    while True:
        told = len(matchmaker.passed_over)
        pair = matchmaker.find()
        for reason in matchmaker.passed_over[told:]:
            say(f"Passed over: {reason}")
        if pair is not None:
            if pair.host is not None:
                say(f"Using {pair.nvcc.path} with {pair.host}")
            return remember(pair, driver)
        packages = matchmaker.to_fetch()
        if not packages:
            raise CourseError(matchmaker.dead_end())
        packages[0].fetch()


def set_up() -> Toolchain:
    driver = find_driver()
    nvcc = recall(driver) or choose_nvcc(driver)
    return Toolchain(nvcc, *map(found_or_fetched, look_for_build_tools()))
