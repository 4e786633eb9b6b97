"""Whether two sources define the same stack, whatever their files are called."""

import json
from contextlib import suppress
from hashlib import sha256
from typing import Any

from .bundle import Bundle
from .document import Location
from .flattening import flatten
from .problems import TemplateError
from .values import json_key

_NAMING_A_FILE = ("type", "Type", "get_file")


def define_the_same(one: Bundle, other: Bundle) -> bool:
    """It ignores comments, layout, unused files, and the main template's parameter values.

    A client of Heat renames every file, and rewrites every template as JSON.
    """
    try:
        return _Digests(one).of_all() == _Digests(other).of_all()
    except (TemplateError, RecursionError):
        return False


class _Digests:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self._of_files: dict[str, str] = {}

    def of_all(self) -> str:
        flat = flatten(self._bundle)
        registry = self._of_registry(flat["resource_registry"])
        main = self._of_file(self._bundle.source.template)
        return _digest([main, registry, flat["parameter_defaults"]])

    def _of_registry(self, entry: Any) -> Any:
        if isinstance(entry, dict):
            return {key: self._of_registry(it) for key, it in entry.items()}
        is_file = isinstance(entry, str) and entry in self._bundle.files
        return self._of_file(entry) if is_file else entry

    def _of_file(self, key: str) -> str:
        if key not in self._of_files:
            self._of_files[key] = ""  # a template may name itself
            content: Any = self._bundle.files[key]
            with suppress(TemplateError):  # any other file counts as its text
                where = self._bundle.template(key).where
                content = self._resolved(where.document.data, where)
            self._of_files[key] = _digest(content)
        return self._of_files[key]

    def _resolved(self, data: Any, where: Location, key: Any = None) -> Any:
        if isinstance(data, dict):
            return {json_key(name): self._resolved(it, where, name) for name, it in data.items()}
        if isinstance(data, list):
            return [self._resolved(it, where) for it in data]
        if isinstance(data, str) and key in _NAMING_A_FILE:
            with suppress(TemplateError):
                return self._of_file(self._bundle.locate(data, where))
        return data


def _digest(data: Any) -> str:
    return sha256(json.dumps(data, sort_keys=True, default=str).encode()).hexdigest()
