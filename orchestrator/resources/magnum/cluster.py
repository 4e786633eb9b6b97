from dataclasses import replace

from orchestrator.cloud.client import Json

from ..base import Phase, Properties, Seen, Target
from ..heat.values import Nothing
from ..rest import AsyncRestType, InMap
from ..schema import Integer, String
from .base import MagnumType
from .cluster_template import EXAMPLE

_ACTIONS = ("CREATE", "UPDATE", "DELETE", "ROLLBACK", "RESUME")


class Cluster(MagnumType, AsyncRestType):
    """A Kubernetes cluster."""

    name = "OS::Magnum::Cluster"
    path, holds_data = "/clusters", "cluster"
    marker = InMap("labels")
    states = {
        "CREATE_COMPLETE": Phase.READY,
        **{f"{it}_IN_PROGRESS": Phase.BUSY for it in _ACTIONS},
        **{f"{it}_FAILED": Phase.FAILED for it in _ACTIONS},
        "DELETE_COMPLETE": None,
    }
    # Magnum changes only `node_count`. As in Heat, the others are sent for it to refuse, which is
    # better than a replacement.
    properties = {
        "name": String("Its name."),
        "cluster_template": String(
            "Its template's name or id.", required=True, refers_to="cluster_template"
        ),
        "keypair": String(
            "A key pair, in place of the template's.", refers_to="keypair", shown_as=["keypair"]
        ),
        "node_count": Integer(
            "The number of workers. Lowering it deletes some, with what they hold.",
            default=1,
            min=1,
            in_place=True,
            erases_if_lowered=True,
            shown_as=["node_count"],
        ),
        "master_count": Integer("The number of masters.", default=1, min=1, in_place=True),
        "discovery_url": String(
            "Where etcd's members find each other.", in_place=True, shown_as=["discovery_url"]
        ),
        "create_timeout": Integer(
            "Minutes that its creation may take, or 0 for any.", default=60, min=0, in_place=True
        ),
    }
    attributes = {
        "name": "Its name.",
        "api_address": "The URL of its API.",
        "master_addresses": "Its masters' addresses.",
        "node_addresses": "Its workers' addresses.",
        "master_count": "The number of masters.",
        "node_count": "The number of workers.",
        "status": "Its status.",
        "status_reason": "The reason for its status.",
        "coe_version": "The version of Kubernetes.",
        "container_version": "The version of the container runtime.",
        "discovery_url": "Where etcd's members find each other.",
        "cluster_template_id": "Its template's id.",
        "keypair": "Its key pair's name.",
        "create_timeout": "Minutes that its creation could take.",
        "stack_id": "The id that Magnum's driver has for it.",
    }
    renamed = {"keypair": "keypair"}
    example = f"""
        template:{EXAMPLE}
        it:
          type: OS::Magnum::Cluster
          properties: {{cluster_template: {{get_resource: template}}}}
    """
    example_change = {"node_count": 2}

    def create(self, target: Target) -> Seen:
        """The answer holds only the id. Unless they are merged, labels replace the template's."""
        made = self.post(target, self.fields_to_create(target) | {"merge_labels": True})
        return Seen(Phase.BUSY, made["uuid"], "Creating")

    def fields_to_update(self, target: Target) -> Json:
        return self.fields(target, {*target.changed} - {"create_timeout"})

    def properties_in(self, shown: Json) -> Properties:
        found = super().properties_in(shown)
        return {name: it for name, it in found.items() if name != "create_timeout"}

    def update(self, target: Target) -> Seen | None:
        seen = super().update(target)
        if not (seen and seen.phase is Phase.READY and "node_count" in target.changed):
            return seen
        # For a moment after it has accepted a change, Magnum shows the earlier status.
        if (seen.properties or {})["node_count"] != target.properties["node_count"]:
            return replace(seen, phase=Phase.BUSY, detail="Waiting for Magnum to resize it")
        return seen

    def describe(self, shown: Json, phase: Phase) -> str:
        reason = shown.get("status_reason") if phase is Phase.FAILED else ""
        return f"{super().describe(shown, phase)} {reason or ''}".rstrip()


class Bay(Nothing):
    """The forerunner of a cluster, which Magnum has dropped. As in Heat, it creates nothing."""

    name = "OS::Magnum::Bay"
