from orchestrator.json_bodies import Shape

from ..models import Server
from ..rest import Json, Refusal, Request
from . import tasks
from .api import find_image, service
from .flavors import find_flavor, server_sizes
from .quotas import check_room, demand
from .servers import delete_server
from .states import find_idle, find_server

_ACTIONS: Shape = {
    "rebuild?": {"imageRef": str, "name?": str, "metadata?": {str: str}, "user_data?": (str, None)},
    "resize?": {"flavorRef": str},
    "changePassword?": {"adminPass": str},
}
_TASKS = {
    "suspend": "suspending",
    "resume": "resuming",
    "pause": "pausing",
    "unpause": "unpausing",
    "os-stop": "powering-off",
    "os-start": "powering-on",
    "confirmResize": "confirming",
}


@service.route("POST", "/servers/{}/action", 202, body=_ACTIONS)
def act(request: Request, uuid: str) -> None:
    if len(request.body) != 1:
        raise Refusal(400, "The body must name exactly one action.")
    ((verb, arguments),) = request.body.items()
    if task := _TASKS.get(verb):
        tasks.begin(find_idle(request, uuid, verb.removeprefix("os-")), task, request.now)
    elif verb == "forceDelete":
        delete_server(request, uuid)
    elif verb == "rebuild":
        _rebuild(find_idle(request, uuid, verb), arguments, request)
    elif verb == "resize":
        _resize(find_idle(request, uuid, verb), arguments, request)
    elif verb == "changePassword":
        find_idle(request, uuid, verb)
    elif verb in ("lock", "unlock"):
        server = find_server(request, uuid)
        server.options["locked"] = verb == "lock"
        server.updated_at = request.now
        server.save()
    else:
        raise Refusal(400, f"There is no such action: {verb}")


def _rebuild(server: Server, fields: Json, request: Request) -> None:
    server.image = find_image(request.tenant, fields["imageRef"])
    server.name = fields.get("name", server.name)
    server.metadata = fields.get("metadata", server.metadata)
    if "user_data" in fields:
        server.options["user_data"] = fields["user_data"]
    server.fault, server.app_fails = "", False
    tasks.begin(server, "rebuilding", request.now)


def _resize(server: Server, fields: Json, request: Request) -> None:
    flavor = find_flavor(request.tenant, fields["flavorRef"])
    if flavor["name"] == server.flavor:
        raise Refusal(400, "When resizing, instances must change flavor!")
    before, after = demand(server_sizes(request.tenant)[server.flavor]), demand(flavor)
    check_room(request.tenant, {name: after[name] - before[name] for name in after})
    server.flavor = flavor["name"]
    tasks.begin(server, "resize_migrating", request.now)


@service.route("POST", "/servers/{}/remote-consoles", body={"remote_console": {"type": str}})
def open_console(request: Request, uuid: str) -> None:
    find_server(request, uuid)
    raise Refusal(400, "A simulated server has no console.")
