"""The settings under which a group's history is replayed. An empty field keeps today's value."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from django import forms

from dashboard.presenters.scaling.chart import RANGES
from dashboard.presenters.scaling.rules import Rule
from orchestrator.autoscaling.sizing import Group
from orchestrator.resources.hearth.target import TargetRule

MOST_MEMBERS = 1_000_000
LONGEST_SECONDS = 7 * 86400
SMALLEST_GOAL = 1e-9


class ReplayForm(forms.Form):
    range = forms.ChoiceField(choices=[(it, it) for it in RANGES], widget=forms.HiddenInput)

    def __init__(self, data: Mapping[str, Any] | None, group: Group, rules: Sequence[Rule]) -> None:
        super().__init__(data, auto_id="replay_%s")
        self._group = group
        by_path = {it.path: it for it in rules}
        for number, target in enumerate(group.targets):
            rule = by_path.get(target.name)
            of = f" ({target.name})" if len(group.targets) > 1 else ""
            self.fields[f"goal_{number}"] = forms.FloatField(
                label=("Average" if target.is_average else "Per member") + of,
                min_value=0,
                initial=_unless_hidden(rule, "average" if target.is_average else "per_member"),
                required=False,
            )
            self.fields[f"scale_in_after_{number}"] = _seconds(
                f"Scale in after, s{of}", _unless_hidden(rule, "scale_in_after")
            )
        for name, label in {"min": "Minimum", "max": "Maximum"}.items():
            self.fields[name] = forms.IntegerField(
                label=label,
                min_value=0,
                max_value=MOST_MEMBERS,
                initial=getattr(group, name),
                required=False,
            )
        self.fields["boot_seconds"] = _seconds("Boot time, s", round(group.boot_seconds))

    def clean(self) -> dict[str, Any]:
        for name in (f"goal_{number}" for number in range(len(self._group.targets))):
            if self._given(name, SMALLEST_GOAL) < SMALLEST_GOAL:
                self.add_error(name, "Give more than 0.")
        low, high = self._given("min", self._group.min), self._given("max", self._group.max)
        if low > high and "max" not in self.errors:
            self.add_error("max", f"Give at least the minimum, {low:,}.")
        return self.cleaned_data

    def tried(self) -> Group:
        group = self._group
        return replace(
            group,
            min=self._given("min", group.min),
            max=self._given("max", group.max),
            boot_seconds=self._given("boot_seconds", group.boot_seconds),
            targets=[self._target(number, it) for number, it in enumerate(group.targets)],
            protected=0,
        )

    def _target(self, number: int, target: TargetRule) -> TargetRule:
        return replace(
            target,
            per_member=self._given(f"goal_{number}", target.per_member),
            scale_in_after=self._given(f"scale_in_after_{number}", target.scale_in_after),
        )

    def _given(self, name: str, default: Any) -> Any:
        return default if (value := self.cleaned_data.get(name)) is None else value


def _seconds(label: str, initial: object) -> forms.FloatField:
    return forms.FloatField(
        label=label, min_value=0, max_value=LONGEST_SECONDS, initial=initial, required=False
    )


def _unless_hidden(rule: Rule | None, name: str) -> str | None:
    return f"{rule.properties[name]:.10g}" if rule and not rule.hides(name) else None
