"""Parses a user's clouds.yaml. No error message quotes it, since it holds secrets."""

from typing import Any

from orchestrator.cloud.entries import BadEntry
from orchestrator.language.document import Document, decode
from orchestrator.language.limits import Limits
from orchestrator.language.problems import TemplateError


def parse(name: str, content: bytes) -> dict[str, Any]:
    try:
        written = Document(name, decode(name, content), Limits()).data
    except TemplateError as error:
        problem = error.problems[0]
        if problem.code in ("bad-encoding", "too-big"):
            raise BadEntry(f"{name}: {problem.what} {problem.advice}") from None
        raise BadEntry(f"Line {problem.line or 1} of {name} is not valid YAML.") from None
    return _without_nulls(written) if isinstance(written, dict) else {}


def _without_nulls(section: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_nulls(it) if isinstance(it, dict) else it
        for key, it in section.items()
        if it is not None
    }
