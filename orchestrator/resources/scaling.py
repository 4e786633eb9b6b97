"""Autoscaling, shared by Heat's own types and the AWS-compatible ones."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cache, partial
from typing import Any, ClassVar, NamedTuple

from orchestrator.datatypes.rows import Sizing
from orchestrator.language.problems import Unacceptable
from orchestrator.language.template import Definition, check_resource_count
from orchestrator.language.values import is_known, reveal

from .base import Instance, Properties, ResourceType, Seen, Target
from .nesting import Blueprint, Canary, GroupSpec, Nest, NestedType, Rolling, substituted
from .webhooks import new_key, webhook

ZONE = "%zone%"


class GroupKeys(NamedTuple):
    min: str
    max: str
    desired: str
    cooldown: str


class ScalingGroup(NestedType):
    is_group = True
    keys: ClassVar[GroupKeys]
    """How this type spells the properties that every group has."""

    @abstractmethod
    def member(self, nest: Nest) -> Definition | None:
        """Return the definition of a member, or None if it is unknown in a plan."""

    @abstractmethod
    def rolling(self, properties: Properties, update_policy: Any) -> Rolling | None: ...

    def canary(self, properties: Properties) -> Canary | None:
        return None

    def validate(self, properties: Properties) -> None:
        keys = self.keys
        low, high, desired = (properties.get(key) for key in (keys.min, keys.max, keys.desired))
        if not is_known(low, high) or low is None or high is None:
            return
        if low > high:
            what = f"{keys.min} ({low}) is above {keys.max} ({high})."
            raise Unacceptable(what, f"Lower {keys.min} or raise {keys.max}.", at=keys.min)
        if desired is not None and is_known(desired) and not low <= desired <= high:
            what = f"{keys.desired} ({desired}) is outside the group's bounds."
            advice = f"Give a size from {low} to {high}, or change {keys.min} or {keys.max}."
            raise Unacceptable(what, advice, at=keys.desired)

    def blueprint(self, nest: Nest) -> Blueprint:
        low, high, desired, cooldown = (reveal(nest.me.properties.get(key)) for key in self.keys)
        if nest.live_size is not None and (nest.keep_size or desired is None):
            desired = nest.live_size
        member, zones = self.member(nest), self.zones(nest.me.properties)
        if member is None or not is_known(low, high, desired, zones):
            return Blueprint({}, nest.where, member=member, is_known=False)
        size = clamp(desired or 0, low, high)
        check_resource_count(size, nest.where)
        sizing = Sizing(low, size, high, cooldown if isinstance(cooldown, int) else 0)
        in_zone = cache(lambda zone: replace(member, adapt=partial(substituted, ZONE, zone)))
        group = GroupSpec(
            size,
            names=lambda: iter(nest.new_name, None),
            define=lambda name, zone: in_zone(zone) if zone else member,
            has_fixed_names=False,
            rolling=self.rolling(nest.me.properties, nest.update_policy),
            canary=self.canary(nest.me.properties),
            zones=zones,
        )
        sample = in_zone(zones[0]) if zones else member
        return Blueprint({}, nest.where, sizing=sizing, member=sample, group=group)


class Measure(Enum):
    CHANGE = auto()
    EXACT = auto()
    PERCENT = auto()


@dataclass(frozen=True)
class Adjustment:
    group: str
    measure: Measure
    amount: float
    least_step: int = 0
    cooldown: float | None = None
    """None means the group's cooldown."""

    def __str__(self) -> str:
        if self.measure is Measure.EXACT:
            return f"Sets the size to {self.amount:g}"
        unit = "%" if self.measure is Measure.PERCENT else ""
        return (
            f"{'Shrinks' if self.amount < 0 else 'Grows'} its group by {abs(self.amount):g}{unit}"
        )

    @property
    def may_shrink(self) -> bool:
        return self.measure is Measure.EXACT or self.amount < 0

    def wanted_size(self, size: int) -> int:
        """Return the adjusted size, before the group's bounds are applied."""
        if self.measure is Measure.EXACT:
            return int(self.amount)
        if self.measure is Measure.CHANGE:
            return size + int(self.amount)
        change = abs(size * self.amount / 100)
        step = max(math.ceil(change) if change < 1 else math.floor(change), self.least_step)
        return size + (step if self.amount > 0 else -step if self.amount else 0)


class PolicyKeys(NamedTuple):
    group: str
    measure: str
    amount: str
    least_step: str
    cooldown: str


class ScalingPolicy(ResourceType):
    keys: ClassVar[PolicyKeys]
    measures: ClassVar[Mapping[str, Measure]]

    def validate(self, properties: Properties) -> None:
        keys = self.keys
        measure, amount = properties[keys.measure], properties[keys.amount]
        if not is_known(measure) or self.measures[measure] is Measure.PERCENT:
            return
        if keys.least_step in properties:
            what = f"{keys.least_step} applies only to adjustments by percent."
            raise Unacceptable(what, f"Remove it, or change {keys.measure}.", at=keys.least_step)
        if is_known(amount) and amount % 1:
            what = f"A group cannot be adjusted by {amount} members."
            raise Unacceptable(what, "Give a whole number.", at=keys.amount)

    def create(self, target: Target) -> Seen:
        return Seen(id=target.name, attributes=new_key(target.random))

    def read(self, me: Instance, name: str) -> Any:
        return None if name == "show" else webhook(me)

    def adjustment(self, properties: Properties) -> Adjustment:
        group, measure, amount, step, cooldown = (reveal(properties.get(key)) for key in self.keys)
        return Adjustment(group, self.measures[measure], amount, step or 0, cooldown)


def clamp(size: int, low: int, high: int) -> int:
    return max(low, min(size, high))
