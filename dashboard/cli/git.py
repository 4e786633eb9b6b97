"""Asks git which commit a template's files come from."""

import subprocess
from collections.abc import Iterable
from pathlib import Path

from orchestrator.datatypes.change_sets import LONGEST_COMMIT_MESSAGE, Commit

_SECONDS = 10


def commit_of(template: str, files: Iterable[str]) -> Commit | None:
    """None if there is no git, no repository or no commit."""
    folder = Path(template).resolve().parent
    if not (head := _git(folder, "log", "-1", "--no-show-signature", "--format=%H %s")):
        return None
    commit_id, _, subject = head.partition(" ")
    paths = [str(Path(it).resolve()) for it in files if "://" not in it]
    # It fails for a file outside the repository, which is not in the commit either.
    changed = _git(folder, "status", "--porcelain", "--ignored", "-unormal", "--", *paths)
    return Commit(commit_id, subject[:LONGEST_COMMIT_MESSAGE], is_dirty=changed != "")


def _git(folder: Path, *arguments: str) -> str | None:
    command = ["git", "--literal-pathspecs", "--no-optional-locks", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, capture_output=True, timeout=_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return done.stdout.decode(errors="replace").strip()
