"""The reference of resource types, made from their schemas."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from textwrap import dedent

import yaml
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from orchestrator.language.constraints import between
from orchestrator.resources import schema
from orchestrator.resources.base import ResourceType
from orchestrator.resources.reference import attributes_of, current, description_of, kind_of
from orchestrator.resources.registry import installed_types


@dataclass(frozen=True)
class Field:
    """A property, or a key inside one."""

    within: str
    name: str
    spec: schema.Property

    @property
    def kind(self) -> str:
        inner = f" of {kind_of(self.spec.of)[0]}" if isinstance(self.spec, schema.List) else ""
        return kind_of(self.spec)[0] + inner

    @property
    def default(self) -> str:
        return "" if self.spec.default is None else json.dumps(self.spec.default)

    @property
    def rule(self) -> str:
        spec = self.spec.of if isinstance(self.spec, schema.List) else self.spec
        if not isinstance(spec, schema.Scalar):
            return ""
        if spec.choices:
            return f"One of: {', '.join(map(str, spec.choices))}."
        is_bounded = (spec.min, spec.max) != (None, None)
        return f"It must {between(spec.min, spec.max).rule}." if is_bounded else ""


def listing(request: HttpRequest) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    words, found = query.lower().split(), []
    for name, kind in sorted(installed_types().items()):
        description = description_of(kind).partition("\n\n")[0]
        parts = [*(it.within + it.name for it in _fields(kind.properties)), *attributes_of(kind)]
        title = f"{name} {kind.formerly} {description}".lower()
        elsewhere = [word for word in words if word not in title]
        if all(word in " ".join(parts).lower() for word in elsewhere):
            matches = [it for it in parts if any(word in it.lower() for word in elsewhere)]
            entry = {"name": name, "family": name.rpartition("::")[0], "description": description}
            found.append(entry | {"matches": ", ".join(dict.fromkeys(matches))})
    found.sort(key=lambda it: (not it["family"].startswith("OS::"), it["family"]))
    return render(request, "dashboard/types.html", {"query": query, "types": found})


def detail(request: HttpRequest, type_name: str) -> HttpResponse:
    if (kind := installed_types().get(type_name)) is None:
        raise Http404
    specs = kind.properties.items()
    context = {
        "kind": kind,
        "description": description_of(kind),
        "tables": {
            "Properties": list(_fields(kind.properties)),
            "Update policy": list(_fields(kind.update_policy or {})),
        },
        "attributes": list(attributes_of(kind).items()),
        "refused": [name for name, it in specs if isinstance(it, schema.Unsupported)],
        "ignored": [(name, it.doc) for name, it in specs if isinstance(it, schema.Ignored)],
        "outdated": [(name, it.successor) for name, it in specs if it.successor],
        "example": _example(kind),
    }
    return render(request, "dashboard/type.html", context)


def _fields(specs: Mapping[str, schema.Property], within: str = "") -> Iterator[Field]:
    for name, spec in current(specs).items():
        yield Field(within, name, spec)
        inner, step = (spec.of, "[].") if isinstance(spec, schema.List) else (spec, ".")
        if isinstance(inner, schema.Map):
            yield from _fields(inner.fields or {}, within + name + step)


def _example(kind: ResourceType) -> str:
    resources = yaml.safe_load(dedent(kind.example))
    return yaml.safe_dump({"resources": resources}, sort_keys=False) if resources else ""
