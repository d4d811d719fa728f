"""Fills in the gradebook that Canvas exported, or Moodle's grading worksheet."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from ..assignment import Assignment
from ..project import CourseError
from .sheets import NUMBER, Sheet, figure, read_sheet

PARTICIPANT = re.compile(r"\D+?(\d+)")  # "Participant 12", in any language.
CANVAS_ID = re.compile(r"(\d+)([.,]0+)?")
CANVAS_COLUMN = re.compile(r"(.*?) ?\(\d+\)")


def plain(cell: str) -> str:
    """For comparing: without the odd spaces and wide letters that some keyboards make."""
    return " ".join(unicodedata.normalize("NFKC", cell).split())


def number_in(cell: str) -> float:
    """0 if it is none."""
    text = plain(cell).replace(",", ".")
    return float(text) if re.fullmatch(r"\d+(\.\d+)?([eE]\+?\d\d?)?", text) else 0


def rows_by_id(sheet: Sheet, column: int, pattern: re.Pattern[str]) -> dict[str, list[str]]:
    found = [(pattern.fullmatch(plain(row[column])), row) for row in sheet.rows[1:]]
    return {number[1]: row for number, row in found if number}


@dataclass
class Gradebook:
    sheet: Sheet
    column: int
    people: dict[str, list[str]]  # The row for each id.
    out_of: float  # 0 if it does not say.

    def row_for(self, name: str, id_: str) -> list[str] | None:
        """A folder's name may be any one person's login, address, name or number."""
        if id_:
            return self.people.get(id_)
        rows = [
            row
            for row in self.people.values()
            if plain(name).casefold() in (plain(cell).casefold() for cell in row[: self.column])
        ]
        return rows[0] if len(rows) == 1 else None

    def fill(self, totals: list[tuple[str, str, float | None]], most: float) -> list[str]:
        """`totals` has a name, an id, and points unless grading failed. Returns remarks."""
        remarks = []
        scale = self.out_of / most if self.out_of and most else 1
        if not self.out_of:
            remarks.append(f"it gives no one maximum, so the marks are out of {figure(most)}")
        if scale != 1:
            remarks.append(f"marks out of {figure(most)} are scaled to its {figure(self.out_of)}")
        cells = [
            cell.strip()
            for row in self.sheet.rows
            for cell in row
            if NUMBER.fullmatch(cell.strip())
        ]
        commas = any("," in cell for cell in cells) or (
            self.sheet.separator == ";" and not any("." in cell for cell in cells)
        )
        unfilled = {id(row): number for number, row in self.people.items()}
        for name, id_, total in totals:
            row = self.row_for(name, id_)
            if row is None:
                remarks.append(
                    f"{name} {f'({id_}) ' * bool(id_)}is not in it, and so gets no mark there"
                )
            elif total is None:
                remarks.append(f"{name} is left as it was, since the grading failed")
            else:
                row[self.column] = figure(round(total * scale, 2)).replace(
                    ".", "," if commas else "."
                )
            unfilled.pop(id(row), None)
        if unfilled:
            remarks.append(
                f"these ids handed nothing in, and are left alone: {', '.join(unfilled.values())}"
            )
        return [f"gradebook: {remark}" for remark in remarks]


def named_column(header: list[str], name: str) -> int | None:
    """Canvas puts the assignment's number after its title."""
    for at, cell in enumerate(header):
        titled = CANVAS_COLUMN.fullmatch(cell)
        if plain(name).casefold() in (cell.casefold(), titled and titled[1].casefold()):
            return at
    return None


def canvas_gradebook(
    sheet: Sheet, header: list[str], column: str | None, assignment: Assignment
) -> Gradebook:
    id_at = [cell.upper() for cell in header].index("ID")
    people = rows_by_id(sheet, id_at, CANVAS_ID)
    others = list(takewhile(lambda row: not row[id_at].strip(), sheet.rows[1:]))  # Points Possible.
    choices = [at for at, cell in enumerate(header) if CANVAS_COLUMN.fullmatch(cell)]
    title = column or assignment.title
    at = named_column(header, title) if title else choices[0] if len(choices) == 1 else None
    if at is None and choices and not column:
        titles = "; ".join(header[each] for each in choices[:8])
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
    return Gradebook(sheet, at, people, max((number_in(row[at]) for row in others), default=0))


def moodle_gradebook(
    sheet: Sheet, header: list[str], column: str | None, people: dict[str, list[str]]
) -> Gradebook:
    # Whatever the language, the grade comes just before its maximum, which is the same for all.
    steady = [
        at
        for at in range(len(header))
        if len(values := {number_in(row[at]) for row in people.values()}) == 1 and min(values) > 0
    ]
    at = named_column(header, column or "Grade")
    if at is None and not column and steady and steady[-1] > 0:
        at = steady[-1] - 1
    if at is None:
        raise CourseError(f"which column is the grade? Give --column, one of: {'; '.join(header)}")
    most_at = named_column(header, "Maximum Grade")
    most_at = at + 1 if most_at is None else most_at
    first = next(iter(people.values()))
    return Gradebook(sheet, at, people, number_in(first[most_at]) if most_at in steady else 0)


def read_gradebook(path: Path, column: str | None, assignment: Assignment) -> Gradebook:
    sheet = read_sheet(path)
    while sheet.rows and sum(bool(cell.strip()) for cell in sheet.rows[0]) < 2:
        del sheet.rows[0]  # A title, which no import would take.
    width = max(map(len, sheet.rows), default=0)
    sheet.rows = [row + [""] * (width - len(row)) for row in sheet.rows]
    header = [plain(cell) for row in sheet.rows[:1] for cell in row]
    names = [cell.upper() for cell in header]
    if "ID" in names and rows_by_id(sheet, names.index("ID"), CANVAS_ID):
        return canvas_gradebook(sheet, header, column, assignment)
    identifier = named_column(header, "Identifier") or 0
    if people := rows_by_id(sheet, identifier, PARTICIPANT):
        return moodle_gradebook(sheet, header, column, people)
    raise CourseError(
        f"{path} has no student under Canvas's ID or Moodle's Identifier; give it as exported"
    )
