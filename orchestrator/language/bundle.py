"""Everything that a user sent for one revision of a stack."""

import posixpath
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .document import Document, Location
from .environment import Environment, merge_environments
from .limits import Limits, how_to_raise
from .parameters import bind
from .problems import Problem, TemplateError, suggest
from .template import Template, parse_template

TEMPLATE_SUFFIXES = (".yaml", ".yml", ".template", ".json")


@dataclass(frozen=True)
class Source:
    """The text as it was sent. `template` and `environments` are keys of `files`."""

    template: str
    files: dict[str, str]
    environments: list[str] = field(default_factory=list)
    parameters: dict[str, Any] = field(default_factory=dict, repr=False)


class Bundle:
    """A source, parsed on demand and once. A file's name is a key, never a path to open."""

    def __init__(self, source: Source, limits: Limits) -> None:
        self.source, self.limits = source, limits
        self._documents: dict[str, Document] = {}
        self._templates: dict[str, Template] = {}
        sizes = {name: len(text.encode()) for name, text in source.files.items()}
        for name, size in sizes.items():
            check_file_size(name, size, limits)
        if sum(sizes.values()) > limits.request_bytes:
            what = f"Together the files are larger than {limits.request_bytes:,} bytes."
            raise TemplateError(Problem("too-big", what, how_to_raise("request_bytes")))

    @property
    def main(self) -> Template:
        return self.template(self.source.template)

    @cached_property
    def environment(self) -> Environment:
        return merge_environments(map(self.document, self.source.environments))

    def parameters(self) -> dict[str, Any]:
        """The values of the main template's parameters."""
        declared = self.main.parameters
        given = self.environment.parameters | self.source.parameters
        for name in given:
            if name not in declared:
                what = f"A value is given for '{name}', which is not a parameter of this template."
                where = self.environment.origins.get(name, self.main.where / "parameters")
                raise where.error("unknown-parameter", what, suggest(name, declared))
        return bind(declared, given, self.environment.parameter_defaults)

    def preset(self, name: str) -> Any:
        """The value that the files give one of those parameters, or None."""
        environment, default = self.environment, self.main.parameters[name].default
        offered = (environment.parameters.get(name), environment.parameter_defaults.get(name))
        return next((value for value in offered if value is not None), default)

    def document(self, key: str) -> Document:
        if key not in self._documents:
            self._documents[key] = Document(key, self.source.files[key], self.limits)
        return self._documents[key]

    def template(self, key: str) -> Template:
        if key not in self._templates:
            self._templates[key] = parse_template(self.document(key))
        return self._templates[key]

    def locate(self, name: str, where: Location) -> str:
        """The key of the file that `name` means when written at `where`."""
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(where.file), name))
        for key in (beside, name):
            if key in self.source.files:
                return key
        raise MissingFile(name, beside, where, self.source)


class MissingFile(TemplateError):
    def __init__(self, name: str, key: str, where: Location, source: Source) -> None:
        self.key = key
        base = posixpath.basename(key).lower()
        namesakes = [other for other in source.files if posixpath.basename(other).lower() == base]
        advice = "Add it to the stack's files."
        if "://" in name:
            advice = "Hearth fetches nothing. Add the file, with this address as its path."
        elif namesakes and namesakes != [where.file]:
            advice = f"If '{namesakes[0]}' is that file, change its path to '{key}'."
        what = f"The file '{name}' is missing."
        super().__init__(*where.error("missing-file", what, advice).problems)


def check_file_size(name: str, size: int, limits: Limits) -> None:
    if size > limits.file_bytes:
        what = f"This file is larger than {limits.file_bytes:,} bytes."
        raise TemplateError(Problem("too-big", what, how_to_raise("file_bytes"), name))
