"""Where Hearth keeps its state, and where its own files are."""

import fcntl
import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent.parent

# A wheel carries static/, templates/ and examples/ inside the package; a checkout, beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

KEY_FILE = "secret_key"
RESTORING = "restoring"
"""A file that is there while a restore swaps the others."""


def data_directory() -> Path:
    path = Path(os.environ.get("HEARTH_DATA_DIR") or user_data_path("hearth")).expanduser()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path.resolve()


def unusable(error: OSError) -> ImproperlyConfigured:
    return ImproperlyConfigured(
        f"Cannot write to {error.filename or 'the data directory'}: {error.strerror}."
        " Set HEARTH_DATA_DIR to a folder of yours."
    )


def hold(directory: Path) -> int:
    """Keep restores out until the descriptor is closed, or this process ends in any way."""
    fcntl.flock(descriptor := os.open(directory, os.O_RDONLY), fcntl.LOCK_SH)
    if (directory / RESTORING).exists():
        os.close(descriptor)
        raise ImproperlyConfigured(
            f"A restore into {directory} was cut short. Run `hearth restore --replace` again."
        )
    return descriptor


def secret_key(directory: Path) -> str:
    """Made on first use. Stored secrets cannot be read without it."""
    path = directory / KEY_FILE
    with FileLock(f"{path}.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            with path.open("w") as file:
                print(secrets.token_urlsafe(50), file=file, flush=True)
                os.fsync(file.fileno())
        return path.read_text().strip()
