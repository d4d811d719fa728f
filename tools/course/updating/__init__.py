"""./course update: brings in a newer course from the git upstream, and keeps the student's work.

`git merge` refuses edited files, and leaves markers where it fails. So each file that the course
has changed is settled here, before anything is touched. Then the files are renamed into place, and
the branch moves last, so that an update that was killed is finished by running it again.

These very modules may be replaced meanwhile, so nothing here is imported late.
"""

import shutil
import signal
from pathlib import Path

from ..processes import ENDING_SIGNALS
from ..project import RIGHT, CourseError, locked
from ..scratch import folder_in
from .files import Changes, first_non_folder, on_disk
from .git import Clone
from .merging import Outcome, settle
from .news import Change, news

DRAFTS = ".course-update-"


class Update:
    def __init__(self, clone: Clone, base: str, head: str, newest: str, folder: Path) -> None:
        self.clone, self.folder = clone, folder
        self.base, self.head, self.newest = base, head, newest
        listings = [clone.listing(commit) for commit in (base, newest, head, None)]
        old, new = listings[:2]
        self.paths = sorted(path for path in old | new if old.get(path) != new.get(path))
        self.old, self.new, self.committed, self.staged = (
            clone.versions(listing, self.paths) for listing in listings
        )
        self.working = {path: on_disk(clone.root, path) for path in self.paths}
        self.entries = {path: new.get(path) for path in self.paths}  # For the commit and the index.
        self.changes = Changes(clone.root, folder)

    def require_no_linked_folder(self, path: str) -> None:
        """Files beyond a student's link are not the clone's to change."""
        link = first_non_folder(self.clone.root, path)
        if link and link.is_symlink() and str(link.relative_to(self.clone.root)) not in self.paths:
            raise CourseError(f"{link} is a link; put the folder itself there, and update again")

    def plan(self, path: str) -> Change:
        self.require_no_linked_folder(path)
        old, new, mine = self.old.get(path), self.new.get(path), self.working[path]
        _, to_commit = settle(path, old, self.committed.get(path), new, self.folder)
        if to_commit and to_commit != new:
            self.entries[path] = self.clone.store(to_commit)
        outcome, result = settle(path, old, mine, new, self.folder)
        copy = staged_copy = ""
        if mine and outcome in (Outcome.MERGED, Outcome.REPLACED):
            copy = self.changes.keep_copy(path, mine)
        staged = self.staged.get(path)
        if staged and staged not in (mine, self.committed.get(path), to_commit, new):
            staged_copy = self.changes.keep_copy(path, staged)
        if result != mine:
            self.changes.put(path, result)
        return Change(path, old is None, new is None, outcome, copy, staged_copy)

    def carry_out(self) -> None:
        clone, root = self.clone, self.clone.root
        lines = news([self.plan(path) for path in self.paths])
        commit = self.newest
        if self.head != self.base:
            commit = clone.merge_commit(self.head, commit, self.entries, self.folder / "index")
        for path, version in self.working.items():
            if on_disk(root, path) != version:
                raise CourseError(f"{path} was saved during the update; update again")

        signal.pthread_sigmask(signal.SIG_BLOCK, ENDING_SIGNALS)  # Ctrl-C waits a moment.
        try:
            for obstacle, place in self.changes.apply().items():
                was, now = obstacle.relative_to(root), place.relative_to(root)
                lines.append(f"{was}: Yours was in the way of the course's, and is kept as {now}.")
            print("".join(f"{line}\n" for line in lines), end="", flush=True)
            clone.set_in_index(self.entries)
            clone.ask("update-ref", "-m", "course update", "HEAD", commit, self.head)
            clone.attempt("update-index", "-q", "--refresh")
            print(
                f"The course is updated to {self.newest[:7]}. Your progress stands; "
                "./course check --all tries your work against the new checks."
            )
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, ENDING_SIGNALS)


def run_update(root: Path) -> int:
    clone = Clone(root)
    clone.require_ready()
    newest = clone.fetch_upstream()
    with locked("build"):  # No build may see half of an update, and no two may run at once.
        for left in root.glob(f"{DRAFTS}*/"):
            shutil.rmtree(left, ignore_errors=True)
        head = clone.ask("rev-parse", "HEAD")
        base = clone.answer("merge-base", head, newest)
        if base == newest:
            print("The course is up to date.")
            return RIGHT
        if not base:
            raise CourseError(
                "this branch and its upstream have no commit in common; clone the course again, "
                "and copy your .cu files and .progress.json into it"
            )
        with folder_in(root, DRAFTS) as folder:
            Update(clone, base, head, newest, folder).carry_out()
    return RIGHT
