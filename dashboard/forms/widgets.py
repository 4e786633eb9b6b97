"""Inputs for text that holds secrets."""

from typing import Any

from django import forms

PRIVATE = {"spellcheck": "false", "autocomplete": "off"}


class _WriteOnly(forms.Widget):
    def format_value(self, value: Any) -> None:
        """Never render the submitted text."""


class WriteOnlyInput(_WriteOnly, forms.TextInput):
    pass


class WriteOnlyTextarea(_WriteOnly, forms.Textarea):
    pass
