"""A copy of the course without git, for tests that edit exercises or record progress."""

import shutil
import unittest
from pathlib import Path

from support import BUILD, ROOT, SANITIZED, Case, run

not_sanitized = unittest.skipIf(SANITIZED, "it builds a copy of its own, without the sanitizers")


def fresh_copy(name):
    """Its build folder is kept from run to run. Every starter is as it was handed out."""
    copy = BUILD / "tests" / name
    for old in copy.iterdir() if copy.exists() else []:
        if old.name != "build":
            shutil.rmtree(old) if old.is_dir() else old.unlink()
    left_out = shutil.ignore_patterns(".*", "build", "build-*", "__pycache__", "*.saved-*.cu")
    shutil.copytree(ROOT, copy, ignore=left_out, dirs_exist_ok=True)
    for pristine in copy.glob("exercises/*/*/pristine.txt"):
        shutil.copy(pristine, pristine.with_name(f"{pristine.parent.name}.cu"))
    lend_toolchain(copy)
    return copy


def lend_toolchain(tree, *, to_any_user=False):
    """Another user may not be able to follow a link into this one's home."""
    (tree / ".toolchain").mkdir(exist_ok=True)
    for name in ("cuda", "meson", "ninja"):
        for tool in (mark.parent for mark in ROOT.glob(f".toolchain/{name}-*/complete")):
            if to_any_user:
                shutil.copytree(tool, tree / ".toolchain" / tool.name, symlinks=True)
            else:
                (tree / ".toolchain" / tool.name).symlink_to(tool)


class CopyCase(Case):
    tree: Path

    def course(self, *words, **options):
        options.setdefault("input", "")
        return run(self.tree / "course", *words, "--device", "sim", cwd=self.tree, **options)
