"""A stack's revisions: how each ended, and how two of them differ."""

import json
from dataclasses import dataclass, replace
from typing import Any

from django.conf import settings
from django.db.models import Q

from orchestrator.datatypes.status import Kind
from orchestrator.language.bundle import Bundle, Source
from orchestrator.language.file_names import common_folder, shortened
from orchestrator.language.problems import Problems, TemplateError
from orchestrator.language.redaction import Redactor, shown
from orchestrator.language.values import (
    MASK,
    SHORTEST_IN_A_WORD,
    is_known,
    is_secret,
    leaves,
    reveal,
    scrub,
    secret,
)
from orchestrator.models import ChangeSet, Command, Revision, Stack
from orchestrator.reports.diffs import Diff, diff

LINES_SHOWN = 3000
"""The limit for all files together."""


def commands_by_revision(stack: Stack, oldest: Revision) -> dict[int, Command]:
    """The command that submitted each revision from `oldest` on, unless retention deleted it."""
    bringing = Q(kind=Kind.CREATE) | Q(kind=Kind.UPDATE, accepted_at__gte=oldest.created_at)
    return {it.revision: it for it in stack.commands.filter(bringing).defer("payload")}


@dataclass(frozen=True)
class ValueChange:
    name: str
    old: str | None
    new: str | None


@dataclass(frozen=True)
class FileChange:
    path: str
    verb: str
    diff: Diff


class Comparison:
    """The differences between two revisions.

    Values that the latest revision hides are masked in both, since they may still be in use.
    """

    def __init__(self, old: Revision, new: Revision, latest: Revision) -> None:
        self.old, self.new = old, new
        sources = [it.source for it in (old, new, latest)]
        self._files = [it.fetched | it.files for it in sources]
        texts = (text for files in self._files for text in files.values())
        still_hidden = (name for source in sources for name in source.hidden)
        self._redactor = Redactor(texts, settings.HEARTH_LIMITS, still_hidden)
        self._values = [_parameters(source) for source in sources]
        hidden = [it[name] for it in self._values for name in it if self._is_hidden(name)]
        # A short secret is masked only where it is defined: masking every "1" would give it away.
        words = (it for it in leaves(reveal(hidden)) if isinstance(it, str))
        self._secrets = [secret(it) for it in words if len(it) >= SHORTEST_IN_A_WORD]
        self.parameters = self._compare_parameters()
        self.settings = [
            ValueChange(name, before, after)
            for (name, before), after in zip(_terms(old).items(), _terms(new).values(), strict=True)
            if before != after
        ]
        self.files = self._compare_files()

    def _is_hidden(self, name: str) -> bool:
        return name in self._redactor.hidden or is_secret([it.get(name) for it in self._values])

    def _compare_parameters(self) -> list[ValueChange]:
        def text(name: str, values: dict[str, Any]) -> str | None:
            if name not in values:
                return None
            if self._is_hidden(name):
                return MASK
            return scrub(_text(values[name]), self._secrets)

        old, new, _ = self._values
        return [
            ValueChange(name, text(name, old), text(name, new))
            for name in old | new
            if name not in old or name not in new or reveal(old[name]) != reveal(new[name])
        ]

    def _compare_files(self) -> list[FileChange]:
        (old, new, _), changes, room = self._files, [], LINES_SHOWN
        before, after = self.old.source.template, self.new.source.template
        if before not in new and after not in old:  # the main template was renamed
            old = {after if path == before else path: text for path, text in old.items()}
        folder = common_folder(new)
        for path in new | old:
            if old.get(path) != new.get(path):
                texts = (self._safe(it[path]) if path in it else "" for it in (old, new))
                lines = diff(next(texts), next(texts), shown, room)
                verb = "add" if path not in old else "change" if path in new else "delete"
                changes.append(FileChange(shortened(path, folder), verb, lines))
                room -= len(lines.lines)
        return changes

    def _safe(self, text: str) -> str:
        return scrub(self._redactor.redact(text), self._secrets)


def files_changed_by(change_set: ChangeSet) -> list[FileChange]:
    """Compare the files of an open create or update with those in effect, which a create lacks."""
    planned, stack = Revision(), change_set.root
    planned.source = change_set.source
    if stack:
        return Comparison(stack.effective_revision(), planned, stack.latest_revision()).files
    nothing = Revision()
    nothing.source = Source(planned.source.template, {planned.source.template: ""}, [], {})
    return [replace(it, verb="add") for it in Comparison(nothing, planned, planned).files]


def _parameters(source: Source) -> dict[str, Any]:
    """Each parameter's effective value, whether from the form, an environment or a default."""
    try:
        values = Bundle(source, settings.HEARTH_LIMITS).parameters(Problems())
    except TemplateError:  # a limit has been lowered since
        return {name: secret(value) for name, value in source.parameters.items()}
    return {name: value for name, value in values.items() if is_known(value)}


def _terms(revision: Revision) -> dict[str, str]:
    source = revision.source
    return {
        "Main template": source.template,
        "Environments": ", ".join(source.environments) or "none",
        "Timeout in minutes": str(revision.timeout_minutes),
        "Roll back if it fails": "yes" if revision.rollback else "no",
    }


def _text(value: Any) -> str:
    return value if isinstance(value, str) and value else json.dumps(value, ensure_ascii=False)
