"""The software deployments API. Deployments that belong to a stack are read-only here."""

from http import HTTPStatus

from django.http import HttpResponse

from orchestrator.datatypes.status import State
from orchestrator.engine.state.software_configs import deployments_in_stacks, loose_configs
from orchestrator.json_bodies import Shape
from orchestrator.language.values import reveal
from orchestrator.models import Project, Resource, SoftwareDeployment
from orchestrator.models.locking import writing_alone

from .calls import Call, Json, timestamp
from .configs import LONGEST_NAME, belongs_to_a_stack, derived_config, show_config
from .errors import bad_request, not_found

_SHORT = ("server_id", "action", "status")
_CHANGES: dict[str, Shape] = {
    **{f"{key}?": (str, None) for key in ("config_id", "action", "status", "status_reason")},
    **{f"{key}?": (dict, None) for key in ("input_values", "output_values")},
}
_FIELDS = ("server_id", *(key.removesuffix("?") for key in _CHANGES))


def index(call: Call) -> Json:
    call.require_member("read deployments")
    loose, held = _on_server(call.project, call.query.get("server_id"))
    return {"software_deployments": [*map(_show, loose), *map(_show_held, held)]}


def metadata(call: Call, server_id: str) -> Json:
    call.require_member("read deployments")
    return {"metadata": configs_for(call.project, server_id)}


def configs_for(project: Project, server_id: str) -> list[Json]:
    """The configs that a server's agent should apply, in order."""
    loose, held = _on_server(project, server_id)
    configs = [*(show_config(it.config) for it in loose), *filter(None, map(derived_config, held))]
    return sorted(configs, key=lambda config: config["name"])


def show(call: Call, deployment_id: str) -> Json:
    call.require_member("read a deployment")
    held = deployments_in_stacks(call.project).filter(id=deployment_id).first()
    if held and derived_config(held):
        return {"software_deployment": _show_held(held)}
    if (loose := call.project.deployments.filter(id=deployment_id).first()) is None:
        raise not_found("Deployment", deployment_id)
    return {"software_deployment": _show(loose)}


def create(call: Call) -> Json:
    body, runtime = call.body({**_CHANGES, "config_id": str, "server_id": str}), call.runtime
    row = SoftwareDeployment(id=runtime.new_id(), project=call.project, created_at=runtime.now())
    with writing_alone():
        return _save(call, row, body)


def update(call: Call, deployment_id: str) -> Json:
    body = call.body(_CHANGES) | {"server_id": None}
    with writing_alone():
        row = _loose(call, deployment_id)
        row.updated_at = call.runtime.now()
        return _save(call, row, body)


def delete(call: Call, deployment_id: str) -> HttpResponse:
    with writing_alone():
        _loose(call, deployment_id).delete()
    return HttpResponse(status=HTTPStatus.NO_CONTENT)


def _loose(call: Call, deployment_id: str) -> SoftwareDeployment:
    if held := deployments_in_stacks(call.project).filter(id=deployment_id).first():
        raise belongs_to_a_stack(held)
    if (row := call.project.deployments.filter(id=deployment_id).first()) is None:
        raise not_found("Deployment", deployment_id)
    return row


def _save(call: Call, row: SoftwareDeployment, body: Json) -> Json:
    if any(len(body.get(key) or "") > LONGEST_NAME for key in _SHORT):
        raise bad_request(f"{', '.join(_SHORT)} may each be up to {LONGEST_NAME} characters long.")
    for key in filter(body.get, _FIELDS):
        setattr(row, key, body[key])
    if not loose_configs(call.project).filter(id=row.config_id).exists():
        raise not_found("Software Config", row.config_id or "", " among those that the API made")
    row.save()
    return {"software_deployment": _show(row)}


def _on_server(
    project: Project, server: str | None
) -> tuple[list[SoftwareDeployment], list[Resource]]:
    loose = project.deployments.select_related("config").order_by("created_at")
    held = filter(derived_config, deployments_in_stacks(project).order_by("created_at"))
    if not server:
        return list(loose), list(held)
    wanted = [row for row in held if reveal(row.properties["server"]) == server]
    return list(loose.filter(server_id=server)), wanted


def _show(row: SoftwareDeployment) -> Json:
    times = {"creation_time": timestamp(row.created_at), "updated_time": timestamp(row.updated_at)}
    return {key: getattr(row, key) for key in ("id", *_FIELDS)} | times


def _show_held(row: Resource) -> Json:
    given, known = reveal(row.properties), reveal(row.attributes)
    # The resource may since have begun an action that does not trigger this deployment.
    has_failed = known["failure"] or (known["failure"] is None and row.state != State.IN_PROGRESS)
    status = State.IN_PROGRESS if known["failure"] is None else State.COMPLETE
    return {
        "id": row.id,
        "server_id": given["server"],
        "config_id": known["offer"]["id"],
        "action": known["action"],
        "status": State.FAILED if has_failed else status,
        "status_reason": known["failure"] or row.reason,
        "input_values": given.get("input_values", {}),
        "output_values": known.get("outputs"),
        "creation_time": timestamp(row.created_at),
        "updated_time": timestamp(row.started_at),
    }
