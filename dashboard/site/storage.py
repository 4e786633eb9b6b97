"""Where Hearth keeps its state, and where its own files are."""

import fcntl
import os
import secrets
from collections.abc import Callable
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path

from .environment import read_environment

_PACKAGE = Path(__file__).resolve().parent.parent

# A wheel carries static/, templates/ and examples/ inside the package; a checkout, beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

MAIN_DATABASE = "hearth.sqlite3"
KEY_FILE = "secret_key"
NEW_KEY_FILE = "secret_key.new"
"""It is there while the key is rotated. The database may then be under either key."""
ROTATION_CUT_SHORT = "A rotation of the key was cut short. Run `hearth rotate-key` again."
RESTORING = "restoring"
"""A file that is there while a restore swaps the others."""


def data_directory() -> Path:
    path = Path(read_environment().data_dir or user_data_path("hearth")).expanduser()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path.resolve()


def unusable(error: OSError) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f"Cannot write to {error.filename or 'the data directory'}: {error.strerror}."
        " Set HEARTH_DATA_DIR to a folder of yours."
    )


def hold(directory: Path) -> int:
    """Keep restores and rotations out until the descriptor is closed, or this process ends."""
    fcntl.flock(descriptor := os.open(directory, os.O_RDONLY), fcntl.LOCK_SH)
    if (directory / RESTORING).exists():
        os.close(descriptor)
        raise ImproperlyConfigured(
            f"A restore into {directory} was cut short. Run `hearth restore --replace` again."
        )
    return descriptor


def secret_key(directory: Path, has_data: Callable[[], bool]) -> str:
    """Made on first use, and never later: stored secrets cannot be read with another."""
    path = directory / KEY_FILE
    with FileLock(f"{path}.lock"):
        if key := read_key(path):
            return key
        if has_data():
            raise ImproperlyConfigured(
                f"The secret key is missing from {path}, and the database is encrypted with it."
                " Put that file back, such as from a backup, or set HEARTH_SECRET_KEY to the key."
            )
        write_key(path, key := new_key())
        return key


def new_key() -> str:
    return secrets.token_urlsafe(50)


def read_key(path: Path) -> str:
    return path.read_text().strip() if path.exists() else ""


def write_key(path: Path, key: str) -> None:
    """The file is whole or absent, even after a power cut."""
    (unfinished := path.with_name(f".{path.name}.part")).touch(mode=0o600)
    with unfinished.open("w") as file:
        print(key, file=file, flush=True)
        os.fsync(file.fileno())
    move(unfinished, path)


def move(path: Path, to: Path) -> None:
    path.replace(to)
    folder = os.open(to.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
