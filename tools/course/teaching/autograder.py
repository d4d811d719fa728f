"""What runs on Gradescope: `autograder.py build`, and later `autograder.py grade FOLDER`."""

import json
import sys
from pathlib import Path

from ..assignment import handed_out
from ..checking import prepare
from ..project import BAD_INPUT, BUILD, CourseError, read_text, say, write_whole
from .archives import folder_entries
from .marking import explanation, mark, points_for, require_working, seed_for
from .matching import match_files
from .results import MISSING
from .sandbox import open_sandbox


def grade(home: Path, results: Path) -> None:
    assignment = handed_out()
    exercises = assignment.exercises
    checker = prepare(exercises, None, simulate=True, skip_managed=False)
    files = [(0, entry) for entry in folder_entries(home / "submission", set())]
    matches = match_files(files, exercises)
    secret = read_text(home / "source/secret.txt")
    tests: list[dict[str, object]] = []
    with open_sandbox(checker, "user", []) as sandbox:
        require_working(sandbox, exercises[0])
        for exercise in exercises:
            verdict, heading = MISSING, ""
            if work := matches.work.get(exercise.name):
                seed = seed_for(secret, exercise.name)
                print(f"{exercise.name}: seed {seed}", flush=True)  # Only staff see this.
                write_whole(BUILD / "submitted.cu", work.text)
                verdict = mark(sandbox, exercise, BUILD / "submitted.cu", seed)
                heading = f"File: {work.path}\n"
            most = assignment.points[exercise.name]
            tests.append(
                {
                    "name": exercise.name,
                    "score": points_for(exercise, verdict, most),
                    "max_score": most,
                    "status": "passed" if verdict.passed else "failed",
                    "output": heading + explanation(exercise, verdict),
                    "output_format": "text",
                    "visibility": "visible",
                }
            )
            # After each one, since running out of time would otherwise lose them all.
            notes = matches.notes + ["Time ran out before the other exercises."] * (
                len(tests) < len(exercises)
            )
            whole = {
                "output": "\n".join(notes),
                "output_format": "text",
                "stdout_visibility": "hidden",
            }
            write_whole(results, json.dumps(whole | {"tests": tests}, indent=2) + "\n")


def main(step: str, folder: str = "") -> int:
    results = Path(folder, "results/results.json")
    try:
        if step == "build":
            prepare(handed_out().exercises, None, simulate=True, skip_managed=False)
        else:
            grade(Path(folder), results)
    except (CourseError, OSError) as error:
        # With no results, Gradescope reports that the autograder failed, and not a mark.
        results.unlink(missing_ok=True)
        say(f"error: {error}")
        return BAD_INPUT
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
