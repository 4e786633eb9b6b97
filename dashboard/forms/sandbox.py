from django import forms

from orchestrator.sandbox.models import Tenant


class SandboxForm(forms.ModelForm):  # type: ignore[type-arg]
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
            "build_seconds",
            "builds_fail",
        )

    def quotas(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith("max_")]
