"""The form for a stack's files. Uploads open in the editor, so an error loses nothing."""

import posixpath
import re
from dataclasses import asdict, replace
from functools import cached_property
from itertools import chain, repeat, zip_longest
from typing import Any, Self

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, QueryDict

from orchestrator.commands.preview import web
from orchestrator.engine.plan.validation import validate
from orchestrator.language.bundle import Bundle, Outside, Source, check_file_size
from orchestrator.language.document import decode
from orchestrator.language.hiding import keeping_hidden
from orchestrator.language.problems import Problem, Problems, Severity, TemplateError
from orchestrator.language.redaction import Redactor

from ..models import BLANK, PASTED_NAME, Draft
from .editing import (
    PLACEHOLDER,
    Original,
    as_shown,
    check_no_placeholder,
    with_original_bytes,
    with_secrets,
)
from .folders import Drop, File, is_document

_IN_AN_OUTPUT = re.compile(r"(^|>\.)outputs\.")


class FilesForm:
    """The files being edited, main template first. `before` is the source the form started from."""

    def __init__(self, project_id: str, before: Source) -> None:
        self.files: list[File] = []
        self.notes: list[str] = []
        """Messages that explain what was guessed about dropped files."""
        self._project_id, self._before, self._problems = project_id, before, Problems()

    @classmethod
    def of(cls, draft: Draft) -> Self:
        """The form as its user left it."""
        form = cls(draft.project_id, draft.source)
        if (typed := draft.typed_files) is None:
            form.files = _files_of(draft.source)
            return form
        for kept in typed["files"]:
            original = kept["original"] and Original(**kept["original"])
            form.files.append(File(**kept | {"original": original}))
        form.notes = typed["notes"]
        form._problems.add(*(Problem(**it) for it in typed["unreadable"]))
        return form

    @classmethod
    def posted(cls, request: HttpRequest, project_id: str, before: Source = BLANK) -> Self:
        data, form = request.POST, cls(project_id, before)
        form._read_text_areas(data)
        form.files = [file for file in form.files if file.path or file.text.strip()]
        form._promote()
        if paths := data.getlist("dropped_path"):
            form._drop(paths, request.FILES.getlist("dropped"))
        for role in ("template", "file", "environment"):
            uploads, may_replace = request.FILES.getlist(role), form.files[1:]
            if uploads and may_replace and role != "template" and form._lacks_a_file():
                may_replace = []  # the upload may be the missing file, not a new version
            for upload in uploads:
                try:
                    form._attach(upload, role, may_replace)
                except TemplateError as error:
                    form._problems.add(*error.problems)
        return form

    def keep_in(self, draft: Draft) -> None:
        """Put the form into the draft as it is, valid or not. The caller saves the draft."""
        is_edited = self._source() != _source_of(_files_of(self._before))
        draft.typed_files = {
            "files": [asdict(file) for file in self.files],
            "notes": self.notes,
            "unreadable": [
                {key: getattr(it, key) for key in ("code", "what", "advice", "file", "line")}
                for it in self._problems
            ],
            "is_edited": is_edited,
        }
        if is_edited:
            draft.step = "files"

    def source(self) -> Source:
        """Validate the files and return them as the new source. Raises `TemplateError`."""
        source = self._checked_source()
        _validate(self._keeping_hidden(source), web())
        return self._keeping_hidden(replace(source, parameters=_kept_values(self._before, source)))

    def shown(self) -> list[File]:
        """The files, each with the content of its text area."""
        for file in self.files:
            if file.typed is None:
                file.original = self._original(file.text, self._hidden_names)
                file.typed, file.sealed = file.original.shown, ""
            if file.original and not file.sealed:
                file.sealed = file.original.seal(self._project_id)
        return self.files

    @property
    def hides_values(self) -> bool:
        return any(PLACEHOLDER.search(file.typed or "") for file in self.shown())

    @property
    def unreadable(self) -> list[Problem]:
        return list(self._problems)

    def problems(self) -> list[Problem]:
        """Validate like `source`, but fetch no URLs, since one may be half typed."""
        try:
            return _validate(self._checked_source(), None)
        except TemplateError as error:
            return [it for it in error.problems if not _is_unfetched(it)]

    def _read_text_areas(self, data: QueryDict) -> None:
        main = (data.get("name", "").strip() or PASTED_NAME, data.get("text", ""), "template")
        others = zip(*map(data.getlist, ("file_path", "file_text", "file_role")), strict=False)
        seals = chain([data.get("original", "")], data.getlist("file_original"), repeat(""))
        stored, originals = self._before.files, []
        for (written, typed, role), sealed in zip([main, *others], seals, strict=False):
            path = written if written in stored else _path(written)
            # A pasted file has no seal, and a key rotation voids one. Use the stored file then.
            original = Original.unseal(sealed, self._project_id) or self._original(
                stored.get(path, ""), self._hidden_before
            )
            originals.append(original)
            self.files.append(File(path, "", role, as_shown(typed), original))
        secrets = {name: value for it in originals for name, value in it.secrets.items()}
        for file, original in zip(self.files, originals, strict=True):
            file.text = original.text
            if file.typed != original.shown:
                typed = with_secrets(file.typed or "", secrets)
                file.text = with_original_bytes(typed, original.text)

    def _original(self, text: str, hidden: set[str]) -> Original:
        is_stored = text in self._before.files.values()
        return Original.of(text, hidden, self._project_id, is_stored=is_stored)

    @cached_property
    def _hidden_before(self) -> set[str]:
        before = self._before
        texts = (before.fetched | before.files).values()
        return Redactor(texts, settings.HEARTH_LIMITS, before.hidden).hidden

    @cached_property
    def _hidden_names(self) -> set[str]:
        texts = {file.text for file in self.files}.difference(self._before.files.values())
        return Redactor(texts, settings.HEARTH_LIMITS, self._hidden_before).hidden

    def _keeping_hidden(self, source: Source) -> Source:
        return keeping_hidden(source, self._before, limits=settings.HEARTH_LIMITS)

    def _checked_source(self) -> Source:
        seen: set[str] = set()
        for file in self.files:
            with self._problems.gathered():
                _check(file, seen)
            seen.add(file.path)
        self._problems.raise_any()
        return self._source()

    def _promote(self) -> None:
        """If the user marked another file as the main template, move it to the front."""
        main, *others = self.files
        if new_main := next((file for file in others if file.role == "template"), None):
            rest = [file for file in others if file is not new_main]
            self.files = [new_main, *([main] if main.text.strip() else []), *rest]
            for file in self.files[1:]:
                file.role = "file" if file.role == "template" else file.role

    def _drop(self, paths: list[str], uploads: list[UploadedFile]) -> None:
        """Add dropped files.

        For one that is too large the page sends only its path, listed last.
        """
        texts: dict[str, str | None] = {}
        faults: dict[str, TemplateError] = {}
        for path, upload in zip_longest(map(_path, paths), uploads[: len(paths)]):
            try:
                texts[path] = _read(path, upload)
            except TemplateError as error:
                texts[path], faults[path] = None, error
        drop = Drop(self.files, texts)
        self.files, self.notes = drop.files, drop.notes
        for path, fault in faults.items():
            if path in drop.needed or ("." in posixpath.basename(path) and is_document(path)):
                self._problems.add(*fault.problems)

    def _source(self) -> Source:
        return _source_of(self.files)

    def _lacks_a_file(self) -> bool:
        try:
            _validate(self._source(), None)
        except TemplateError as error:
            return any(it.code == "missing-file" and not _is_unfetched(it) for it in error.problems)
        return False

    def _attach(self, upload: UploadedFile, role: str, may_replace: list[File]) -> None:
        """Add an upload, or replace the file of the same name.

        A file field sends no folder names.
        """
        name, main = upload.name or "", self.files[0]
        text = _read(name, upload)
        namesakes = [file for file in self.files if posixpath.basename(file.path) == name]
        if role == "template":
            self.files[0] = File(main.path if main in namesakes else name, text, role)
        elif len(namesakes) == 1 and namesakes[0] in may_replace:
            may_replace.remove(namesakes[0])
            namesakes[0].text, namesakes[0].typed = text, None
        elif not any(file.text == text for file in namesakes):
            self.files.append(File(name, text, role))
            if namesakes and all(file.path != name for file in namesakes):
                what = f"This upload has the same name as '{namesakes[0].path}'."
                advice = "Give it its full path below, and remove any file that it replaces."
                raise TemplateError(Problem("bad-name", what, advice, name))


def _files_of(source: Source) -> list[File]:
    roles = {source.template: "template"} | dict.fromkeys(source.environments, "environment")
    roles |= {path: "file" for path in source.files if path not in roles}
    return [File(path, source.files[path], role) for path, role in roles.items()]


def _source_of(files: list[File]) -> Source:
    environments = [file.path for file in files if file.role == "environment"]
    return Source(files[0].path, {it.path: it.text for it in files}, environments)


def _is_unfetched(problem: Problem) -> bool:
    return problem.code == "missing-file" and "://" in problem.what


def _read(path: str, upload: UploadedFile | None) -> str:
    limits = settings.HEARTH_LIMITS
    check_file_size(
        path, (upload.size or 0) if upload is not None else limits.file_bytes + 1, limits
    )
    assert upload is not None
    return decode(path, upload.read())


def _validate(source: Source, outside: Outside | None) -> list[Problem]:
    """Validate without parameter values, which are entered in the next step."""
    warnings = validate(source, settings.HEARTH_LIMITS, with_values=False, outside=outside)
    # Like Heat's API, ours allows a missing file in an output. Heat's client refuses it, and so
    # does this form.
    problems = [
        replace(it, severity=Severity.ERROR)
        if it.code == "missing-file" and _IN_AN_OUTPUT.search(it.heat_path)
        else it
        for it in warnings
    ]
    if problems != warnings:
        raise TemplateError(*problems)
    return warnings


def _kept_values(before: Source, after: Source) -> dict[str, Any]:
    """The parameter values typed earlier, except those that an environment now sets anew."""
    old, new = (Bundle(source, settings.HEARTH_LIMITS) for source in (before, after))

    def offered(bundle: Bundle, name: str) -> list[Any]:
        return [offer.value for offer in bundle.environment.parameters.get(name, ())]

    return {
        name: value
        for name, value in before.parameters.items()
        if name in new.main.parameters
        if offered(new, name) in ([], offered(old, name))
    }


def _path(typed: str) -> str:
    typed = typed.strip()
    return posixpath.normpath(typed) if typed and "://" not in typed else typed


def _check(file: File, seen: set[str]) -> None:
    if file.role == "template" and not file.text.strip():
        raise TemplateError(
            Problem("missing-file", "There is no template.", "Upload or paste one.")
        )
    if not file.path:
        advice = "Give it the path by which the template names it."
        raise TemplateError(Problem("bad-name", "A pasted file has no path.", advice))
    if file.path in seen:
        advice = "Remove one, or give it the path by which the template names it."
        raise TemplateError(Problem("bad-name", "Two files have this path.", advice, file.path))
    check_no_placeholder(file.path, file.text)
