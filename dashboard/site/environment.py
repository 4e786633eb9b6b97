"""The shapes that several settings share."""

import os

from django.core.exceptions import ImproperlyConfigured


def words(variable: str, default: str = "") -> list[str]:
    return os.environ.get(variable, default).replace(",", " ").split()


def secret(variable: str, *, shortest: int, hex_bytes: int) -> str:
    """Empty if it is not set."""
    if 0 < len(given := os.environ.get(variable, "").strip()) < shortest:
        raise ImproperlyConfigured(
            f"{variable} needs {shortest} characters or more."
            f" Make one with: openssl rand -hex {hex_bytes}"
        )
    return given


def host_in_url(host: str) -> str:
    """An IPv6 address has brackets there, and in the Host header."""
    return f"[{host}]" if ":" in host else host
