"""Everything that a user sent for one revision of a stack."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from hashlib import sha256
from typing import Any
from urllib.parse import urljoin

from .coercion import STRING
from .document import Document, Location, decode
from .environment import Assignment, Environment
from .limits import Limits, how_to_raise
from .parameters import Parameter
from .problems import Problem, Problems, TemplateError, Unacceptable, suggest
from .template import Template, parse_template
from .values import UNKNOWN, describe, reveal

LONGEST_QUOTE = 160
_LINE_BREAK = re.compile("\r\n|[\r\n\x85\u2028\u2029]")  # as libyaml counts lines
_LEADING_KEY = re.compile(r"""["']?[\w-]+["']?:(?= |$)""")
_UUID = re.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DEFAULT_KEYS = ("default:", "Default:", '"Default"')


@dataclass(frozen=True)
class Source:
    """A stack's input, as it was sent. `template` and `environments` are keys of `files`."""

    template: str
    files: dict[str, str]
    environments: list[str] = field(default_factory=list)
    parameters: dict[str, Any] = field(default_factory=dict, repr=False)
    fetched: dict[str, str] = field(default_factory=dict)
    zones: list[str] | None = None
    zones_by_region: dict[str, list[str]] = field(default_factory=dict)
    identities: list[list[str]] = field(default_factory=list, repr=False)
    """`fetched`, the zones and `identities` record what the plan looked up, so that the apply sees
    the same.

    An identity is [region, kind of object, name, the id that this name had].
    """
    hidden: list[str] = field(default_factory=list)
    """Parameters that stay hidden whatever the templates say. See `hiding`."""


class Outside:
    """A plan's access to what the user did not send: URLs and the cloud.

    This base finds nothing.
    """

    def fetch(self, key: str) -> bytes | None:
        """The file's content, or None if there is no such file. May raise `Unacceptable`."""
        return None

    def zones(self, region: Any) -> list[str] | None:
        """A region's availability zones.

        `region` is empty for the project's own, and may be unknown.
        """
        return None

    def regions_instead_of(self, wanted: str) -> list[str]:
        """The cloud's regions, if it is known to lack `wanted`. Otherwise an empty list."""
        return []

    def identify(self, region: str, kind: str, name: str) -> str | None:
        """The id of the cloud object with that name, or None if it cannot be found out."""
        return None


class Bundle:
    """A source, parsed on demand and once. A file's name is a key, never a path to open."""

    def __init__(self, source: Source, limits: Limits, outside: Outside | None = None) -> None:
        self.source, self.limits, self._outside = source, limits, outside or Outside()
        self.files: dict[str, str] = {}
        self.unset_parameters: dict[str, Parameter] = {}
        """Each parameter that `bind` found no value for."""
        self._bytes = 0
        self._documents: dict[str, Document] = {}
        self._templates: dict[str, Template | TemplateError] = {}
        self.identities = {(region, kind, name): it for region, kind, name, it in source.identities}
        for key, text in (source.fetched | source.files).items():
            self._add(key, text)

    @property
    def main(self) -> Template:
        return self.template(self.source.template)

    @cached_property
    def environment(self) -> Environment:
        merged = Environment()
        for key in self.source.environments:
            with merged.problems.gathered():
                merged.add(self.document(key))
        return merged

    def document(self, key: str) -> Document:
        if key not in self._documents:
            self._documents[key] = Document(key, self.files[key], self.limits)
        return self._documents[key]

    def identify(self, region: Any, kind: str, name: str) -> str | None:
        """Resolve a cloud object's name to its id. None if that fails, or the region is unknown."""
        if _UUID.fullmatch(name):
            return name
        if not isinstance(region, str):
            return None
        if (key := (region, kind, name)) not in self.identities and (
            found := self._outside.identify(*key)
        ):
            self.identities[key] = found
        return self.identities.get(key)

    def with_source(self, source: Source) -> "Bundle":
        return Bundle(source, self.limits, self._outside)

    def source_with_identities(self) -> Source:
        listed = [[*key, found] for key, found in sorted(self.identities.items())]
        return replace(self.source, identities=listed)

    def has_read(self, key: str) -> bool:
        return key in self._documents

    def template(self, key: str) -> Template:
        if key not in self._templates:
            try:
                self._templates[key] = self._with_hidden(parse_template(self.document(key)))
            # Cache the error, since many resources may use this template.
            except TemplateError as error:
                self._templates[key] = error
        if isinstance(found := self._templates[key], TemplateError):
            raise TemplateError(*found.problems)
        return found

    def _with_hidden(self, template: Template) -> Template:
        parameters = dict(template.parameters)
        encrypted = self.environment.encrypted
        for name in (*encrypted, *self.source.hidden):
            if (parameter := parameters.get(name)) and not parameter.hidden:
                parameters[name] = replace(parameter, hidden=True)
                (parameter.where / template.dialect.spell("default")).conceal()
                if name in encrypted:
                    continue
                what = f"Parameter '{name}' stays hidden, since its value was given as a secret."
                parameter.where.warn("still-hidden", what, "To show it, give it a new value.")
        return replace(template, parameters=parameters)

    def template_in(self, text: str, file: str) -> Template:
        """Parse a template that `file` passes as a value.

        If its text equals one of the files, errors name that file.
        """
        key = next((key for key, known in self.files.items() if known == text), None)
        if key is None:
            key = f"{file}#{sha256(text.encode()).hexdigest()[:12]}"
            self._add(key, text)
        return self.template(key)

    def warnings(self) -> Iterator[Problem]:
        for document in self._documents.values():
            yield from document.warnings()

    def presented(self, problems: Iterable[Problem]) -> list[Problem]:
        """The problems with their source lines, sorted errors first and then in file order."""
        order = {name: place for place, name in enumerate(self.files)}
        lines_of = cache(lambda file: _LINE_BREAK.split(self.files.get(file, "")))

        def quote(problem: Problem) -> str:
            document, number = self._documents.get(problem.file), problem.line or 0
            line = "".join(lines_of(problem.file)[number - 1 : number]).strip()
            if problem.file in self.source.environments:  # any of its values may be a secret
                if not problem.heat_path.startswith("resource_registry"):
                    key = _LEADING_KEY.match(line)
                    line = f"{key[0]} ..." if key else ""
            elif document.conceals(number) if document else line.startswith(_DEFAULT_KEYS):
                line = ""
            return "".join(char if char.isprintable() else " " for char in line[:LONGEST_QUOTE])

        ranked = sorted(
            problems, key=lambda it: (not it.is_error, order.get(it.file, 0), it.line or 0)
        )
        return [replace(problem, source=quote(problem)) for problem in ranked]

    # Parameters

    def parameters(self, problems: Problems) -> dict[str, Any]:
        """The values of the main template's parameters. One with a fault is unknown."""
        main, written = self.main, self.environment.parameters
        for name in {**written, **self.source.parameters}:
            if name not in main.parameters:
                what = f"A value is given for '{name}', which is not a parameter of this template."
                heat = f"The Parameter ({name}) was not defined in template."
                section = main.where / main.dialect.spell("parameters")
                where = written[name][-1].where if name in written else section
                with problems.gathered():
                    advice = suggest(name, main.parameters)
                    raise where.error("unknown-parameter", what, advice, heat)
        return self.bind(main, self.source.parameters, None, problems)

    def bind(
        self, template: Template, given: Mapping[str, Any], at: Location | None, problems: Problems
    ) -> dict[str, Any]:
        """Resolve and validate a template's parameters.

        `at` is where the parent wrote the given values, or None for the main template.
        """
        values = dict.fromkeys(template.parameters, UNKNOWN)
        for name, parameter in template.parameters.items():
            where = at / name if at else parameter.where
            with problems.gathered():
                assignment: Assignment | None = Assignment(given.get(name), where)
                if reveal(given.get(name)) is None:
                    assignment = self._preset(parameter, is_main=at is None)
                if assignment is None:
                    what = f"Parameter '{name}' of {parameter.where.file} has no value."
                    heat = f"The Parameter ({name}) was not provided."
                    self.unset_parameters[name] = parameter
                    raise where.error("missing-parameter", what, "Give it one, or a default.", heat)
                if parameter.hidden and assignment.where is not parameter.where:
                    assignment.where.conceal()
                if parameter.kind is STRING and isinstance(assignment.value, bool | dict | list):
                    _warn_that_it_is_not_text(name, assignment)
                with assignment.where.blamed():
                    values[name] = parameter.accept(assignment.value)
        return values

    def preset(self, name: str) -> Any:
        """The value that the files give a parameter of the main template, or None."""
        # Ignore values that cannot be merged: an explicit value would override them.
        with suppress(TemplateError):
            if assignment := self._preset(self.main.parameters[name], is_main=True):
                return assignment.value
        return None

    def has_preset(self, name: str) -> bool:
        sections = (self.environment.parameters, self.environment.parameter_defaults)
        return self.main.parameters[name].default is not None or any(name in it for it in sections)

    def warn_of_unused_defaults(self) -> None:
        """Warn of `parameter_defaults` that no template declares.

        Call it after reading all templates.
        """
        declared = {name: None for each in self._read_templates() for name in each.parameters}
        for name, assignments in self.environment.parameter_defaults.items():
            if name not in declared and assignments[-1].where.document.takes_warnings:
                what = f"No template of this stack has a parameter '{name}'."
                assignments[-1].where.warn("unused-default", what, suggest(name, declared))

    def _read_templates(self) -> list[Template]:
        return [it for it in self._templates.values() if isinstance(it, Template)]

    def _preset(self, parameter: Parameter, *, is_main: bool) -> Assignment | None:
        environment = self.environment
        return (
            (environment.assignment(parameter, environment.parameters) if is_main else None)
            or environment.assignment(parameter, environment.parameter_defaults)
            or (
                None
                if parameter.default is None
                else Assignment(parameter.default, parameter.where)
            )
        )

    # Files and zones, which may come from outside the request

    def locate(self, name: str, where: Location) -> str:
        """The key of the file that `name` means when written at `where`."""
        beside = _beside(where.file, name)
        for key in (beside, name):
            if key in self.files:
                return key
        with where.blamed():
            if (content := self._outside.fetch(beside)) is None:
                raise self._missing(name, beside, where)
        check_file_size(beside, len(content), self.limits)
        self._add(beside, text := decode(beside, content))
        self.source = replace(self.source, fetched={**self.source.fetched, beside: text})
        return beside

    def zones(self, region: Any) -> Any:
        by_region = self.source.zones_by_region
        zones = by_region.get(region) if region else self.source.zones
        if zones is None and (zones := self._outside.zones(region)) is not None:
            noted: Any = {"zones_by_region": by_region | {region: zones}}
            self.source = replace(self.source, **(noted if region else {"zones": zones}))
        return UNKNOWN if zones is None else zones

    def regions_instead_of(self, wanted: str) -> list[str]:
        return self._outside.regions_instead_of(wanted)

    def _missing(self, name: str, key: str, where: Location) -> Unacceptable:
        base = posixpath.basename(key).lower()
        namesakes = [other for other in self.files if posixpath.basename(other).lower() == base]
        advice = f"Hearth looked for it as '{key}'. Add it, or correct the path."
        if "://" in key:
            advice = "Add the file, with this address as its path."
        elif namesakes and namesakes != [where.file]:
            advice = f"If '{namesakes[0]}' is that file, change its path to '{key}'."
        return Unacceptable(f"The file '{name}' is missing.", advice, code="missing-file")

    def _add(self, key: str, text: str) -> None:
        check_file_size(key, size := len(text.encode()), self.limits)
        self.files[key], self._bytes = text, self._bytes + size
        if self._bytes > self.limits.request_bytes:
            what = f"Together the files are larger than {self.limits.request_bytes:,} bytes."
            raise TemplateError(Problem("too-big", what, how_to_raise("request_bytes")))


def _warn_that_it_is_not_text(name: str, assignment: Assignment) -> None:
    noun = "a boolean" if isinstance(assignment.value, bool) else describe(assignment.value)
    what = f"YAML reads this as {noun}, so '{name}' gets Python's spelling of it."
    assignment.where.warn("not-text", what, "Quote it, to keep it as written.")


def _beside(file: str, name: str) -> str:
    if "://" in name:
        return name
    if "://" not in file:
        return posixpath.normpath(posixpath.join(posixpath.dirname(file), name))
    try:
        return urljoin(file, name)
    except ValueError:
        return name


def check_file_size(name: str, size: int, limits: Limits) -> None:
    if size > limits.file_bytes:
        what = f"This file is larger than {limits.file_bytes:,} bytes."
        raise TemplateError(Problem("too-big", what, how_to_raise("file_bytes"), name))
