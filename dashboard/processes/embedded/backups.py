"""Backs up and restores the SQLite databases and the secret key, as one zip file.

It does not load Django's settings, because that would create a key in an empty data directory.
"""

import fcntl
import os
import pkgutil
import shutil
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from dashboard.site.environment import read_environment
from dashboard.site.storage import (
    KEY_FILE,
    MAIN_DATABASE,
    NEW_KEY_FILE,
    RESTORING,
    ROTATION_INTERRUPTED,
    lock_shared,
)

MAIN, SANDBOX = DATABASES = (MAIN_DATABASE, "sandbox.sqlite3")
LABEL = b"Hearth backup, format 1"
WAIT_SECONDS = 30

_MIGRATIONS = {
    MAIN: {"orchestrator": "orchestrator.migrations", "dashboard": "dashboard.migrations"},
    SANDBOX: {"sandbox": "orchestrator.sandbox.migrations"},
}
# What zipfile raises depends on which byte is wrong.
_CORRUPTION = (
    BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    sqlite3.DatabaseError,
)


class Refused(Exception):
    """Nothing was changed. The message says why, and what to do."""


def back_up(directory: Path, file: Path) -> None:
    with _closing(lock_shared(directory)):
        _pack(directory, file)


def restore(file: Path, directory: Path, *, replace: bool) -> Path | None:
    """Returns the folder to which the former data was moved, if there was any."""
    with _closing(os.open(directory, os.O_RDONLY)) as descriptor:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refused(f"Hearth is using {directory}. Stop it first.") from None
        names = [
            KEY_FILE,
            NEW_KEY_FILE,
            *(it + end for it in DATABASES for end in ("", "-wal", "-shm")),
        ]
        former = [path for name in names if (path := directory / name).exists()]
        if former and not replace:
            raise Refused(f"{directory} holds data already. Add --replace to set that aside.")
        with TemporaryDirectory(prefix=".restore-", dir=directory) as staging:
            _fsync(unpacked := _unpack(file, Path(staging)))
            return _swap(directory, former, unpacked)


def _pack(directory: Path, file: Path) -> None:
    if not all((directory / name).exists() for name in DATABASES):
        raise Refused(f"{directory} holds no data of Hearth's. Check HEARTH_DATA_DIR.")
    if (directory / NEW_KEY_FILE).exists():
        raise Refused(ROTATION_INTERRUPTED)
    if file.exists():
        raise Refused(f"{file} exists. Name a new file.")
    with TemporaryDirectory(prefix=".hearth-backup-", dir=file.parent) as temporary:
        staging = Path(temporary)
        _copy_at_one_instant(directory, staging)
        (packed := staging / "backup.zip").touch(mode=0o600)
        with ZipFile(packed, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
            archive.comment = LABEL
            for name in DATABASES:
                _check(staging / name)
                (staging / name).chmod(0o600)  # the mode that unzip will give it
                archive.write(staging / name, name)
            if (directory / KEY_FILE).exists():
                archive.write(directory / KEY_FILE, KEY_FILE)
        _fsync([packed])
        packed.rename(file)
    _fsync([file.parent])


def _copy_at_one_instant(directory: Path, staging: Path) -> None:
    """Copies both databases as they were at the same instant.

    Otherwise a restored stack could lack its servers in the sandbox, or the reverse. The sandbox's
    writers are blocked only while the two read transactions begin, not during the copy.
    """
    with ExitStack() as stack:
        sources = {name: stack.enter_context(_open(directory / name)) for name in DATABASES}
        with _open(directory / SANDBOX) as write_lock:
            write_lock.execute("BEGIN IMMEDIATE")
            for source in sources.values():
                source.execute("BEGIN")
                source.execute("SELECT count(*) FROM sqlite_master").fetchall()
        for name, source in sources.items():
            with _open(staging / name) as copy:
                source.backup(copy)


def _unpack(file: Path, staging: Path) -> list[Path]:
    try:
        with ZipFile(file) as archive:
            names = set(archive.namelist())
            if archive.comment != LABEL or names - {KEY_FILE} != set(DATABASES):
                raise BadZipFile
            if KEY_FILE not in names and not read_environment().secret_key:
                raise Refused(f"{file} holds no secret key. Set HEARTH_SECRET_KEY as it was.")
            for name in names:
                (staging / name).touch(mode=0o600)
                with archive.open(name) as packed, (staging / name).open("wb") as plain:
                    shutil.copyfileobj(packed, plain)
        for name in DATABASES:
            _check(staging / name)
    except _CORRUPTION:
        raise Refused(f"{file} is damaged, or is not from `hearth backup`. Try another.") from None
    return [staging / name for name in sorted(names)]


def _check(path: Path) -> None:
    with _open(path) as database:
        if database.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
            raise sqlite3.DatabaseError(f"{path.name} is damaged")
        applied = database.execute("SELECT app, name FROM django_migrations").fetchall()
    for app, package in _MIGRATIONS[path.name].items():
        known = {it.name for it in pkgutil.iter_modules(import_module(package).__path__)}
        if any(of == app and name not in known for of, name in applied):
            raise Refused("That data is from a newer Hearth. Upgrade this one first.")


def _swap(directory: Path, former: list[Path], unpacked: list[Path]) -> Path | None:
    """Replaces the files. A marker keeps Hearth from starting on a mix of old and new ones."""
    aside = None
    if former:
        aside = Path(mkdtemp(prefix=f"replaced-{datetime.now(UTC):%Y-%m-%d}-", dir=directory))
    (directory / RESTORING).touch()
    _fsync([directory])
    if aside:
        for path in former:
            path.rename(aside / path.name)
        _fsync([aside])
    for path in unpacked:
        path.rename(directory / path.name)
    _fsync([directory])
    (directory / RESTORING).unlink()
    return aside


def _open(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None))


def _fsync(paths: Iterable[Path]) -> None:
    for path in paths:
        with _closing(os.open(path, os.O_RDONLY)) as descriptor:
            os.fsync(descriptor)


@contextmanager
def _closing(descriptor: int) -> Iterator[int]:
    try:
        yield descriptor
    finally:
        os.close(descriptor)
