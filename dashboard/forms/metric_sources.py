from django import forms

from orchestrator.commands import metric_sources
from orchestrator.models import MetricSource, Project

from .widgets import PRIVATE, WriteOnlyInput

_MOST_CA_BYTES = 1024 * 1024


class MetricSourceForm(forms.Form):
    name = forms.CharField(help_text="What templates call it. A source of that name is replaced.")
    url = forms.CharField(
        label="URL",
        widget=WriteOnlyInput({"placeholder": "https://prometheus.example.com:9090", **PRIVATE}),
        help_text="For basic authentication, write https://USER:PASSWORD@HOST.",
    )
    token = forms.CharField(label="Bearer token", required=False, widget=WriteOnlyInput(PRIVATE))
    ca = forms.FileField(
        label="CA certificate", required=False, help_text="In PEM format, if the CA is private."
    )

    def clean_ca(self) -> str:
        if not (upload := self.cleaned_data["ca"]):
            return ""
        if upload.size > _MOST_CA_BYTES:
            raise forms.ValidationError("The file is larger than 1 MiB.")
        return str(upload.read().decode(errors="replace"))

    def store(self, project: Project) -> tuple[MetricSource, bool] | None:
        """The source, and whether it is new. None if the form has errors."""
        if self.is_valid():
            try:
                return metric_sources.store(project, **self.cleaned_data)
            except metric_sources.BadSource as fault:
                self.add_error(fault.field, str(fault))
        return None
