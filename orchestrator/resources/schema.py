"""Declared properties: their kinds, their constraints, and what changing them does."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from orchestrator.language import coercion
from orchestrator.language.constraints import between
from orchestrator.language.document import Location
from orchestrator.language.nulls import why_null
from orchestrator.language.problems import Problems, TemplateError, Unacceptable, closest, suggest
from orchestrator.language.values import (
    UNKNOWN,
    describe,
    is_known,
    is_unknown,
    opened,
    reveal,
    secret,
)

LONGEST_SECONDS = 366 * 86_400


@dataclass(frozen=True)
class Property:
    """A property that accepts any value. Subclasses narrow it."""

    takes_effect: ClassVar[bool] = True
    doc: str = ""
    required: bool = field(default=False, kw_only=True)
    nullable: bool = field(default=False, kw_only=True)
    """Whether null satisfies `required`."""
    default: Any = field(default=None, kw_only=True)
    in_place: bool = field(default=False, kw_only=True)
    """Whether a change can be made without replacing the resource."""
    erases: bool = field(default=False, kw_only=True)
    """Whether an in-place change loses the data stored on the resource."""
    erases_if_lowered: bool = field(default=False, kw_only=True)
    """Whether a lower number loses data, as fewer nodes do. Requires `shown_as`."""
    only_grows: bool = field(default=False, kw_only=True)
    """Whether the cloud cannot lower this number, or turn this flag off. Requires `shown_as`."""
    after_create: bool = field(default=False, kw_only=True)
    """Whether the create request cannot carry it, so that `update` is called to apply it."""
    formerly: str = field(default="", kw_only=True)
    """An old spelling that Heat still accepts."""
    successor: str = field(default="", kw_only=True)
    """For a property that Heat hides: the one to use instead."""
    implied: Any = field(default=None, kw_only=True)
    """The value that omitting it is equivalent to. Unlike a default, it is never sent."""
    empty_is_a_value: bool = field(default=False, kw_only=True)
    """Whether an empty text or list means something other than leaving it out."""
    shown_as: Sequence[str | int] = field(default=(), kw_only=True)
    """Its path in the `show` attribute, for a value that the cloud chooses if it is omitted."""
    computed: bool = field(default=False, kw_only=True)
    """Whether the cloud or another resource may fill it in or add to it, which is then no drift."""

    def check(self, value: Any, subject: str, where: Location) -> Any:
        return value

    def canonical(self, value: Any) -> Any:
        """One spelling for all the values that mean the same. `value` is known and not empty."""
        return value


@dataclass(frozen=True, kw_only=True)
class Scalar(Property):
    kind: ClassVar[coercion.Kind]
    choices: Collection[Any] = ()
    min: int | None = None
    max: int | None = None

    def check(self, value: Any, subject: str, where: Location) -> Any:
        with where.blamed():
            value = self.kind.coerce(value, subject)
            if not is_known(value):
                return value
            refusal, bounds = f"{subject} cannot be {describe(value)}.", between(self.min, self.max)
            if self.choices and reveal(value) not in self.choices:
                raise Unacceptable(refusal, f"Choose from: {', '.join(map(str, self.choices))}.")
            if not bounds.holds(reveal(value)):
                raise Unacceptable(refusal, f"It must {bounds.rule}.")
        return value


@dataclass(frozen=True, kw_only=True)
class String(Scalar):
    kind = coercion.TEXT
    refers_to: str = ""
    """For a name or id of a cloud object: the object's kind, as `Cloud.find` takes it."""


class SecretString(String):
    """Text such as a password, which is secret even if it comes from no hidden parameter."""

    def check(self, value: Any, subject: str, where: Location) -> Any:
        return secret(super().check(secret(value), subject, where))


class DomainName(String):
    def canonical(self, value: Any) -> Any:
        return value.lower()


class Integer(Scalar):
    kind = coercion.INTEGER

    def check(self, value: Any, subject: str, where: Location) -> Any:
        if isinstance(value, float) and value % 1:
            where.warn("ignored", f"The fraction in {subject} is ignored.", self.kind.advice)
            value = int(value)
        return super().check(value, subject, where)


class Number(Scalar):
    kind = coercion.NUMBER


def seconds(doc: str, **options: Any) -> Number:
    return Number(doc, **{"min": 0, "max": LONGEST_SECONDS} | options)


class Boolean(Scalar):
    kind = coercion.BOOLEAN


@dataclass(frozen=True, kw_only=True)
class List(Property):
    of: Property
    is_set: bool = False
    """Whether order and duplicates are irrelevant."""

    def check(self, value: Any, subject: str, where: Location) -> Any:
        if is_unknown(value := opened(value)):
            return value
        problems, checked = Problems(), []
        for index, item in enumerate(where.sequence(value, subject)):
            with problems.gathered():
                if item is not None:
                    checked.append(self.of.check(item, f"An item of {subject}", where / index))
        problems.raise_any()
        return checked


@dataclass(frozen=True, kw_only=True)
class Map(Property):
    fields: Mapping[str, Property] | None = None
    """The schema of its keys. None allows any keys."""

    def check(self, value: Any, subject: str, where: Location) -> Any:
        if is_unknown(value := opened(value)):
            return value
        if self.fields is None:
            return where.mapping(value, subject)
        return check_fields(self.fields, value, subject, where)


class Unsupported(Property):
    """Heat has this property and Hearth cannot honour it, so it is refused by name."""

    takes_effect = False

    def check(self, value: Any, subject: str, where: Location) -> Any:
        if value not in ("", 0, [], {}):
            raise where.unsupported(f"the property {subject}")


class Ignored(Property):
    """A property that only tunes Heat's internals. `doc` says why Hearth ignores it."""

    takes_effect = False

    def check(self, value: Any, subject: str, where: Location) -> None:
        where.warn("ignored", f"{subject} is ignored. {self.doc}", "Remove it.")


def unsupported(names: str) -> dict[str, Property]:
    return dict.fromkeys(names.split(), Unsupported())


class PartlyChecked(TemplateError):
    """A failed check that carries the valid fields, so a plan can go on. The others are unknown."""

    def __init__(self, problems: Problems, fields: dict[str, Any]) -> None:
        super().__init__(*problems)
        self.fields = fields


def check_fields(
    schema: Mapping[str, Property], value: Any, owner: str, where: Location
) -> dict[str, Any]:
    """The fields converted and checked, with defaults added and nulls left out."""
    if is_unknown(value := opened(value)):
        return {name: value for name, spec in schema.items() if spec.takes_effect}
    unread = dict(where.mapping(value, f"The properties of {owner}"))
    problems, checked, absent = Problems(), {}, []
    for name, spec in schema.items():
        spellings = [key for key in (name, spec.formerly) if key and key in unread]
        given = {key: item for key in spellings if (item := unread.pop(key)) is not None}
        checked[name] = UNKNOWN
        with problems.gathered():
            if len(given) > 1:
                what = f"'{spec.formerly}' is an old spelling of '{name}', and both are given."
                raise (where / spec.formerly).error("bad-value", what, f"Keep '{name}'.")
            for key, item in given.items():
                if new := spec.successor or (name if key != name else ""):
                    (where / key).warn("old-spelling", f"'{key}' is outdated.", f"Use '{new}'.")
                checked[name] = spec.check(item, f"'{key}'", where / key)
        if not given:
            checked[name] = spec.default
            absent += [name] if spec.required and not (spec.nullable and spellings) else []
    for name in unread:
        with problems.gathered():
            what = f"{owner} has no property '{name}'."
            advice, heat = suggest(name, schema), f"Unknown Property {name}"
            raise (where / name).error("unknown-property", what, advice, heat)
    misspelt = set(filter(None, (closest(name, absent) for name in unread)))
    for error in _missing({it: schema[it] for it in absent if it not in misspelt}, owner, where):
        with problems.gathered():
            raise error
    fields = {name: item for name, item in checked.items() if item is not None}
    if problems.errors:
        meant = filter(None, (closest(name, schema) for name in unread))
        raise PartlyChecked(problems, fields | dict.fromkeys([*absent, *meant], UNKNOWN))
    return fields


def _missing(specs: Mapping[str, Property], owner: str, where: Location) -> Iterator[TemplateError]:
    """An error for each required field that is written but null, and one for all the others."""
    unwritten, heat = [], "Property {} not assigned".format
    for name, spec in specs.items():
        for key in filter(None, (name, spec.formerly)):
            if null := why_null(where / key):
                what = f"{owner} needs '{key}', but {null[0]}."
                yield (where / key).error("missing-property", what, null[1], heat(name))
                break
        else:
            unwritten.append(name)
    if unwritten:
        what = f"{owner} needs {' and '.join(map(repr, unwritten))}."
        yield where.error(
            "missing-property", what, "Add it under 'properties'.", heat(unwritten[0])
        )
