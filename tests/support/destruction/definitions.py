"""What a user wrote for a resource, read from the text of a revision's files.

This shares no code with Hearth's evaluator. It evaluates no function but `get_param`, so two
definitions that it finds equal mean the same, and two that differ may or may not.
"""

from dataclasses import dataclass
from functools import cached_property
from posixpath import basename

import yaml

_MEMBER = {"OS::Heat::AutoScalingGroup": "resource", "OS::Heat::ResourceGroup": "resource_def"}
_OF_THE_GROUP = {
    *("count", "desired_capacity", "min_size", "max_size", "cooldown", "rolling_updates"),
    "drain",
    *("Size", "DesiredCapacity", "MinSize", "MaxSize", "Cooldown"),
    *("removal_policies", "removal_policies_mode"),
}
"""Properties that say nothing of what a member is."""
_RENEWING = ("REPLACE_ALWAYS", "OS::Heat::UpdateWaitConditionHandle")
_NAMING = ("get_resource", "get_attr", "Ref", "Fn::GetAtt")


@dataclass(frozen=True)
class Reference:
    """Stands in a definition for another resource that it uses."""

    path: tuple
    digest: int
    uses: frozenset
    is_renewed: bool

    def __repr__(self):
        return f"<{self.path} {self.digest}>"


@dataclass(frozen=True)
class Definition:
    type: object
    properties: dict
    context: tuple
    """What else may bear on it: its condition and files, and the stacks around it."""

    @property
    def uses(self):
        """The paths of the resources that it refers to, directly or not."""
        found = [it for it in leaves([self.properties, self.context]) if isinstance(it, Reference)]
        return frozenset(path for it in found for path in (it.path, *it.uses))

    @property
    def is_renewed(self):
        """Whether it, or something that it uses, asks to be replaced by every update."""
        found = list(leaves([self.type, self.properties, self.context]))
        is_inherited = any(it.is_renewed for it in found if isinstance(it, Reference))
        return is_inherited or any(it in _RENEWING for it in found)

    def number(self, *names):
        """The first of these properties that is given. It is 0 if only a function could tell."""
        given = next((self.properties[it] for it in names if it in self.properties), None)
        try:
            return given if given is None else float(given)
        except (TypeError, ValueError):
            return 0

    def without(self, names):
        kept = {name: it for name, it in self.properties.items() if name not in names}
        return Definition(self.type, kept, self.context)


def leaves(value):
    if isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from leaves(each)
    else:
        yield value


def _parse(text):
    try:
        return _sections(yaml.load(text, yaml.CBaseLoader))
    except yaml.YAMLError:
        return {}


def _sections(mapping):
    """HOT and CloudFormation name their sections alike, but for the case."""
    return {key.lower(): it for key, it in mapping.items()} if isinstance(mapping, dict) else {}


def _mapping(value):
    return value if isinstance(value, dict) else {}


class Text:
    """One revision's files and parameters."""

    def __init__(self, source):
        self._source, self._children = source, {}
        self._files = source.fetched | source.files
        environments = [_parse(self._files[it]) for it in source.environments]
        self.defaults, given, self.aliases = {}, {}, {}
        for each in environments:
            for section, merged in (("parameter_defaults", self.defaults), ("parameters", given)):
                for name, value in _mapping(each.get(section)).items():
                    merged[name] = [merged[name], value] if name in merged else value
            self.aliases |= _aliases(_mapping(each.get("resource_registry")))
        self._root = _Scope(self, self._files[source.template], given | source.parameters, ())

    def definition(self, path):
        """The definition at a path of resource names, or None if there is none."""
        found = self._root.definition(path[0])
        for depth in range(1, len(path)):
            found = found and self._inside(found, path[:depth], path[depth])
        return found

    def _inside(self, holder, path, name):
        kind, given = str(holder.type), holder.properties
        member = _mapping(given.get(_MEMBER.get(kind)))
        if "type" in member:
            around = holder.without({*_OF_THE_GROUP, _MEMBER[kind]})
            context = (around.type, around.properties, *around.context)
            return Definition(member["type"], _properties(member.get("properties")), context)
        if kind == "OS::Heat::ResourceChain" and isinstance(types := given.get("resources"), list):
            if not name.isdigit() or int(name) >= len(types):
                return None
            properties = _properties(given.get("resource_properties"))
            around = holder.without({"resources"})  # a change to any other replaces the chain
            context = (kind, around.properties, *around.context)
            return Definition(types[int(name)], properties, context)
        files = self._named(self.aliases.get(kind, kind))
        if len(files) != 1 or "" in given or any(_is_function(it) for it in given):
            whole = holder.without(_OF_THE_GROUP)  # its members can only be told by all of it
            return Definition("", whole.properties, (kind, *whole.context, self.files_of(whole)))
        if path not in self._children:
            self._children[path] = _Scope(self, files[0], given, path)
        found = self._children[path].definition(name)
        context = found and (kind, *holder.context, *found.context)
        return found and Definition(found.type, found.properties, context)

    def _named(self, name):
        return [text for key, text in self._files.items() if basename(key) == basename(name)]

    def files_of(self, definition):
        """The text of every file that a definition may bring in, at any depth."""
        names, texts = [definition.type, *leaves(definition.properties)], []
        names += self.aliases.values()
        while names:
            for text in self._named(str(names.pop())):
                if text not in texts:
                    texts.append(text)
                    names += leaves(_parse(text))
        return (texts, self.defaults) if texts else ()

    def file(self, name):
        return self._named(str(name))


def _aliases(registry, prefix=""):
    found = {}
    for key, value in registry.items():
        if isinstance(value, dict):
            found |= _aliases(value, f"{prefix}{key}/")
        elif key not in ("hooks", "restricted_actions"):
            found[prefix + key] = str(value)
    return found


def _is_function(key):
    return key.startswith(("get_", "map_", "Fn::")) or key in ("if", "yaql")


def _properties(value):
    return value if isinstance(value, dict) else {"": value} if value else {}


class _Scope:
    """One template, with the values of its parameters."""

    def __init__(self, text, template, given, path):
        self._text, self._template, self._given, self._path = text, template, given, path
        self._known = {}

    @cached_property
    def _parsed(self):
        return _parse(self._template)

    def _section(self, name):
        return _mapping(self._parsed.get(name))

    def definition(self, name):
        if name not in self._known and name in self._section("resources"):
            self._known[name] = None  # a branch that is not taken may refer in a circle
            written = _sections(self._section("resources")[name])
            context = (
                self._condition(written.get("condition")),
                self._resolve(written.get("external_id")),
                self._section("mappings"),
                self._text.aliases,
            )
            properties = _properties(self._resolve(written.get("properties")))
            self._known[name] = Definition(written.get("type"), properties, context)
        return self._known.get(name)

    def _resolve(self, value):
        if isinstance(value, list):
            return [self._resolve(it) for it in value]
        if not isinstance(value, dict):
            return value
        resolved = {key: self._resolve(it) for key, it in sorted(value.items())}
        if len(value) != 1:
            return resolved
        ((function, argument),) = resolved.items()
        name, *rest = argument if argument and isinstance(argument, list) else [argument]
        if function in ("get_param", "Ref") and str(name) in self._section("parameters"):
            return {function: [self._parameter(name), *rest]} if rest else self._parameter(name)
        if function in _NAMING:
            names = [name] if isinstance(name, str) else self._section("resources")
            return {function: [argument, *map(self._reference, names)]}
        if function in ("if", "Fn::If"):
            return {function: [self._condition(name), *rest]}
        if function == "get_param" and not isinstance(name, str):
            return {function: [argument, *map(self._parameter, self._section("parameters"))]}
        return {function: self._text.file(name)} if function == "get_file" else resolved

    def _parameter(self, name):
        declared = _sections(self._section("parameters")[name]).get("default")
        value = self._given.get(name)
        return self._text.defaults.get(name, declared) if value is None else value

    def _condition(self, condition):
        named = self._section("conditions")
        inner = [it for it in leaves(condition) if isinstance(it, str) and it in named]
        if isinstance(condition, dict) and "get_param" in condition:
            inner = []
        return [self._resolve(condition), *(self._condition_named(it) for it in inner)]

    def _condition_named(self, name):
        if (key := ("condition", name)) not in self._known:
            self._known[key] = None
            self._known[key] = self._condition(self._section("conditions")[name])
        return self._known[key]

    def _reference(self, name):
        if found := self.definition(name):
            text = repr((found, self._text.files_of(found)))
            is_renewed = found.is_renewed or any(it in text for it in _RENEWING)
            return Reference((*self._path, name), hash(text), found.uses, is_renewed)
        return None
