"""A template's parameters as a form."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from django import forms
from django.conf import settings

from orchestrator import commands
from orchestrator.cloud.lookups import LISTINGS
from orchestrator.language.bundle import Bundle
from orchestrator.language.coercion import BOOLEAN, JSON, LIST, NUMBER, STRING
from orchestrator.language.hiding import keeping_hidden
from orchestrator.language.parameters import Parameter
from orchestrator.language.problems import Unacceptable
from orchestrator.language.template import ParameterGroup
from orchestrator.sandbox.permissive import is_permissive, set_permissive

from ..models import Draft
from .editing import as_shown, with_original_bytes

LONGEST_TIMEOUT_MINUTES = 60 * 24 * 365
_STACK_FIELDS = ("name", "timeout_minutes", "rollback", "is_permissive")


class ParameterField(forms.Field):
    """A parameter's value. `blank_means` is the ticked choice from `blank_choices`, if any."""

    def __init__(self, parameter: Parameter, preset: Any, stored: Any, blank_means: Any) -> None:
        self._parameter, self._preset, self._stored = parameter, preset, stored
        self._blank_means = blank_means
        self._current = current = preset if stored is None else stored
        self._allowed = next((it.choices for it in parameter.constraints if it.choices), ())
        unlisted = [it for it in parameter.constraints if not it.choices]
        rules = [it.description or f"It must {it.rule}." for it in unlisted]
        super().__init__(
            label=parameter.label,
            help_text=" ".join(filter(None, [parameter.description, *rules])),
            required=current is None,
            initial="" if parameter.hidden else self._text(current),
            widget=self._widget(current),
        )

    @property
    def blank_choices(self) -> dict[str, str]:
        """What else a blank field can mean, where it would mean "no value" or "keep the secret"."""
        choices, parameter = {}, self._parameter
        if (parameter.hidden or self._current is None) and self._current != "":
            with suppress(Unacceptable):
                parameter.accept("")
                choices["empty"] = "Use an empty value"
        if parameter.hidden and self._stored is not None and self._preset is not None:
            choices["default"] = "Go back to the default"
        return choices

    def to_python(self, value: Any) -> Any:
        """The value to store, or None where the files' own value should apply.

        A default that is left alone is thus not stored, and follows later templates.
        """
        parameter = self._parameter
        if not value and self._blank_means in self.blank_choices:
            return "" if self._blank_means == "empty" else None
        if value is None or (text := as_shown(value)) == self.initial:
            return self._stored
        is_blank = not text and parameter.kind not in (STRING, LIST)
        if is_blank or text == self._text(self._preset):
            return None
        is_edit = isinstance(self._current, str) and not parameter.hidden
        return with_original_bytes(text, self._current) if is_edit else text

    def validate(self, value: Any) -> None:
        if (effective := self._preset if value is None else value) is None:
            raise forms.ValidationError("This parameter has no default, so it needs a value.")
        try:
            self._parameter.accept(effective)
        except Unacceptable as fault:
            raise forms.ValidationError(str(fault)) from None

    def _text(self, value: Any) -> str:
        kind = self._parameter.kind
        if isinstance(value, list) and kind is LIST:
            return ",".join(map(str, value))
        if isinstance(value, dict | list):
            return json.dumps(value, indent=2, ensure_ascii=False)
        if kind is BOOLEAN:
            with suppress(KeyError):  # a bad value is shown as it was written
                return json.dumps(BOOLEAN.convert(value))
        if kind is NUMBER and self._allowed:  # "1.0" is the choice 1
            with suppress(TypeError, ValueError):
                number = NUMBER.convert(value)
                value = next((it for it in self._allowed if NUMBER.convert(it) == number), value)
        return "" if value is None else as_shown(str(value))

    def _widget(self, current: Any) -> forms.Widget:
        parameter, text = self._parameter, self._text(current)
        if parameter.hidden:
            state = "Empty" if current == "" else "Set"
            hint = "" if current is None else f"{state}. Type to replace it."
            return forms.PasswordInput({"placeholder": hint, "autocomplete": "new-password"})
        if choices := self._allowed or ((True, False) if parameter.kind is BOOLEAN else ()):
            texts = [self._text(choice) for choice in choices]
            return forms.Select(choices=[(it, it) for it in texts + [text] * (text not in texts)])
        if parameter.kind is JSON or "\n" in text:
            return forms.Textarea({"rows": 4, "spellcheck": "false"})
        listed = (it.lookup for it in parameter.constraints if it.lookup in LISTINGS)
        in_cloud = {"data-constraint": next(listed, False), "data-list": parameter.kind is LIST}
        return forms.TextInput({"spellcheck": "false", **in_cloud})


class ParametersForm(forms.Form):
    use_required_attribute = False

    name = forms.CharField(label="Stack name")
    timeout_minutes = forms.IntegerField(
        label="Timeout in minutes",
        help_text="What is unfinished by then fails, and says what it was waiting for.",
        min_value=1,
        max_value=LONGEST_TIMEOUT_MINUTES,
    )
    rollback = forms.BooleanField(label="Roll back if it fails", required=False)
    is_permissive = forms.BooleanField(
        label="Make up what the template expects",
        help_text="Images, networks, keys, quota and guests' signals. This holds for the whole"
        " sandbox until it is unticked, and the Sandbox page lists what was made up.",
        required=False,
    )

    def __init__(self, draft: Draft, data: Mapping[str, Any] | None = None) -> None:
        initial = {"name": draft.name, "timeout_minutes": draft.timeout_minutes}
        super().__init__(data, initial=initial | {"rollback": draft.rollback})
        self._draft, bundle = draft, Bundle(draft.source, settings.HEARTH_LIMITS)
        self.template = bundle.main
        if draft.project.is_simulated:
            self.initial["is_permissive"] = is_permissive(draft.project.id)
        else:
            del self.fields["is_permissive"]
        if draft.typed_values:
            self.initial.update({name: draft.typed_values.get(name) for name in _STACK_FIELDS})
        if draft.stack_id is not None:
            self.initial["name"] = draft.name
        self.fields["name"].disabled = draft.stack_id is not None
        for name, parameter in self.template.parameters.items():
            stored = bundle.source.parameters.get(name)
            blank_means = self.data.get(f"blank-{_key(name)}")
            field = ParameterField(parameter, bundle.preset(name), stored, blank_means)
            self.fields[_key(name)] = field

    def groups(self) -> Iterator[tuple[ParameterGroup, list[forms.BoundField]]]:
        groups = self.template.groups
        grouped = {name for group in groups for name in group.names}
        rest = tuple(name for name in self.template.parameters if name not in grouped)
        others = ParameterGroup("Other parameters" if groups else "Parameters", "", rest)
        for group in (*groups, others):
            if group.names:
                yield group, [self[_key(name)] for name in group.names]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            if self._draft.stack_id is None:
                commands.check_name(self._draft.project, name)
        except commands.Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return name

    def save(self, now: datetime) -> None:
        if self._changes_the_sandbox():
            set_permissive(self._draft.project.id, now, self["is_permissive"].data)
        self.keep_in_draft()
        self._draft.step = "parameters"
        self._draft.save()

    def keep_in_draft(self) -> None:
        """Put the values into the draft, invalid ones too: the template may be what is wrong, and
        the page cannot carry a secret back. The caller saves the draft.
        """
        self.full_clean()
        draft, cleaned = self._draft, self.cleaned_data
        fields = {name: self[_key(name)] for name in self.template.parameters}
        values = {name: bound.field.to_python(bound.data) for name, bound in fields.items()}
        given = {name: value for name, value in values.items() if value is not None}
        before = draft.source
        after = replace(before, parameters=given)
        draft.source = keeping_hidden(after, before, limits=settings.HEARTH_LIMITS)
        draft.name = cleaned.get("name", draft.name)
        draft.timeout_minutes = cleaned.get("timeout_minutes", draft.timeout_minutes)
        draft.rollback = cleaned["rollback"]
        is_unsettled = self._changes_the_sandbox() or any(it in self.errors for it in _STACK_FIELDS)
        typed = {name: self[name].data for name in _STACK_FIELDS if name in self.fields}
        draft.typed_values = typed if is_unsettled else None

    def _changes_the_sandbox(self) -> bool:
        project = self._draft.project
        return project.is_simulated and self["is_permissive"].data != is_permissive(project.id)


def adopt_typed_values(draft: Draft) -> None:
    """Move autosaved values into the draft's source, once their page has been left.

    Autosave does not do it, or a secret that was typed and then erased would replace the old one.
    """
    if draft.typed_values:
        ParametersForm(draft, draft.typed_values).keep_in_draft()
        draft.save(update_fields=["content", "name", "timeout_minutes", "rollback", "typed_values"])


def _key(name: str) -> str:
    return f"parameter-{name}"
