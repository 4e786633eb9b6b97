"""Writes docs/reference.md from the schemas of Hearth's own types: `make reference`."""

import json
from itertools import groupby
from pathlib import Path

from orchestrator.resources import schema
from orchestrator.resources.reference import attributes_of, current, description_of, kind_of
from orchestrator.resources.registry import installed_types

PAGE = Path(__file__).parents[2] / "docs/reference.md"
INTRODUCTION = """\
# Resource type reference

`make reference` writes this page from the schemas. What each property and attribute means, with \
its choices and bounds, is on the dashboard's **Types** page and in `openstack orchestration \
resource type show NAME`. [Resource types](types.md) says how they behave.

A property in bold is required. It is a string unless another kind follows, and `=` gives its \
default. A policy such as `flavor_update_policy` can turn a change in place into a replacement."""


def page():
    own = [it for it in installed_types().values() if it.__module__.startswith("orchestrator.")]
    own.sort(key=lambda it: (not it.name.startswith("OS::"), it.name))
    parts = [INTRODUCTION]
    for family, kinds in groupby(own, lambda it: it.name.rpartition("::")[0]):
        parts += [f"## {family}", *map(_section, kinds)]
    return "\n\n".join(parts) + "\n"


def _section(kind):
    def properties(in_place):
        return _fields({key: it for key, it in kind.properties.items() if it.in_place == in_place})

    lines = {
        "Changed in place": properties(True),
        "A change replaces it": properties(False),
        "Update policy": _fields(kind.update_policy or {}),
        "Attributes": ", ".join(f"`{name}`" for name in attributes_of(kind)),
        "Also named": kind.formerly and f"`{kind.formerly}`",
    }
    summary = " ".join(description_of(kind).partition("\n\n")[0].split())
    listed = "\n".join(f"- {title}: {text}" for title, text in lines.items() if text)
    return "\n\n".join(filter(None, [f"### {kind.name}", summary, listed]))


def _fields(specs):
    return ", ".join(_field(name, spec) for name, spec in current(specs).items())


def _field(name, spec):
    words = [f"**`{name}`**" if spec.required else f"`{name}`"]
    if not isinstance(spec, schema.String):
        words.append(kind_of(spec)[0])
    inner = spec.of if isinstance(spec, schema.List) else spec
    if isinstance(inner, schema.Map) and inner.fields:
        words.append(f"of ({_fields(inner.fields)})")
    if spec.default not in (None, "", [], {}):
        words.append(f"= `{json.dumps(spec.default)}`")
    return " ".join(words)


if __name__ == "__main__":
    PAGE.write_text(page())
