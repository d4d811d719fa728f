"""Fills in the gradebook that Canvas exported, or Moodle's grading worksheet."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from ..assignment import Assignment
from ..project import CourseError
from .class_list import ClassList, Person, Submission, plain
from .sheets import NUMBER, Sheet, figure, read_sheet

PARTICIPANT = re.compile(r"\D+?(\d+)")  # "Participant 12", in any language.
CANVAS_ID = re.compile(r"(\d+)([.,]0+)?")
CANVAS_COLUMN = re.compile(r"(.*?) ?\(\d+\)")
NO_MARK = ("", "-")
NEVER_REPLACED = {"EX": "excused", "N/A": "not assigned, or still anonymous"}


def number_in(cell: str) -> float | None:
    text = plain(cell).replace(",", ".")
    return float(text) if re.fullmatch(r"\d+(\.\d+)?([eE][+-]?\d\d?)?", text) else None


def rows_by_id(sheet: Sheet, column: int, pattern: re.Pattern[str]) -> dict[str, list[str]]:
    rows: dict[str, list[str]] = {}
    for row in sheet.rows[1:]:
        number = pattern.fullmatch(plain(row[column]))
        if number and rows.setdefault(number[1], row) is not row:
            raise CourseError(f"{sheet.path} has two rows for {number[0]}; export it again")
    return rows


@dataclass
class Gradebook:
    sheet: Sheet
    column: int
    rows: dict[str, list[str]]  # For each id.
    class_list: ClassList
    out_of: float  # 0 if it does not say.
    # For each id, the marks that this command has written, oldest first. Any other is a person's.
    given: dict[str, list[float]] = field(default_factory=dict)

    @property
    def title(self) -> str:
        """The column's, without the number that Canvas adds to a new one."""
        cell = plain(self.sheet.rows[0][self.column])
        return titled[1] if (titled := CANVAS_COLUMN.fullmatch(cell)) else cell

    def decimal_mark(self) -> str:
        cells = [
            cell.strip()
            for row in self.sheet.rows
            for cell in row
            if NUMBER.fullmatch(cell.strip())
        ]
        commas = any("," in cell for cell in cells) or (
            self.sheet.separator == ";" and not any("." in cell for cell in cells)
        )
        return "," if commas else "."

    def enter(self, id_: str, mark: float, text: str, *, replace: bool) -> str:
        """Returns the rest of a sentence, if the cell held something else."""
        cell = plain(self.rows[id_][self.column])
        old, given = number_in(cell), self.given.setdefault(id_, [])
        if old in given:  # It has been imported, so an older one could only come back by hand.
            del given[: given.index(old)]
        if old == mark:
            return ""
        if why := NEVER_REPLACED.get(cell.upper()):
            return f"keeps {cell} ({why}); the work earns {text}"
        if cell not in NO_MARK and old not in given and not replace:
            return f"keeps {cell}, which was there already; the work earns {text} (--replace-marks)"
        self.rows[id_][self.column] = text
        given += [mark] * (mark not in given)
        return "" if cell in NO_MARK else f"goes from {cell} to {text}"

    def fill(
        self,
        totals: Iterable[Submission | tuple[str, str, float | None]],
        most: float,
        *,
        replace: bool = False,
    ) -> list[str]:
        """Returns remarks. With `replace`, a mark that someone typed gives way."""
        remarks = []
        scale = self.out_of / most if self.out_of and most else 1
        if not self.out_of:
            remarks.append(f"it gives no one maximum, so the marks are out of {figure(most)}")
        if scale != 1:
            remarks.append(f"marks out of {figure(most)} are scaled to its {figure(self.out_of)}")
        placed, doubts = self.class_list.place([Submission(*each) for each in totals])
        point = self.decimal_mark()
        for id_, (first, *others) in placed.items():
            if any(each.total != first.total for each in others):
                labels = " and ".join(each.label for each in (first, *others))
                remark = f"is left alone: {labels} are all theirs, and differ in their marks"
            elif first.total is None:
                remark = "is left alone, since the grading failed"
            else:
                mark = round(first.total * scale, 2)
                remark = self.enter(id_, mark, figure(mark).replace(".", point), replace=replace)
            if remark:
                remarks.append(f"{self.class_list.label(id_)} {remark}")
        remarks += doubts
        if rest := [id_ for id_ in self.rows if id_ not in placed]:
            remarks.append(
                f"no work was matched to these ids, which are left alone: {', '.join(rest)}"
            )
        return [f"gradebook: {remark}" for remark in remarks]


def named_column(header: list[str], name: str) -> int | None:
    """Canvas puts the assignment's number after its title."""
    wanted = plain(name).casefold()
    found = [at for at, cell in enumerate(header) if cell.casefold() == wanted] or [
        at
        for at, cell in enumerate(header)
        if (titled := CANVAS_COLUMN.fullmatch(cell)) and titled[1].casefold() == wanted
    ]
    if len(titles := sorted({header[at] for at in found})) > 1:
        raise CourseError(f"several columns are {name}. Give --column, one of: {'; '.join(titles)}")
    return found[0] if found else None


def canvas_gradebook(
    sheet: Sheet, header: list[str], column: str | None, assignment: Assignment
) -> Gradebook:
    id_at = [cell.upper() for cell in header].index("ID")
    rows = rows_by_id(sheet, id_at, CANVAS_ID)
    others = list(takewhile(lambda row: not row[id_at].strip(), sheet.rows[1:]))  # Points Possible.
    choices = [at for at, cell in enumerate(header) if CANVAS_COLUMN.fullmatch(cell)]
    title = column or assignment.title
    at = named_column(header, title) if title else choices[0] if len(choices) == 1 else None
    if at is None and choices and not column:
        titles = "; ".join(header[each] for each in choices)
        raise CourseError(
            f"which column of the gradebook is this for? Give --column, one of: {titles}"
        )
    if at is None:  # On import, Canvas offers to make an assignment of a new column.
        at = len(header)
        for row in sheet.rows:
            row.append("")
        sheet.rows[0][at] = title or "Warp by Warp"
        for row in others:
            row[at] = figure(assignment.total) * ("points possible" in row[0].lower())
    # The name may be in two columns. A folder called 12 is not of whoever scored 12 in a quiz.
    people = {
        id_: Person(plain(" ".join(row[:id_at])), row[: min([at, *choices])])
        for id_, row in rows.items()
    }
    out_of = max((number_in(row[at]) or 0 for row in others), default=0)
    return Gradebook(sheet, at, rows, ClassList("Canvas", people), out_of)


def moodle_class(
    header: list[str], rows: dict[str, list[str]], id_at: int, grade_at: int
) -> ClassList:
    """The name follows the identifier. Any group lies between that and the grade."""
    name_at = named_column(header, "Full name")
    name_at = min(id_at + 1, len(header) - 1) if name_at is None else name_at
    group_at = named_column(header, "Group")
    columns = range(name_at + 1, grade_at) if group_at is None else [group_at]
    is_blind = name_at == named_column(header, "Status")  # There are no names.
    return ClassList(
        "Moodle",
        {
            id_: Person("" if is_blind else plain(row[name_at]), row[:grade_at])
            for id_, row in rows.items()
        },
        [{id_: plain(row[at]) for id_, row in rows.items()} for at in columns],
        plain(next(iter(rows.values()))[id_at]).rstrip("0123456789 "),
    )


def moodle_gradebook(sheet: Sheet, header: list[str], column: str | None, id_at: int) -> Gradebook:
    rows = rows_by_id(sheet, id_at, PARTICIPANT)
    # Whatever the language, the grade comes just before its maximum, which is the same for all.
    steady = {
        at: value
        for at in range(len(header))
        if len(values := {number_in(row[at]) for row in rows.values()}) == 1
        and (value := values.pop())
    }
    at = named_column(header, column or "Grade")
    if at is None and not column and max(steady, default=0) > 0:
        at = max(steady) - 1
    if at is None:
        raise CourseError(f"which column is the grade? Give --column, one of: {'; '.join(header)}")
    most_at = named_column(header, "Maximum Grade")
    out_of = steady.get(at + 1 if most_at is None else most_at, 0)
    return Gradebook(sheet, at, rows, moodle_class(header, rows, id_at, at), out_of)


def read_table(path: Path) -> tuple[Sheet, list[str]]:
    """Also returns its header. All rows have the same length."""
    sheet = read_sheet(path)
    while sheet.rows and sum(bool(cell.strip()) for cell in sheet.rows[0]) < 2:
        del sheet.rows[0]  # A title, which no import would take.
    width = max(map(len, sheet.rows), default=0)
    sheet.rows = [row + [""] * (width - len(row)) for row in sheet.rows]
    return sheet, [plain(cell) for row in sheet.rows[:1] for cell in row]


def read_groups(path: Path) -> dict[str, str]:
    """The group of each id, from a Canvas group set's export. Its headers are in English."""
    sheet, header = read_table(path)
    id_at, group_at = (named_column(header, name) for name in ("canvas_user_id", "group_name"))
    if id_at is None or group_at is None:
        raise CourseError(
            f"{path} needs the columns canvas_user_id and group_name; give the CSV that Canvas "
            "exports for the group set"
        )
    groups = {id_: plain(row[group_at]) for id_, row in rows_by_id(sheet, id_at, CANVAS_ID).items()}
    if not any(groups.values()):
        raise CourseError(f"{path} puts no canvas_user_id in a group; is it the right group set?")
    return groups


def read_gradebook(
    path: Path, column: str | None, assignment: Assignment, groups: Path | None = None
) -> Gradebook:
    sheet, header = read_table(path)
    names = [cell.upper() for cell in header]
    if "ID" in names and rows_by_id(sheet, names.index("ID"), CANVAS_ID):
        book = canvas_gradebook(sheet, header, column, assignment)
        book.class_list.groupings = [read_groups(groups)] if groups else []
        return book
    identifier = named_column(header, "Identifier") or 0
    if not rows_by_id(sheet, identifier, PARTICIPANT):
        raise CourseError(
            f"{path} has no student under Canvas's ID or Moodle's Identifier; give it as exported"
        )
    if groups:
        raise CourseError(f"--groups is for Canvas, and {path} is Moodle's, which names its groups")
    return moodle_gradebook(sheet, header, column, identifier)
