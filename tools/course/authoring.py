"""What an exercise must be like, as far as its files show."""

import re

from .exercises import Exercise
from .project import read_text

GAP = re.compile(
    r"(// GAP \(about (\d+) lines?\b.*?\n).*?(?=^ *// END OF GAP)", re.DOTALL | re.MULTILINE
)


def intended_reason(exercise: Exercise) -> str:
    found = re.search(r"The starter fails with: (\S+)", read_text(exercise.folder / "check.c"))
    return found[1] if found else ""


def faults_on_paper(exercise: Exercise) -> list[str]:
    starter, solution = read_text(exercise.pristine), read_text(exercise.solution)
    lines = [int(gap[2]) for gap in GAP.finditer(starter)]
    rules = {
        "the starter marks no gap": bool(lines),
        "starter and solution differ outside the gaps": GAP.sub(r"\1", starter)
        == GAP.sub(r"\1", solution),
        "the gaps' lines do not add up to the Lines of README.md": sum(lines) == exercise.lines,
        "README.md has no '## Example'": "## Example" in exercise.task,
        "README.md needs two or three hints": len(exercise.hints) in (2, 3),
        "README.md gives no points or no minutes": exercise.points > 0 and exercise.minutes > 0,
        "check.c has no line '// The starter fails with: REASON'": bool(intended_reason(exercise)),
    }
    return [fault for fault, holds in rules.items() if not holds]
