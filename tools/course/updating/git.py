"""What an update asks of git: the upstream, versions of files, and one commit."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from ..project import CourseError

PLAIN, PROGRAM, LINK = "100644", "100755", "120000"  # git's modes.
UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


@dataclass(frozen=True)
class Version:
    mode: str
    data: bytes  # For a link, where it leads.


class Clone:
    def __init__(self, root: Path) -> None:
        self.root = root

    def attempt(
        self, *words: str, data: bytes = b"", **variables: str
    ) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run(
            ["git", "-C", str(self.root), *words],
            input=data,
            env=os.environ | variables,
            capture_output=True,
            check=False,
        )

    def output(self, *words: str, data: bytes = b"", **variables: str) -> bytes:
        result = self.attempt(*words, data=data, **variables)
        if result.returncode != 0:
            cause = " ".join(result.stderr.decode(errors="replace").split())
            raise CourseError(f"git {words[0]} failed ({cause}); mend that, and update again")
        return result.stdout

    def ask(self, *words: str, data: bytes = b"", **variables: str) -> str:
        return os.fsdecode(self.output(*words, data=data, **variables)).strip()

    def answer(self, *words: str) -> str:
        """Empty if git has none."""
        result = self.attempt(*words)
        return "" if result.returncode else os.fsdecode(result.stdout).strip()

    def require_ready(self) -> None:
        if not (self.root / ".git").exists():
            raise CourseError(
                f"{self.root} is not a clone, so it has nowhere to update from; get the newer "
                "copy where you got this one, and copy your .cu files and .progress.json into it"
            )
        if not shutil.which("git"):
            raise CourseError("there is no git; install it (Ubuntu: sudo apt install git)")
        own = Path(self.ask("rev-parse", "--absolute-git-dir"))
        for mark, job in UNFINISHED.items():
            if (own / mark).exists():
                raise CourseError(f"a git {job} is half done; finish it, or run git {job} --abort")
        if self.ask("ls-files", "--unmerged"):
            raise CourseError("some files have conflicts; mend those that git status names")
        if (own / "index.lock").exists():
            raise CourseError(f"git is at work here; if it is not, remove {own / 'index.lock'}")

    def fetch_upstream(self) -> str:
        """Returns its newest commit."""
        branch = self.answer("symbolic-ref", "--quiet", "--short", "HEAD")
        if not branch:
            raise CourseError(
                "you are on no branch (a detached HEAD); run git switch main, or if you have "
                "made commits here, git switch -c mine && git branch -u origin/main"
            )
        remote = self.answer("config", f"branch.{branch}.remote")
        if not remote:
            raise CourseError(
                f"the branch {branch} has no upstream; name the course's, as in "
                "git branch --set-upstream-to origin/main"
            )
        self.ask("fetch", "--quiet", "--", remote)
        return self.ask("rev-parse", "--verify", "@{upstream}")

    def listing(self, commit: str | None) -> dict[str, tuple[str, str]]:
        """Each file's mode and object, in a commit or else in the index."""
        words = ["ls-tree", "-rz", commit] if commit else ["ls-files", "--stage", "-z"]
        found = {}
        for row in os.fsdecode(self.output(*words)).split("\0")[:-1]:
            facts, _, path = row.partition("\t")
            mode, *rest = facts.split()
            if mode in (PLAIN, PROGRAM, LINK):
                found[path] = (mode, rest[1 if commit else 0])
        return found

    def versions(self, listing: dict[str, tuple[str, str]], paths: list[str]) -> dict[str, Version]:
        paths = [path for path in paths if path in listing]
        names = "".join(f"{listing[path][1]}\n" for path in paths)
        stream = self.output("cat-file", "--batch", data=names.encode())
        found, at = {}, 0
        for path in paths:  # Each is a line that ends with its size, then its bytes and a newline.
            start = stream.index(b"\n", at) + 1
            at = start + int(stream[at:start].split()[-1]) + 1
            found[path] = Version(listing[path][0], stream[start : at - 1])
        return found

    def set_in_index(self, entries: dict[str, tuple[str, str] | None], **variables: str) -> None:
        """None takes a file out."""
        gone = "".join(f"{path}\0" for path, entry in entries.items() if not entry)
        rows = "".join(f"{' '.join(entry)}\t{path}\0" for path, entry in entries.items() if entry)
        for option, text in ((["--force-remove", "--stdin"], gone), (["--index-info"], rows)):
            self.ask("update-index", "-z", *option, data=os.fsencode(text), **variables)

    def store(self, version: Version) -> tuple[str, str]:
        return version.mode, self.ask("hash-object", "-w", "--stdin", data=version.data)

    def merge_commit(
        self, head: str, newest: str, entries: dict[str, tuple[str, str] | None], index: Path
    ) -> str:
        """A commit of `head` with those entries. It is on no branch yet."""
        self.ask("read-tree", head, GIT_INDEX_FILE=str(index))
        self.set_in_index(entries, GIT_INDEX_FILE=str(index))
        tree = self.ask("write-tree", GIT_INDEX_FILE=str(index))
        someone: dict[str, str] = {}
        for role in ("AUTHOR", "COMMITTER"):
            if not self.answer("var", f"GIT_{role}_IDENT"):
                someone |= {f"GIT_{role}_NAME": "course update", f"GIT_{role}_EMAIL": "none"}
        words = ["commit-tree", tree, "-p", head, "-p", newest, "-m", "Update the course"]
        return self.ask(*words, data=b"", **someone)
