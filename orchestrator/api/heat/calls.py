"""A request to Heat's API: authentication, dispatch, finding its stack, and building links."""

import logging
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from http import HTTPStatus
from typing import Any
from urllib.parse import quote

import msgspec
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from orchestrator.engine.runtime import Runtime
from orchestrator.json_bodies import Shape, check_shape, read_json
from orchestrator.language.sizes import measure
from orchestrator.language.values import masked, reveal
from orchestrator.models import Project, Stack
from orchestrator.models.stacks import bare_stack
from orchestrator.ops.outages import DATABASE_OUTAGE
from orchestrator.ops.tracing import Via, frames_of, tracing
from orchestrator.runtime.requests import runtime_of

from ..addresses import base_url
from ..identity.tokens import Caller, caller_of
from .errors import EXPECTED, Fault, bad_request, error_response, forbidden, not_found, response_to

logger = logging.getLogger(__name__)

DEFAULT_REASON = "state changed"
_UNRESERVED = re.compile(r"[A-Za-z0-9_.~-]*")

Json = dict[str, Any]
View = Callable[..., Json | HttpResponse | None]

_FOR_PLANS: set[View] = set()


@dataclass(frozen=True)
class Call:
    request: HttpRequest
    caller: Caller

    @property
    def project(self) -> Project:
        return self.caller.project

    @property
    def runtime(self) -> Runtime:
        return runtime_of(self.request)

    @property
    def author(self) -> str:
        return self.caller.user.get_username()

    @property
    def query(self) -> QueryDict:
        return self.request.GET

    def body(self, shape: dict[str, Shape]) -> Json:
        body = read_json(self.request, settings.HEARTH_LIMITS.request_bytes)
        measure(body, settings.HEARTH_LIMITS)
        check_shape(body := {} if body is None else body, shape)
        return dict(body)

    def shown(self, value: Any) -> Any:
        """The value with its secrets revealed to a member, or masked for a reader."""
        return reveal(value) if self.caller.may_change else masked(value)

    def require_member(self, to: str) -> None:
        if not self.caller.may_change:
            name = self.caller.credential_name
            why = f"The credential '{name}' acts as a reader." if name else "You are a reader."
            raise forbidden(f"Only a member of '{self.project}' may {to}. {why}")

    def stack(self, name: str, stack_id: str, *, or_deleted: bool = False) -> Stack:
        stack = bare_stack.first(stack_id)
        is_ours = stack and (stack.project_id, stack.name) == (self.project.id, name)
        if not (stack and is_ours) or (stack.deleted_at and not or_deleted):
            raise not_found("Stack", name)
        stack.project = self.project  # this instance has `requested_by` set to the caller
        return stack

    def url(self, *parts: str) -> str:
        return "/".join([self._endpoint, *map(_quoted, parts)])

    @cached_property
    def _endpoint(self) -> str:
        return f"{base_url(self.request)}/v1/{quote(self.project.id)}"


def admits_plan_only(view: View) -> View:
    """Open a view to plan-only credentials. It must withhold every secret from them."""
    _FOR_PLANS.add(view)
    return view


def endpoint(**views: View) -> Callable[..., HttpResponse]:
    """Build the Django view for one URL from a view per HTTP method. With none, it answers 404."""

    @login_not_required
    @csrf_exempt
    @never_cache
    def dispatch(request: HttpRequest, project_id: str, **arguments: str) -> HttpResponse:
        try:
            call = _admit(request, project_id, views.get(request.method or "") in _FOR_PLANS)
            author, credential = call.caller.user.username, call.caller.credential_name
            with tracing(via=Via.API, author=author, credential=credential):
                answer = _choose(views, call)(call, **arguments)
            return answer if isinstance(answer, HttpResponse) else _as_json(answer)
        except SuspiciousOperation:
            return response_to(bad_request("The query has too many fields."))
        except (Fault, *EXPECTED) as error:
            response = response_to(error)
        except DATABASE_OUTAGE:
            raise  # the site handles outages for all views
        except Exception as error:
            logger.error("A request stopped on %s\n%s", type(error).__name__, frames_of(error))
            message = "Hearth could not answer. Its log has the details."
            return error_response(HTTPStatus.INTERNAL_SERVER_ERROR, "InternalError", message)
        if response.status_code == HTTPStatus.UNAUTHORIZED:
            response["WWW-Authenticate"] = f'Keystone uri="{base_url(request)}/identity/v3"'
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
            response["Allow"] = ", ".join(views)
        return response

    return dispatch


def _as_json(answer: object) -> JsonResponse:
    tight = {"separators": (",", ":"), "check_circular": False}
    return JsonResponse(answer, safe=False, json_dumps_params=tight)


def long_list(name: str, items: list[Json]) -> HttpResponse:
    """Answer with a list of stored texts. msgspec is quicker, but cannot encode every value."""
    return HttpResponse(msgspec.json.encode({name: items}), content_type="application/json")


def _admit(request: HttpRequest, project_id: str, is_to_plan: bool) -> Call:
    if (caller := caller_of(request, is_to_plan=is_to_plan)) is None:
        message = "The token is missing, expired or revoked. Sign in again, with a project."
        raise Fault(HTTPStatus.UNAUTHORIZED, "NotAuthenticated", message)
    if project_id != caller.project.id:
        raise forbidden(f"This token is for the project {caller.project.id}.")
    if "%00" in request.get_full_path():
        raise bad_request("The address must not hold a NUL character.")
    return Call(request, caller)


def _choose(views: dict[str, View], call: Call) -> View:
    method = call.request.method or ""
    if not views:
        raise not_found("resource", call.request.path)
    if method not in views:
        message = f"Use {', '.join(views)}."
        raise Fault(HTTPStatus.METHOD_NOT_ALLOWED, "HTTPMethodNotAllowed", message)
    if method != "GET" and not call.caller.is_plan_only:
        call.require_member("do that")
    return views[method]


def link(href: str, relation: str = "self") -> Json:
    return {"href": href, "rel": relation}


def resource_url(stack_url: str, name: str) -> str:
    return f"{stack_url}/resources/{_quoted(name)}"


@lru_cache(maxsize=1024)
def _quoted(part: str) -> str:
    """Percent-encode a part of a path. A list repeats the same few, and `quote` is slow."""
    return part if _UNRESERVED.fullmatch(part) else quote(part, safe="")


def timestamp(moment: datetime | None) -> str | None:
    return f"{moment.astimezone(UTC).isoformat()[:19]}Z" if moment else None
