"""Maps whose values a service stores as text, such as metadata and extra specs."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from orchestrator.cloud.client import Service

from .schema import Map


class TextMap(Map):
    def canonical(self, value: Any) -> Any:
        return as_text(value)


def as_text(values: Mapping[Any, Any] | None) -> dict[str, str]:
    return {str(key): str(it) for key, it in (values or {}).items() if it is not None}


def set_extra_specs(
    api: Service, path: str, actual: Mapping[str, str], wanted: Mapping[str, str]
) -> None:
    """Change the extra specs at `path`, in the way that Nova, Cinder and Manila all take."""
    if not wanted.items() <= actual.items():
        api.post(path, {"extra_specs": dict(wanted)})
    for key in sorted(actual.keys() - wanted.keys()):
        api.delete(f"{path}/{quote(key, safe='')}")
