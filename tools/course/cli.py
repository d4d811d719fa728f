"""The command line of ./course."""

import argparse
from pathlib import Path
from typing import NoReturn

from .bench import run_bench
from .building import build
from .doctor import run_doctor
from .lessons import run_lessons
from .project import BAD_INPUT, RIGHT, CourseError, say
from .testing import run_tests

INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CourseError(f"{message}; see {self.prog} --help")


def shared_options() -> Parser:
    """These may stand anywhere on the line, so they are taken out before the rest is read."""
    parser = Parser(prog="./course", add_help=False, allow_abbrev=False)
    parser.add_argument(
        "--arch", help="compute capabilities to build for: 86, or 75,90, or auto; it is remembered"
    )
    parser.add_argument(
        "--skip-managed", action="store_true", help="leave out whatever allocates managed memory"
    )
    return parser


def command_parser() -> Parser:
    parser = Parser(
        prog="./course",
        description="Warp by Warp: a CUDA course in C. Start with ./course run 1",
        parents=[shared_options()],
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def add(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, parents=[shared_options()], allow_abbrev=False
        )

    run = add("run", "set up, build, and run one lesson or all of them")
    run.add_argument("lesson", nargs="?", help="5, 05 or reduction; its own options may follow")
    test = add("test", "set up, build, and run the tests")
    test.add_argument("names", nargs="*", metavar="NAME", help="only these tests")
    test.add_argument("--full", action="store_true", help="add the slow, exhaustive ones")
    test.add_argument("--sanitize", action="store_true", help="host code under ASan and UBSan")
    add("build", "set up and build")
    add("doctor", "say what was found, and how to mend what is missing")
    bench = add("bench", "time the lessons' last steps beside the vendor's libraries")
    bench.add_argument("cases", nargs="*", metavar="CASE", help="only these cases")
    bench.add_argument("--json", type=Path, metavar="FILE", help="also write the results there")
    return parser


def dispatch(argv: list[str]) -> int:
    shared, words = shared_options().parse_known_args(argv)
    if words[:1] == ["run"] and words[1:2] not in (["--help"], ["-h"]):
        lesson = words[1] if words[1:] and not words[1].startswith("-") else None
        arguments = [word for word in words[2 if lesson else 1 :] if word != "--"]
        return run_lessons(
            lesson, arguments + ["--skip-managed"] * shared.skip_managed, shared.arch
        )

    parser = command_parser()
    options = parser.parse_args(words)
    match options.command:
        case "test":
            return run_tests(
                options.names,
                shared.arch,
                full=options.full,
                sanitize=options.sanitize,
                skip_managed=shared.skip_managed,
            )
        case "bench":
            return run_bench(options.cases, options.json, shared.arch)
        case "doctor":
            return run_doctor()
        case "build":
            build(shared.arch, ["all"])
        case _:
            parser.print_help()
    return RIGHT


def main(argv: list[str]) -> int:
    try:
        return dispatch(argv)
    except CourseError as error:
        say(f"error: {error}")
        return error.status
    except OSError as error:
        say(f"error: {error}")
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
