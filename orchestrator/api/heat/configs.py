"""The software configs API: standalone configs, those in stacks, and deployments' derived ones."""

from datetime import datetime
from http import HTTPStatus
from typing import Any

from django.http import HttpResponse

from orchestrator.engine.state.software_configs import (
    as_instance,
    configs_in_stacks,
    deployments_in_stacks,
    loose_configs,
)
from orchestrator.json_bodies import Shape
from orchestrator.language.values import masked, reveal, secret
from orchestrator.models import Resource, SoftwareConfig
from orchestrator.models.locking import writing_alone
from orchestrator.resources.base import Site
from orchestrator.resources.configs import UNGROUPED, Config

from .calls import Call, Json, timestamp
from .errors import bad_request, not_found, not_supported
from .inputs import page

LONGEST_NAME = 255
_ROW_ID_LENGTH = 36
_SUMMARY = ("id", "name", "group", "creation_time")
_NAMED: Shape = ([{"name": str}], None)
_CONFIG: dict[str, Shape] = {
    "name?": (str, None),
    "group?": (str, None),
    "config?": (str, dict, None),
    "inputs?": _NAMED,
    "outputs?": _NAMED,
    "options?": (dict, None),
}


def index(call: Call) -> Json:
    rows: list[Any] = [*loose_configs(call.project), *configs_in_stacks(call.project)]
    by_id = {row.id: row for row in sorted(rows, key=lambda row: (row.created_at, row.id))[::-1]}
    shown = (show_config(by_id[it], reveals=False) for it in page(list(by_id), call.query))
    return {"software_configs": [{key: it[key] for key in _SUMMARY} for it in shown]}


def create(call: Call) -> Json:
    body, runtime = call.body(_CONFIG), call.runtime
    if len(name := body.get("name") or "") > LONGEST_NAME:
        raise bad_request(f"'name' may be up to {LONGEST_NAME} characters long.")
    properties = {
        "group": body.get("group") or UNGROUPED,
        "config": secret(body.get("config")),  # any part of it may be a password
        "inputs": [{"type": "String", **it} for it in body.get("inputs") or ()],
        "outputs": [
            {"type": "String", "error_output": False, **it} for it in body.get("outputs") or ()
        ],
        "options": body.get("options") or {},
    }
    with writing_alone():
        config = call.project.configs.create(
            id=runtime.new_id(), name=name, properties=properties, created_at=runtime.now()
        )
    return {"software_config": show_config(config)}


def show(call: Call, config_id: str) -> Json:
    call.require_member("read a config")
    loose, held = loose_configs(call.project), configs_in_stacks(call.project)
    if row := loose.filter(id=config_id).first() or held.filter(id=config_id).first():
        return {"software_config": show_config(row)}
    for deployment in deployments_in_stacks(call.project).filter(id=config_id[:_ROW_ID_LENGTH]):
        if (derived := derived_config(deployment)) and derived["id"] == config_id:
            return {"software_config": derived}
    raise not_found("Software Config", config_id)


def delete(call: Call, config_id: str) -> HttpResponse:
    if held := configs_in_stacks(call.project).filter(id=config_id).first():
        raise belongs_to_a_stack(held)
    with writing_alone():
        if call.project.deployments.filter(config=config_id).exists():
            raise bad_request("A deployment uses this config. Delete that first.")
        config = loose_configs(call.project).filter(id=config_id)
        if not config.update(deleted_at=call.runtime.now()):
            raise not_found("Software Config", config_id)
    return HttpResponse(status=HTTPStatus.NO_CONTENT)


def belongs_to_a_stack(row: Resource) -> Exception:
    return not_supported(f"This is '{row.name}' of the stack '{row.root.name}'. Update that stack.")


def show_config(row: SoftwareConfig | Resource, *, reveals: bool = True) -> Json:
    me = as_instance(row, Site("", ""))
    assert isinstance(me.type, Config)
    described = me.type.describe(me)
    return _dated(reveal(described) if reveals else masked(described), row.created_at)


def derived_config(deployment: Resource) -> Json | None:
    """The deployment's config with its input values filled in, as the server's agent gets it."""
    offer = reveal(deployment.attributes.get("offer"))
    return _dated(offer, deployment.started_at) if offer else None


def _dated(config: Json, moment: datetime | None) -> Json:
    return config | {"creation_time": timestamp(moment)}
