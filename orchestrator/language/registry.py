"""An environment's `resource_registry`: aliases for types, hooks, and restricted actions."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any

from .document import Location
from .problems import Problems, suggest

TEMPLATE_SUFFIXES = (".yaml", ".yml", ".template", ".json")
HOOKS = tuple(f"{when}-{it}" for when in ("pre", "post") for it in ("create", "update", "delete"))
_LISTS = {"hooks": HOOKS, "restricted_actions": ("update", "replace", "delete")}


def names_a_template(name: str) -> bool:
    return name.lower().endswith(TEMPLATE_SUFFIXES)


@dataclass(frozen=True)
class Alias:
    name: str
    target: str
    where: Location

    @property
    def is_wildcard(self) -> bool:
        return self.name.endswith("*")

    def applied_to(self, type_name: str) -> str | None:
        if not self.is_wildcard:
            return self.target if type_name == self.name else None
        if not type_name.startswith(prefix := self.name[:-1]) or type_name == self.target:
            return None
        if self.target.endswith("*"):
            return self.target[:-1] + type_name.removeprefix(prefix)
        return self.target


Entry = Mapping[str, Any]
"""One resource's registry entry.

It maps a type to an `Alias`, "hooks" and "restricted_actions" to lists, and a child's name to an
`Entry`.
"""


@dataclass(frozen=True)
class Registry:
    """The resource registry as it applies to one stack of the tree."""

    aliases: Mapping[str, Alias] = field(default_factory=dict)
    wildcards: tuple[Alias, ...] = ()
    resources: Mapping[str, Any] = field(default_factory=dict)
    """An `Entry` for each name, or pattern of names."""
    where: Location | None = field(default=None, compare=False)
    """Where `resources` is written. None if a pattern made it, since it then serves many stacks."""

    def inside(self, resource: str) -> "Registry":
        """The registry of that resource's nested stack."""
        if not self.resources:
            return self
        own = self._own_entry(resource)
        entries = [*self._entries(resource), own]
        where = self.where / resource if self.where and all(it is own for it in entries) else None
        return replace(self, resources={key: it[key] for it in entries for key in it}, where=where)

    def warn_of_unknown_resources(self, names: Collection[str]) -> None:
        """Warn of hooks and restrictions for a resource that is not among the stack's `names`."""
        for pattern, entry in self.resources.items():
            if not (self.where and _is_guarded(entry)):
                continue
            if not any(fnmatchcase(it, pattern) for it in names):
                what = f"No resource matches '{pattern}', so this entry guards nothing."
                (self.where / pattern).warn("ignored", what, suggest(pattern, names))

    def listed(self, resource: str, key: str) -> set[str]:
        """A resource's "hooks" or "restricted_actions"."""
        return {item for entry in self._entries(resource) for item in entry.get(key, ())}

    def overrides(self, type_name: str, resource: str) -> bool:
        """Whether that one resource has its own meaning for the type."""
        return isinstance(self._own_entry(resource).get(type_name), Alias)

    def matches(self, type_name: str, resource: str) -> Iterator[tuple[Alias, str]]:
        """The aliases that apply, in Heat's order: the resource's own, then by name."""
        own = self._own_entry(resource).get(type_name)
        shared = sorted(
            filter(None, [*self.wildcards, self.aliases.get(type_name)]), key=lambda it: it.name
        )
        for alias in [own, *shared] if isinstance(own, Alias) else shared:
            if target := alias.applied_to(type_name):
                yield alias, target

    def _own_entry(self, resource: str) -> Entry:
        return entry if isinstance(entry := self.resources.get(resource), dict) else {}

    def _entries(self, resource: str) -> Iterator[Entry]:
        for pattern, entry in self.resources.items():
            if isinstance(entry, dict) and fnmatchcase(resource, pattern):
                yield entry


def extend_registry(known: Registry, data: Any, where: Location, problems: Problems) -> Registry:
    """Add one file's `resource_registry`. As in Heat, its `resources` replaces any earlier one."""
    written = dict(where.mapping(data, "'resource_registry'"))
    base_url = str(written.pop("base_url", None) or "")
    entries = _entry(written, where, base_url.rstrip("/"), problems)
    resources = entries.pop("resources", None)
    for name, entry in entries.items():
        if not isinstance(entry, Alias):
            what = f"'{name}' maps to no type or file, so it is ignored."
            (where / name).warn("ignored", what, "Entries for one resource go under 'resources'.")
    aliases = {**known.aliases, **{k: v for k, v in entries.items() if isinstance(v, Alias)}}
    wildcards = tuple(alias for alias in aliases.values() if alias.is_wildcard)
    if not isinstance(resources, dict):
        return replace(known, aliases=aliases, wildcards=wildcards)
    for name, entry in known.resources.items():
        if _is_guarded(entry) and not _is_guarded(resources.get(name)):
            what = f"This drops the hooks and restrictions that an earlier file gives '{name}'."
            (where / "resources").warn("ignored", what, "To keep them, repeat them here.")
    return Registry(aliases, wildcards, resources, where / "resources")


def _is_guarded(entry: Any) -> bool:
    """Whether an `Entry` has hooks or restricted actions, at any depth."""
    return isinstance(entry, dict) and any(
        it if key in _LISTS else _is_guarded(it) for key, it in entry.items()
    )


def _entry(
    written: Mapping[str, Any], where: Location, base_url: str, problems: Problems
) -> dict[str, Any]:
    entry: dict[str, Any] = {}
    for key, value in written.items():
        with problems.gathered():
            if value is None:
                continue
            if key in _LISTS:
                entry[key] = _chosen(value, key, where / key)
            elif isinstance(value, dict):
                entry[key] = _entry(value, where / key, base_url, problems)
            elif isinstance(value, str):
                has_base = base_url and names_a_template(value)
                target = f"{base_url}/{value}" if has_base and "://" not in value else value
                entry[key] = Alias(key, target, where / key)
            else:
                advice = "Give the name of a type, or a template's path."
                raise (where / key).error("bad-shape", f"'{key}' maps to no type.", advice)
    return entry


def _chosen(value: Any, key: str, where: Location) -> list[str]:
    names = [str(item) for item in (value if isinstance(value, list) else [value])]
    for name in names:
        if name not in _LISTS[key]:
            what = f"'{name}' cannot be among the {key.replace('_', ' ')}."
            raise where.error("bad-value", what, suggest(name, _LISTS[key]))
    return names
