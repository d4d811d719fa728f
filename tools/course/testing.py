"""Runs Meson's tests, and counts them case by case."""

import subprocess
import xml.etree.ElementTree as ET
from collections import Counter
from pathlib import Path

from .building import build
from .project import RIGHT, WRONG, CourseError


def count_cases(report: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in ET.parse(report).iter("testcase"):
        skipped = case.find("skipped")
        if case.find("failure") is not None or case.find("error") is not None:
            counts["failed"] += 1
            print(f"failed: {case.get('name')}")
        elif skipped is not None:
            counts["skipped"] += 1
            print(f"skipped: {case.get('name')}: {(case.findtext('system-out') or '').strip()}")
        else:
            counts["passed"] += 1
    return counts


def run_tests(
    names: list[str],
    arch: str | None,
    *,
    full: bool,
    sanitize: bool,
    skip_managed: bool,
    simulate: bool,
) -> int:
    tools, folder = build(arch, ["all", "meson-test-prereq"], sanitize=sanitize)
    environment = tools.environment()
    if full:
        environment["COURSE_FULL"] = "1"
    if skip_managed:
        environment["COURSE_SKIP_MANAGED"] = "1"
    environment["COURSE_DEVICE"] = "sim" if simulate else "gpu"
    report = folder / "meson-logs/testlog.junit.xml"
    report.unlink(missing_ok=True)
    command = [str(tools.meson.path), "test", "-C", str(folder), "--no-rebuild"]
    result = subprocess.run([*command, "--print-errorlogs", *names], env=environment, check=False)
    if not report.exists():
        raise CourseError("no test ran; `meson test -C build --list` gives their names")

    counts = count_cases(report)
    if result.returncode != 0:
        counts["failed"] = max(counts["failed"], 1)  # A test that crashed between its cases.
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return WRONG if counts["failed"] else RIGHT
