"""Merges dropped files into the form, guessing each one's path and role."""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.conf import settings

from orchestrator.language.document import Document
from orchestrator.language.problems import TemplateError
from orchestrator.language.values import leaves

from .editing import Original, as_shown

NAMES_LISTED = 8

# Files are recognised by pattern, so that one with a syntax error is placed too.
_TEMPLATE = re.compile(
    r"""(^ *|[{,]\s*)["']?(heat_template_version|(Heat|AWS)TemplateFormatVersion)["']? *:""", re.M
)
_SECTIONS = ("parameters", "parameter_defaults", "resource_registry")
_ENVIRONMENT = re.compile(rf"""(^|[{{,]\s*")({"|".join(_SECTIONS)})"? *:""", re.M)
_DOCUMENT = re.compile(r"(\.(ya?ml|json|template|hot|env)|(^|/)[^./]+)$", re.I)
_COMMENT = re.compile(r"(^|\s)#.*")
_BETWEEN_VALUES = re.compile(r"""[\n"'{}\[\],]|:\s""")
_USUAL_NAMES = ("main", "stack", "template", "root", "top")


@dataclass
class File:
    path: str
    text: str = ""
    role: str = "file"
    """One of "file", "template" and "environment"."""
    typed: str | None = None
    """The content of its text area, once it has been in one."""
    original: Original | None = None
    """The file as it was before it went into the text area."""
    sealed: str = ""
    """`original`, encrypted for the page."""


@dataclass(eq=False)
class _Guess:
    """Guesses about a file: whether it is a template or an environment, and which files
    it names.
    """

    file: File

    @cached_property
    def is_template(self) -> bool:
        file = self.file
        is_marked = is_document(file.path) and _TEMPLATE.search(self._text)
        return file.role == "template" or bool(is_marked)

    @cached_property
    def is_environment(self) -> bool:
        file = self.file
        is_marked = is_document(file.path) and _ENVIRONMENT.search(self._text)
        return file.role == "environment" or bool(is_marked and not self.is_template)

    @cached_property
    def values(self) -> set[str]:
        """The file's string values, any of which may be a path."""
        if not (self.is_template or self.is_environment):
            return set()
        if self._data:
            return {it for it in leaves(self._data) if isinstance(it, str)} - {""}
        return {it.strip() for it in _BETWEEN_VALUES.split(_COMMENT.sub("", self._text))} - {""}

    def named(self) -> set[str]:
        folder = posixpath.dirname(self.file.path)
        beside = {posixpath.normpath(posixpath.join(folder, it)) for it in self.values}
        return beside - {self.file.path}

    def keys(self, *sections: str) -> set[str]:
        found = (self._data.get(it) for it in sections)
        return {key for section in found if isinstance(section, dict) for key in section}

    @cached_property
    def _text(self) -> str:
        return as_shown(self.file.text)

    @cached_property
    def _data(self) -> dict[str, Any]:
        with suppress(TemplateError):  # the editor reports the error
            data = Document(self.file.path, self.file.text, settings.HEARTH_LIMITS).data
            return data if isinstance(data, dict) else {}
        return {}


def is_document(path: str) -> bool:
    """Whether its name would suit a template or an environment."""
    return bool(_DOCUMENT.search(path))


class Drop:
    """The result of a drop: `files`, main template first, and `notes` that explain each guess."""

    def __init__(self, present: list[File], dropped: Mapping[str, str | None]) -> None:
        """`dropped` maps each path to its text, or to None if it could not be read."""
        self._guesses = {it.path: _Guess(it) for it in present if it.path and it.text.strip()}
        self.notes: list[str] = []
        placed = self._placed(dropped)
        gone = self._superseded(present, dropped, placed)
        for path in gone:
            self._guesses.pop(path, None)
        new = []
        for original, path in sorted(placed.items(), key=lambda it: it[1]):
            if (text := dropped[original]) is not None:
                before = self._guesses.get(path)
                self._guesses[path] = _Guess(
                    File(path, text, before.file.role if before else "file")
                )
                new += [] if before else [self._guesses[path]]
        named = {path for it in self._guesses.values() for path in it.named()}
        loose = {path for original, path in placed.items() if "/" not in original}
        wanted = named | loose
        self.needed = {original for original, path in placed.items() if path in wanted}
        """The dropped paths for which being unreadable is an error."""
        for guess in new:
            if not (guess.is_template or guess.is_environment or guess.file.path in wanted):
                del self._guesses[guess.file.path]
        heirs = self._guesses.values() if present[0].path in gone else new
        no_main = File(present[0].path, role="template")
        main = self._choose_main([it for it in heirs if it.is_template], named) or _Guess(no_main)
        self._choose_environments(
            [it for it in new if it.is_environment and it.file.path not in named], main
        )
        left_out = {to for to in placed.values() if to not in self._guesses and to not in wanted}
        empty = left_out & {to for path, to in placed.items() if dropped[path] == ""}
        self._note(
            "Removed, since the folder does not hold them: {}.", sorted(gone - {*placed.values()})
        )
        self._note("Left out, since no template names them: {}.", sorted(left_out - empty))
        self._note("Left out, since they are empty: {}.", sorted(empty))
        others = (it.file for it in self._guesses.values() if it is not main)
        unfinished = (it for it in present[1:] if not (it.path and it.text.strip()))
        blank = [it for it in unfinished if it.path not in self._guesses and it.path not in gone]
        self.files = [main.file, *others, *blank]

    def _placed(self, dropped: Mapping[str, str | None]) -> dict[str, str]:
        """Map each dropped path to its path in the form.

        A dropped folder's own name is stripped, unless the form's files already use it.
        """
        known = {*self._guesses, *(path for it in self._guesses.values() for path in it.named())}
        tops = {path.partition("/")[0] for path in dropped}
        if len(tops) == 1 and all("/" in it for it in dropped) and known.isdisjoint(dropped):
            return {path: path.partition("/")[2] for path in dropped}
        loose = [
            _Guess(File(path, text or "")) for path, text in dropped.items() if "/" not in path
        ]
        known.update(path for it in loose for path in it.named())
        homes: dict[str, list[str]] = {}
        for path in known:
            if ":" not in path:
                homes.setdefault(posixpath.basename(path), []).append(path)
        # A single dropped file has no folder. If exactly one known path has its name, use that.
        placed = {path: it[0] if len(it := homes.get(path, [])) == 1 else path for path in dropped}
        return {path: path if to in dropped else to for path, to in placed.items()}

    @staticmethod
    def _superseded(
        present: list[File], dropped: Mapping[str, str | None], placed: Mapping[str, str]
    ) -> set[str]:
        """The form's files that a dropped folder lacks, or whose new version cannot be read."""
        folders = {
            path.partition("/")[0] + "/" for path, to in placed.items() if "/" in to and to == path
        }
        inside = {to: dropped[path] for path, to in placed.items() if path.endswith(f"/{to}")}
        # A folder with a template at its top holds the whole stack, unless that is only a child.
        tops = (_Guess(File(to, text or "")) for to, text in inside.items() if "/" not in to)
        names = {posixpath.basename(it.path) for it in present[1:]}
        is_whole = present[0].path in inside or any(
            it.is_template and it.file.path not in names for it in tops
        )
        readable = {to for path, to in placed.items() if dropped[path] is not None}
        return {
            file.path
            for file in present
            if file.path and file.path not in readable and (file.text or file is not present[0])
            if file.path in placed.values()
            or file.path.startswith(tuple(folders))
            or (is_whole and not file.path.startswith(("http://", "https://")))
        }

    def _choose_main(self, new: list[_Guess], named: Collection[str]) -> _Guess | None:
        def rank(guess: _Guess) -> tuple[int, bool, int]:
            stem = posixpath.splitext(posixpath.basename(guess.file.path))[0].lower()
            children = len(guess.named() & self._guesses.keys())
            return guess.file.path.count("/"), stem not in _USUAL_NAMES, -children

        main = next((it for it in self._guesses.values() if it.file.role == "template"), None)
        tops = sorted((it for it in new if it.file.path not in named), key=rank)
        if main and not (tops and self._is_successor(tops[0], main)):
            return main
        if not (tops := tops or sorted(new, key=rank)):
            self.notes.append("None of the files is a template: none has heat_template_version.")
            return None
        if main:
            main.file.role = "file"
        tops[0].file.role = "template"
        rivals = f" It could also be {_listed([it.file.path for it in tops[1:]])}."
        self.notes.append(f"{tops[0].file.path} is the main template.{rivals if tops[1:] else ''}")
        return tops[0]

    @staticmethod
    def _is_successor(new: _Guess, main: _Guess) -> bool:
        """Whether a new template should become the main one.

        One in a deeper folder is more likely a child that nothing refers to yet.
        """
        return new.file.path.count("/") <= main.file.path.count("/") or ":" in main.file.path

    def _choose_environments(self, new: list[_Guess], main: _Guess) -> None:
        """Choose which new environments to apply.

        Two that set the same key may be alternatives, so the user must pick.
        """
        declared = main.keys("parameters", "Parameters")
        foreign = [it for it in new if declared and it.keys("parameters") - declared]
        foreign = foreign if len(new) > 1 else []
        fitting = [it for it in new if it not in foreign]
        applied = [it for it in self._guesses.values() if it.file.role == "environment"]
        setters = Counter(key for it in (*applied, *fitting) for key in it.keys(*_SECTIONS))
        rivals = [it for it in fitting if any(setters[key] > 1 for key in it.keys(*_SECTIONS))]
        chosen = [it for it in fitting if it not in rivals]
        for guess in chosen:
            guess.file.role = "environment"
        for guesses, note in (
            (chosen, "Applied as environments: {}."),
            (rivals, "Not applied, since another sets the same values: {}. Mark those to apply."),
            (foreign, "Not applied, since the main template lacks their parameters: {}."),
        ):
            self._note(note, [it.file.path for it in guesses])

    def _note(self, sentence: str, paths: list[str]) -> None:
        self.notes += [sentence.format(_listed(paths))] if paths else []


def _listed(names: list[str]) -> str:
    more = len(names) - NAMES_LISTED
    return ", ".join(names[:NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
