from typing import Any

from django import forms

from orchestrator.sandbox.models import Tenant
from orchestrator.sandbox.traffic import PATTERNS
from orchestrator.sandbox.zones import ZONES

MOST_CONNECTIONS = 10_000_000
SUGGESTED_TRAFFIC = {"connections": 600, "pattern": "wave"}


class TrafficForm(forms.Form):
    connections = forms.IntegerField(min_value=0, max_value=MOST_CONNECTIONS)
    pattern = forms.ChoiceField(
        choices=[("", "Steady"), *((name, it.title) for name, it in PATTERNS.items())],
        required=False,
        help_text="A pattern starts low, and peaks at that number of connections.",
    )

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("pattern") and self.cleaned_data.get("connections") == 0:
            self.add_error("connections", "A pattern needs a peak. Try 600.")
        return self.cleaned_data


class SandboxForm(forms.ModelForm):  # type: ignore[type-arg]
    full_zones = forms.MultipleChoiceField(
        choices=[(it, it) for it in ZONES], required=False, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = Tenant
        fields = (
            "max_instances",
            "max_cores",
            "max_ram",
            "max_ports",
            "max_server_groups",
            "max_server_group_members",
            "max_networks",
            "max_routers",
            "max_floating_ips",
            "max_security_groups",
            "max_volumes",
            "max_gigabytes",
            "max_backups",
            "max_backup_gigabytes",
            "build_seconds",
            "app_seconds",
            "builds_fail",
            "backups_fail",
            "has_backup_service",
            "full_zones",
        )

    def quotas(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("max_")]
