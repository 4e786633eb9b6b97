"""The parameters, conditions and resources that a stack's template functions can read."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from orchestrator.datatypes.status import RepairScope
from orchestrator.language.bundle import Bundle
from orchestrator.language.document import Location
from orchestrator.language.expressions import evaluate
from orchestrator.language.problems import TemplateError, Unacceptable, suggest
from orchestrator.language.registry import Registry
from orchestrator.language.sizes import Budget
from orchestrator.language.values import UNKNOWN, describe, is_known, lift, reveal
from orchestrator.language.versions import FACADE_KEYS
from orchestrator.resources.base import Instance, Site
from orchestrator.resources.contract.protocols import chosen_region
from orchestrator.resources.nesting import Blueprint, NoSuchMember, stack_arn

AWS_REGION = "ap-southeast-1"  # Heat reports this region on every cloud


@dataclass(frozen=True)
class Setting:
    """A stack's place in the tree."""

    site: Site
    stack_id: Any
    stack_name: Any
    registry: Registry
    rollback_to: int = 0
    """In a rollback, the revision being restored."""
    repair_scope: RepairScope = RepairScope.NOTHING
    dead_servers: Collection[str] = ()
    enclosing_files: frozenset[str] = frozenset()
    facade: Mapping[str, Any] | None = None
    """The metadata and policies of the resource that holds the stack, for `resource_facade`."""
    is_moved: bool = False
    """Whether an enclosing resource has set the stack's region."""
    path: tuple[str, ...] = ()
    """The names of the resources that hold the stack, outermost first."""
    backups: Mapping[str, str] = field(default_factory=dict)
    """In a restore, as in `Apply`."""
    restored_in: int | None = None
    """The revision of a restore that is running. What it has made already is not made again."""

    def inside(self, name: str, file: str, holder: Any, stack: Any) -> "Setting":
        """Return the setting of the nested stack of resource `name`, which is defined in `file`.

        In a plan, `stack` is None if it does not exist yet.
        """
        region = reveal(chosen_region(holder.type, holder.properties))
        return replace(
            self,
            site=replace(self.site, region=region) if region else self.site,
            is_moved=self.is_moved or bool(region),
            stack_id=stack.id if stack else UNKNOWN,
            stack_name=stack.name if stack else UNKNOWN,
            path=(*self.path, name),
            registry=self.registry.inside(name),
            enclosing_files=self.enclosing_files | {file},
            facade={key: getattr(holder, key) for key in FACADE_KEYS},
        )


class StackScope:
    def __init__(
        self,
        bundle: Bundle,
        blueprint: Blueprint,
        setting: Setting,
        instance: Callable[[str], Instance],
    ) -> None:
        self.bundle, self.blueprint, self.setting = bundle, blueprint, setting
        self.instance, self.limits, self.budget = instance, bundle.limits, Budget(bundle.limits)
        is_hot = blueprint.template is None or blueprint.template.dialect.is_hot
        identity = setting.site.project_id, setting.stack_name, setting.stack_id
        self._parameters = {**pseudo_parameters(*identity, is_hot=is_hot), **blueprint.parameters}
        self._conditions: dict[str, Any] = {}
        self._weighing: list[str] = []

    def fault(self, error: TemplateError) -> None:
        raise error

    def check_inactive(self, expression: Any) -> None:
        """Check an expression that is not used, such as an untaken branch. Only a plan does."""

    def parameter(self, name: str) -> Any:
        if name not in self._parameters:
            what, advice = f"There is no parameter '{name}'.", suggest(name, self._parameters)
            heat = f"The Parameter ({name}) was not provided."
            raise Unacceptable(what, advice, code="unknown-parameter", heat=heat)
        return self._parameters[name]

    def allows(self, condition: Any, where: Location) -> Any:
        """Whether the condition of a resource or output holds. In a plan it may be unknown."""
        if condition is None:
            return True
        try:
            with where.blamed():
                return self.holds(evaluate(condition, self))
        except TemplateError as error:
            self.fault(error)
            return UNKNOWN

    def holds(self, condition: Any) -> Any:
        """Evaluate a condition, given as a boolean or as a condition's name."""
        name = reveal(condition)
        if name is None or isinstance(name, bool) or not is_known(name):
            return True if name is None else name
        named = self.blueprint.template.conditions if self.blueprint.template else {}
        if not isinstance(name, str) or name not in named:
            what = f"There is no condition {describe(condition)}."
            raise Unacceptable(what, suggest(str(name), named), code="unknown-condition")
        if name not in self._conditions:
            self._conditions[name] = self._weigh(name, named[name].expression, named[name].where)
        return self._conditions[name]

    def has_resource(self, name: str) -> bool:
        if (definition := self.blueprint.definitions.get(name)) is None:
            return False
        return definition.condition is None or bool(
            self.allows(definition.condition, definition.at("condition"))
        )

    def existing(self, name: str) -> str:
        heat = f'The specified reference "{name}" is incorrect.'
        if name not in (names := self.blueprint.definitions):
            what = f"There is no resource '{name}'."
            raise Unacceptable(what, suggest(name, names), code="unknown-resource", heat=heat)
        if not self.has_resource(name):
            what = f"Resource '{name}' is switched off by its condition."
            advice = "Give this the same condition, or wrap it in an 'if'."
            raise Unacceptable(what, advice, code="disabled-resource", heat=heat)
        return name

    def reference(self, resource: str) -> Any:
        return self.instance(self.existing(resource)).reference

    def attribute(self, resource: str, name: str, path: Sequence[Any], where: Location) -> Any:
        instance = self.instance(self.existing(resource))
        if new := instance.type.old_attributes.get(name):
            where.warn("old-spelling", f"The attribute '{name}' is outdated.", f"Use '{new}'.")
        try:
            return instance.attribute(name, path)
        except NoSuchMember as absence:
            if where.keys[0] in ("outputs", "Outputs"):
                raise
            where.warn("unknown-member", f"{absence.what} This is null.", absence.advice)
            return None

    def attributes(self, resource: str) -> Any:
        instance = self.instance(self.existing(resource))
        return instance.type.read_all(instance)

    def facade(self, key: str) -> Any:
        if self.setting.facade is None:
            raise Unacceptable("No resource holds this stack.", "Use it as a child template.")
        return self.setting.facade[key]

    def mappings(self) -> Any:
        return self.blueprint.template.mappings if self.blueprint.template else {}

    def file(self, name: str, where: Location) -> str:
        return self.bundle.files[self.bundle.locate(name, where)]

    def zones(self) -> Any:
        return self.bundle.zones(self.setting.site.region if self.setting.is_moved else "")

    def _weigh(self, name: str, expression: Any, where: Location) -> Any:
        if name in self._weighing:
            what = f"These conditions need each other: {', '.join(self._weighing)}."
            raise where.error("cycle", what, "Spell one of them out.")
        self._weighing.append(name)
        try:
            outcome = reveal(evaluate(expression, self))
        except RecursionError:
            what = "Conditions refer to conditions too many levels deep."
            raise where.error("too-big", what, "Spell some of them out.") from None
        finally:
            self._weighing.pop()
        if is_known(outcome) and not isinstance(outcome, bool):
            what = f"Condition '{name}' is neither true nor false."
            raise where.error("bad-shape", what, "Compare it with 'equals', or use a boolean.")
        return outcome


def pseudo_parameters(project_id: str, name: Any, stack_id: Any, *, is_hot: bool) -> dict[str, Any]:
    if is_hot:
        return {"OS::stack_id": stack_id, "OS::stack_name": name, "OS::project_id": project_id}
    arn = lift(stack_arn, project_id, name, stack_id)
    return {"AWS::StackId": arn, "AWS::StackName": name, "AWS::Region": AWS_REGION}
