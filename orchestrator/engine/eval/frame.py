"""Evaluates one stack's definitions. The planner and the runner differ only in what they know."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from orchestrator.datatypes.events import PATH_SEPARATOR
from orchestrator.datatypes.status import Deletion, RepairScope
from orchestrator.language.bundle import Bundle
from orchestrator.language.document import Location
from orchestrator.language.effort import spend_effort
from orchestrator.language.expressions import Vocabulary, evaluate, resources_named
from orchestrator.language.problems import TemplateError, Unacceptable, suggest
from orchestrator.language.sizes import measure
from orchestrator.language.template import Definition, Template
from orchestrator.language.values import (
    UNKNOWN,
    describe,
    is_known,
    is_unknown,
    opened,
    reveal,
)
from orchestrator.language.versions import CONDITIONS_SINCE, HOT, IN_A_GROUP, dialect
from orchestrator.resources.base import CloudType, Instance, Properties, ResourceType
from orchestrator.resources.contract.protocols import BacksUp, DerivesProperties
from orchestrator.resources.meaning import Identify
from orchestrator.resources.nesting import Blueprint, NestedType
from orchestrator.resources.registry import Resolver
from orchestrator.resources.schema import PartlyChecked, check_fields

from .ordering import add_unsaid, in_order
from .scope import Setting, StackScope

_PAIRS_AS_COSTLY_AS_A_VALUE = 2
_IN_A_GROUP = Vocabulary(dialect(HOT, IN_A_GROUP).vocabulary.functions)


@dataclass(frozen=True)
class Desired:
    """A definition with its type found and its values evaluated and checked."""

    definition: Definition
    type: ResourceType
    template: Template | None
    properties: Properties
    metadata: Any
    update_policy: Any
    deletion_policy: Any
    marked_external_id: Any
    rollback_to: int
    repair_scope: RepairScope
    dead_servers: Collection[str]
    """The rows to replace because a health rule found their application dead."""
    identify: Identify
    """Resolves a name to an id in the region of the resource's stack."""
    backup: str = ""
    """In a restore, the backup to make the object from."""
    restored_in: int | None = None

    @property
    def external_id(self) -> Any:
        marked = self.marked_external_id
        return reveal(marked) if is_known(marked) else marked

    def restores(self, revision: int) -> bool:
        """Whether this is a rollback, and `revision` is no newer than the one being restored."""
        return 0 < revision <= self.rollback_to


class Frame(StackScope):
    """Evaluates one stack's resource definitions, and works out their dependencies."""

    def __init__(
        self,
        bundle: Bundle,
        blueprint: Blueprint,
        setting: Setting,
        instance: Callable[[str], Instance],
    ) -> None:
        super().__init__(bundle, blueprint, setting, instance)
        files = setting.enclosing_files | {blueprint.where.file}
        self._resolver = Resolver(bundle, setting.registry, files)
        # Keyed by definition, so that a group's identical members are evaluated once.
        self._types: dict[Definition, tuple[ResourceType, Template | None]] = {}
        self._desired: dict[Definition, Desired] = {}
        self._needs: dict[str, list[str]] = {}
        self.identify: Identify = partial(bundle.identify, setting.site.region)

    @cached_property
    def definitions(self) -> Mapping[str, Definition]:
        """The definitions that no condition switches off."""
        written = self.blueprint.definitions
        return {name: written[name] for name in written if self.has_resource(name)}

    def with_members(self, blueprint: Blueprint) -> "Frame":
        """Copy a group's frame for a blueprint with other members, sharing the caches."""
        frame = Frame(self.bundle, blueprint, self.setting, self.instance)
        frame._types, frame._desired = self._types, self._desired
        return frame

    def type_of(self, name: str) -> tuple[ResourceType, Template | None]:
        definition = self.blueprint.definitions[name]
        if definition not in self._types:
            where = definition.at("type")
            self._types[definition] = self._resolver.resolve(definition.type, name, where)
        return self._types[definition]

    def desired(self, name: str) -> Desired:
        """Evaluate a resource's definition. The result is cached, so its needs must be ready."""
        definition = self.blueprint.definitions[name]
        if definition not in self._desired:
            try:
                kind, template = self.type_of(name)
            except TemplateError:
                self.check_inactive(definition.expressions)
                raise
            external_id = self._tolerated(self._external_id, definition, kind)
            is_read = kind.reads_properties and not (external_id and isinstance(kind, CloudType))
            if not is_read:
                self.check_inactive(definition.properties)
            self._desired[definition] = Desired(
                definition,
                kind,
                template,
                metadata=self._tolerated(self._map, definition, "metadata"),
                update_policy=self._tolerated(self._update_policy, definition, kind),
                deletion_policy=self._tolerated(self._deletion_policy, definition, kind),
                marked_external_id=external_id,
                rollback_to=self.setting.rollback_to,
                repair_scope=self.setting.repair_scope,
                dead_servers=self.setting.dead_servers,
                identify=self.identify,
                properties=self._properties(definition, kind) if is_read else {},
            )
        desired = self._desired[definition]
        return self._restored(name, desired) if self.setting.backups else desired

    def _restored(self, name: str, desired: Desired) -> Desired:
        """Add the resource's own backup. A group's members share the rest."""
        backup = self.setting.backups.get(PATH_SEPARATOR.join([*self.setting.path, name]))
        if not backup or desired.external_id or not isinstance(desired.type, BacksUp):
            return desired
        return replace(desired, backup=backup, restored_in=self.setting.restored_in)

    def listed(self, name: str, key: str) -> set[str]:
        """Return the environment's "hooks" or "restricted_actions" for a resource."""
        return self.setting.registry.listed(name, key)

    def evaluate(self, expression: Any, where: Location) -> Any:
        value = evaluate(expression, self)
        with where.blamed():
            measure(value, self.limits)
        return value

    def needs(self, name: str) -> list[str]:
        if self.blueprint.member:
            return []
        return self._all_needs[name] if name in self._all_needs else self._said_needs(name)

    @cached_property
    def _all_needs(self) -> dict[str, list[str]]:
        """Every resource's dependencies, with implicit ones. Empty if none can be implicit."""
        kinds = {}
        for name in self.definitions:
            with suppress(TemplateError):  # it is reported when the resource is planned
                kinds[name] = self.type_of(name)[0]
        providers = {name: kind.provides for name, kind in kinds.items() if kind.provides}
        if not providers:
            return {}
        with self.blueprint.where.blamed():
            spend_effort(len(providers) * len(kinds) // _PAIRS_AS_COSTLY_AS_A_VALUE)
        needs = {name: list(self._said_needs(name)) for name in self.definitions}
        # A nested stack may hold any type, so it waits for every provider.
        awaiting = {
            provider: [
                n for n, it in kinds.items() if isinstance(it, NestedType) or what in it.awaits
            ]
            for provider, what in providers.items()
        }
        add_unsaid(needs, awaiting)
        return needs

    def _said_needs(self, name: str) -> list[str]:
        if name not in self._needs:
            found = self._needs[name] = []
            try:
                found += dict.fromkeys(filter(None, self._named_by(name)))
            except TemplateError as error:
                self.fault(error)
        return self._needs[name]

    def order(self, names: Iterable[str]) -> list[str]:
        """Sort the names so that each comes after its dependencies, and report any cycle."""

        def report(cycle: list[str]) -> None:
            what = f"These resources wait for each other: {' needs '.join(cycle)}."
            advice = "Remove one depends_on, get_resource or get_attr between them."
            where = self.blueprint.definitions[cycle[0]].where
            self.fault(where.error("cycle", what, advice, "Circular Dependency Found"))

        return in_order({name: self.needs(name) for name in names}, report)

    def _named_by(self, name: str) -> Iterable[str | None]:
        definition = self.blueprint.definitions[name]
        for index, other in enumerate(definition.depends_on):
            is_off = other in self.blueprint.definitions and not self.has_resource(other)
            yield None if is_off else self._checked(other, definition.at("depends_on") / index)
        for expression, where in resources_named(definition.expressions, self):
            if next(resources_named(expression, self), None):
                what = "The name of a resource cannot come from another resource."
                raise where.error("bad-call", what, "Write the name, or use a parameter.")
            other = evaluate(expression, self)
            if isinstance(reveal(other), str):  # anything else is refused when the call is made
                yield self._checked(other, where)

    def _checked(self, name: Any, where: Location) -> str | None:
        try:
            with where.blamed(secrets=name):
                return self.existing(reveal(name))
        except TemplateError as error:
            self.fault(error)
            return None

    def _tolerated(self, read: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return read(*arguments)
        except TemplateError as error:
            self.fault(error)
            return UNKNOWN

    def _properties(self, definition: Definition, kind: ResourceType) -> Properties:
        where = definition.at("properties")
        given = self.evaluate(definition.properties, where)
        if self.blueprint.template is None:
            given = definition.adapt(given) if definition.adapt else given
            given = evaluate(_IN_A_GROUP.compile(given, where), self)
        try:
            properties = kind.check(given, where)
        except PartlyChecked as error:
            self.fault(error)
            return error.fields
        if isinstance(kind, DerivesProperties):
            return properties | kind.derive(properties, self.setting.site)
        return properties

    def _map(self, definition: Definition, key: str) -> Any:
        if (expression := getattr(definition, key)) is None:
            return {}
        value = opened(self.evaluate(expression, where := definition.at(key)))
        return value if is_unknown(value) else where.mapping(value, f"'{where.keys[-1]}'")

    def _update_policy(self, definition: Definition, kind: ResourceType) -> Any:
        policy = self._map(definition, "update_policy")
        if not policy or kind.update_policy is None:
            return policy
        owner = f"The update policy of {kind.name}"
        return check_fields(kind.update_policy, policy, owner, definition.at("update_policy"))

    def _deletion_policy(self, definition: Definition, kind: ResourceType) -> Any:
        if definition.deletion_policy is None:
            return Deletion.DELETE
        where = definition.at("deletion_policy")
        value = self.evaluate(definition.deletion_policy, where)
        if (name := reveal(value)) is None or not is_known(name):
            return name or Deletion.DELETE
        if (
            definition.dialect.is_hot
            and definition.dialect.version >= CONDITIONS_SINCE
            and str(name).islower()
        ):
            name = str(name).title()
        if name == Deletion.SNAPSHOT and not isinstance(kind, BacksUp):
            what = f"Hearth does not support the deletion policy 'Snapshot' on {definition.type}."
            advice = "Only a volume can be backed up. To keep anything else, use 'Retain'."
            raise where.error(
                "unsupported", what, advice, '"Snapshot" deletion policy not supported'
            )
        if name not in list(Deletion):
            what = f"{describe(value)} is not a deletion policy."
            raise where.error("bad-value", what, suggest(str(name), Deletion))
        return name

    def _external_id(self, definition: Definition, kind: ResourceType) -> Any:
        if definition.external_id is None:
            return None
        where = definition.at("external_id")
        value = self.evaluate(definition.external_id, where)
        with where.blamed():
            if value is not None and isinstance(kind, NestedType):
                raise Unacceptable("A nested stack cannot be external.", "Remove 'external_id'.")
            if is_known(value) and not isinstance(reveal(value), str | None):
                what = f"An external id cannot be {describe(value)}."
                raise Unacceptable(what, "Give the object's id, as text.")
        return value if not is_known(value) or reveal(value) else None
