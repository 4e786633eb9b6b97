"""Where Hearth keeps its state, and where its own files are."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent.parent

# A wheel carries static/, templates/ and examples/ inside the package; a checkout, beside it.
BUNDLED = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent


def data_directory() -> Path:
    path = Path(os.environ.get("HEARTH_DATA_DIR") or user_data_path("hearth")).expanduser()
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path.resolve()


def secret_key(directory: Path) -> str:
    """Made on first use. Stored secrets cannot be read without it."""
    path = directory / "secret_key"
    with FileLock(f"{path}.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            with path.open("w") as file:
                print(secrets.token_urlsafe(50), file=file, flush=True)
                os.fsync(file.fileno())
        return path.read_text().strip()
