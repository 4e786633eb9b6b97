"""The data directory, the secret key's file in it, and the files that ship with Hearth."""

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

# static/, templates/ and examples/ are inside the package in a wheel, and beside it in a checkout.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

MAIN_DATABASE = "hearth.sqlite3"
KEY_FILE = "secret_key"
NEW_KEY_FILE = "secret_key.new"
"""Exists during a key rotation, when the database may be encrypted with either key."""
ROTATION_INTERRUPTED = "A rotation of the key was cut short. Run `hearth rotate-key` again."
RESTORING = "restoring"
"""A marker file that exists while a restore is replacing the other files."""


def data_directory() -> Path:
    path = Path(read_environment().data_dir or user_data_path("hearth")).expanduser()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path.resolve()


def data_directory_error(error: OSError) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f"Cannot write to {error.filename or 'the data directory'}: {error.strerror}."
        " Set HEARTH_DATA_DIR to a folder of yours."
    )


def lock_shared(directory: Path) -> int:
    """Blocks restores and key rotations until the returned descriptor is closed."""
    fcntl.flock(descriptor := os.open(directory, os.O_RDONLY), fcntl.LOCK_SH)
    if (directory / RESTORING).exists():
        os.close(descriptor)
        raise ImproperlyConfigured(
            f"A restore into {directory} was cut short. Run `hearth restore --replace` again."
        )
    return descriptor


def secret_key(directory: Path, has_data: Callable[[], bool]) -> str:
    """Reads the key, or makes one if there is no data yet. A new key could not decrypt old data."""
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
    """Writes atomically: even after a power cut, the file is complete or absent."""
    (unfinished := path.with_name(f".{path.name}.part")).touch(mode=0o600)
    with unfinished.open("w") as file:
        print(key, file=file, flush=True)
        os.fsync(file.fileno())
    move(unfinished, path)


def move(path: Path, to: Path) -> None:
    """Renames a file, and waits until the rename is on disk."""
    path.replace(to)
    folder = os.open(to.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
