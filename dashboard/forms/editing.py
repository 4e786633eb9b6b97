"""Round-trips a file through a text area, changing only what the user edited.

A browser rewrites line endings and NUL, and one changed byte of user data replaces a server. The
values of hidden parameters are replaced by placeholders, so they never reach the page.
"""

import json
import re
import zlib
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Self

from cryptography.fernet import InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac
from django.utils.text import normalize_newlines

from orchestrator.language.document import BOM
from orchestrator.language.problems import Problem, TemplateError
from orchestrator.language.redaction import with_placeholders
from orchestrator.language.values import MASK
from orchestrator.models.fields import cipher
from orchestrator.reports.diffs import edits

_AS_SHOWN = "-"
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
PLACEHOLDER = re.compile(rf"{re.escape(MASK)} hidden [0-9a-f]{{8}}")
_QUOTED_PLACEHOLDER = re.compile(rf'"({PLACEHOLDER.pattern})"(\n*)')


@dataclass(frozen=True)
class Original:
    """A file as it was before it went into a text area."""

    text: str
    shown: str
    secrets: dict[str, str] = field(default_factory=dict)
    """The hidden values as written in the file, by placeholder."""

    @classmethod
    def of(cls, text: str, hidden: Collection[str], project_id: str, *, is_stored: bool) -> Self:
        """Prepare a file for the editor.

        An unparsable file that may hold a secret is withheld if it is stored, but shown if it was
        just uploaded, so that it can be fixed.
        """
        secrets = {}

        def placeholder(value: str) -> str:
            digest = salted_hmac(f"hearth.placeholder.{project_id}", value, algorithm="sha256")
            secrets[name := f"{MASK} hidden {digest.hexdigest()[:8]}"] = value
            return f'"{name}"'

        limits, plain = settings.HEARTH_LIMITS, as_shown(text)
        shown = with_placeholders(plain, hidden, placeholder, limits, or_whole=is_stored)
        return cls(text, shown, secrets)

    def seal(self, project_id: str) -> str:
        """Encrypt this for a hidden form field.

        A short marker will do if the text area has it all.
        """
        if self.shown == self.text:
            return _AS_SHOWN
        packed = zlib.compress(json.dumps([project_id, asdict(self)]).encode())
        return cipher().encrypt(packed).decode()

    @classmethod
    def unseal(cls, sealed: str, project_id: str) -> Self | None:
        if sealed == _AS_SHOWN:
            return cls("", "")
        with suppress(InvalidToken, zlib.error, ValueError):
            owner, fields = json.loads(zlib.decompress(cipher().decrypt(sealed)))
            return cls(**fields) if owner == project_id else None
        return None


def as_shown(text: str) -> str:
    """The text as a browser's text area alters it."""
    return normalize_newlines(text).removeprefix(BOM).replace("\0", "\N{REPLACEMENT CHARACTER}")


def with_original_bytes(typed: str, original: str) -> str:
    """Restore the original bytes of unedited lines. New lines get the file's usual line ending."""
    if (typed := as_shown(typed)) == as_shown(original):
        return original
    old, new = _LINE.findall(original.removeprefix(BOM)), _LINE.findall(typed)
    endings = Counter(line[len(line.rstrip("\r\n")) :] for line in old)
    usual = max(("\n", "\r\n", "\r"), key=endings.__getitem__)
    lines, done = [BOM] if original.startswith(BOM) else [], 0
    for old_start, old_end, new_start, new_end in edits(_LINE.findall(as_shown(original)), new):
        lines += old[done:old_start]
        lines += (line.replace("\n", usual) for line in new[new_start:new_end])
        done = old_end
    return "".join(lines + old[done:])


def with_secrets(typed: str, secrets: Mapping[str, str]) -> str:
    def value(found: re.Match[str]) -> str:
        if (written := secrets.get(found[1])) is None:
            return found[0]
        # Drop the blank lines that padded a multi-line value's placeholder to keep line numbers.
        return written + found[2][written.count("\n") :]

    return _QUOTED_PLACEHOLDER.sub(value, typed)


def check_no_placeholder(path: str, text: str) -> None:
    if found := PLACEHOLDER.search(text):
        what = "This stands for a hidden value, but it has been altered or is from elsewhere."
        advice = "Leave it as it was, in its double quotes, or type the value in its place."
        line = as_shown(text[: found.start()]).count("\n") + 1
        raise TemplateError(Problem("bad-value", what, advice, path, line))
