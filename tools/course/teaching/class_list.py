"""The people in a gradebook, and which of them a submission belongs to.

A number alone settles nothing. Moodle numbers its groups and its participants separately, and an
anonymous id may happen to be someone's real one. So the name must agree too.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

System = Literal["Canvas", "Moodle"]
Origin = Literal[System, "anonymous", ""]  # Empty for a folder that the instructor named.

# What Moodle leaves out of a folder's name. It first writes "&" as "&amp;".
NOT_IN_FOLDERS = re.compile(r"&?(amp|lt|gt|quot);|[&<>\"`|':\\/*?]")


class Submission(NamedTuple):
    name: str
    id: str
    total: float | None  # None if the grading failed.
    origin: Origin = ""
    in_doubt: bool = False  # Its file's name can be read as several people's.

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


@dataclass(frozen=True)
class Person:
    name: str
    aliases: list[str]  # Login, address and the like.


def plain(cell: str) -> str:
    """For comparing: without the odd spaces and wide letters that some keyboards make."""
    return " ".join(unicodedata.normalize("NFKC", cell).split())


def letters(name: str) -> str:
    """What is left of a name in any download: no case, accent, space or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))


def as_folder(group: str) -> str:
    return plain(NOT_IN_FOLDERS.sub("", group).replace("_", " ")).casefold()


def same_letters(one: str, other: str) -> bool:
    """In any order, since the family name may come first or last."""
    return sorted(letters(one)) == sorted(letters(other))


@dataclass
class ClassList:
    system: System
    people: dict[str, Person]  # By id.
    # The group of each id. There are several if any of a worksheet's columns may be the groups'.
    groupings: list[dict[str, str]] = field(default_factory=list)
    hidden_name: str = "Participant"  # What Moodle calls everyone, when it marks blind.

    def label(self, id_: str) -> str:
        return f"{self.people[id_].name or self.hidden_name} ({id_})"

    def is_called(self, id_: str, name: str) -> bool:
        if id_ not in self.people:
            return False
        own = self.people[id_].name
        if self.system == "Canvas":  # Older ones keep only Latin letters.
            latin = own.encode("ascii", errors="ignore").decode()
            return same_letters(name, own) or same_letters(name, latin)
        # An older Moodle gives each member of a group a folder, with the group's name in front.
        endings = tuple(filter(None, map(letters, (own, self.hidden_name, "Participant"))))
        return same_letters(name, own) or letters(name).endswith(endings)

    def canvas_group(self, id_: str, name: str) -> list[str]:
        """Everyone in this member's group, if that is what it is called."""
        for groups in self.groupings:
            if groups.get(id_) and letters(groups[id_]) == letters(name):
                return [each for each, group in groups.items() if group == groups[id_]]
        return []

    def agrees(self, id_: str, name: str) -> bool:
        return self.is_called(id_, name) or bool(self.canvas_group(id_, name))

    def known_as(self, word: str) -> list[str]:
        wanted = plain(word).casefold()
        return [
            id_
            for id_, person in self.people.items()
            if wanted in (plain(alias).casefold() for alias in person.aliases)
        ]

    def is_own_folder(self, submission: Submission) -> bool:
        return not submission.origin and len(self.known_as(submission.name)) == 1

    def groups_for(self, submissions: list[Submission]) -> dict[str, str]:
        """The header is in any language, so the column is the one that names most submissions."""
        if len(self.groupings) < 2:
            return self.groupings[0] if self.groupings else {}
        names = {
            as_folder(each.name)
            for each in submissions
            if not self.is_called(each.id, each.name) and not self.is_own_folder(each)
        }
        found = [
            {id_: group for id_, group in groups.items() if as_folder(group) in names}
            for groups in self.groupings
        ]
        best = max(found, key=lambda each: len(set(each.values())))
        rivals = [each for each in found if len(set(each.values())) == len(set(best.values()))]
        is_clear = best and all(each == best for each in rivals)
        return self.groupings[found.index(best)] if is_clear else {}

    def owners(self, submission: Submission, groups: dict[str, str]) -> tuple[list[str], str]:
        """The ids that earn its mark, and the rest of a sentence if the instructor should look."""
        name, id_, _, origin, in_doubt = submission
        if in_doubt:
            return [], "gets no mark: its file's name fits several students; --groups may settle it"
        if origin == "Canvas" == self.system:
            return self.canvas_owners("" if name == f"student {id_}" else name, id_)
        folder = "" if self.is_own_folder(submission) else as_folder(name)
        members = [
            each for each in self.people if folder and as_folder(groups.get(each, "")) == folder
        ]
        if len({groups[each] for each in members}) > 1:
            return [], "gets no mark: several groups have a name like that"
        if members:
            return members, ""
        if origin == "Moodle" == self.system:
            return self.moodle_owners(name, id_)
        if origin:
            known = [each for each, person in self.people.items() if person.name == plain(name)]
            foreign = f"is from {origin}, whose numbers are not {self.system}'s"
            if len(known) != 1:
                return [], f"{foreign}, and so gets no mark there"
            return known, f"{foreign}; by name, it is {self.label(known[0])}"
        known = [id_] * (id_ in self.people) if id_ else self.known_as(name)
        if len(known) > 1:
            return [], f"gets no mark: it fits {', '.join(map(self.label, known))}"
        return known, "" if known else "is not in it, and so gets no mark there"

    def canvas_owners(self, name: str, id_: str) -> tuple[list[str], str]:
        if members := self.canvas_group(id_, name):
            absent = ", ".join(each for each in members if each not in self.people)
            present = [each for each in members if each in self.people]
            return present, absent and f"has members who are not in it: {absent}"
        if id_ not in self.people:
            return [], "is not in it, and so gets no mark there"
        if self.is_called(id_, name):
            return [id_], ""
        cure = (
            "--groups puts them in no group of that name"
            if self.groupings
            else "for the other members, give --groups the group set's CSV"
        )
        return [id_], f"looks like a group, and only {self.label(id_)} gets its mark; {cure}"

    def moodle_owners(self, name: str, id_: str) -> tuple[list[str], str]:
        if self.is_called(id_, name):
            return [id_], ""
        other = f", and that number is of {self.label(id_)}" if id_ in self.people else ""
        return [], (
            f"is not in it, and so gets no mark there: no one column has a group of that name"
            f"{other}. Export the worksheet again, or head its groups' column Group"
        )

    def place(self, submissions: list[Submission]) -> tuple[dict[str, list[Submission]], list[str]]:
        """The submissions of each id that has any, and remarks."""
        placed: dict[str, list[Submission]] = {}
        remarks = []
        named = [each for each in submissions if each.origin != "anonymous"]
        if hidden := len(submissions) - len(named):
            remarks.append(
                f"the download is anonymous, and no gradebook holds its ids, so {hidden} of "
                f"{len(submissions)} submissions match nobody and get no mark there; turn off "
                "anonymous grading in Canvas and download again, or type the marks into SpeedGrader"
            )
        groups = self.groups_for(named)
        for submission in named:
            ids, remark = self.owners(submission, groups)
            for id_ in ids:
                placed.setdefault(id_, []).append(submission)
            if len(ids) > 1:
                members = ", ".join(map(self.label, ids))
                remarks.append(f"{submission.label} is the group of {members}")
            if remark:
                remarks.append(f"{submission.label} {remark}")
        return placed, remarks
