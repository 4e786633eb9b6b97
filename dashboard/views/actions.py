"""The endpoints behind the stack page's buttons. Outcomes reach the page through its feed."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from msgspec import to_builtins

from dashboard.presenters import questions
from orchestrator import commands
from orchestrator.language.values import reveal
from orchestrator.models import Resource, Stack
from orchestrator.runtime.requests import runtime_of

from .access import find_stack
from .confirmation import Unconfirmed, require_name


def _button(act: Callable[..., dict[str, Any] | None]) -> Callable[..., JsonResponse]:
    @require_POST
    @never_cache
    @wraps(act)
    def view(request: HttpRequest, stack_id: str, **options: Any) -> JsonResponse:
        try:
            stack = find_stack(request, stack_id, to_change=True)
            return JsonResponse(act(request, stack, **options) or {})
        except PermissionDenied as denial:
            return JsonResponse({"error": str(denial)}, status=HTTPStatus.FORBIDDEN)
        except Unconfirmed as refusal:
            answer = {"error": str(refusal), "question": to_builtins(refusal.question)}
            return JsonResponse(answer, status=HTTPStatus.PRECONDITION_REQUIRED)
        except commands.NeedsApproval as held:
            answer = {"error": str(held), "plan": held.change_set.get_absolute_url()}
            return JsonResponse(answer, status=HTTPStatus.CONFLICT)
        except commands.OverLimit as refusal:
            status, wait = HTTPStatus.TOO_MANY_REQUESTS, {"Retry-After": refusal.retry_after}
            return JsonResponse({"error": str(refusal)}, status=status, headers=wait)
        except commands.Refused as refusal:
            return JsonResponse({"error": str(refusal)}, status=HTTPStatus.CONFLICT)

    return view


@_button
def run(request: HttpRequest, stack: Stack, command: Callable[..., None]) -> None:
    command(runtime_of(request), stack, by=request.user.get_username())


@_button
def delete(request: HttpRequest, stack: Stack) -> None:
    if not stack.is_protected:  # or it would ask, only to refuse
        require_name(request, stack, questions.before_delete(stack))
    commands.delete_stack(runtime_of(request), stack, by=request.user.get_username())


@_button
def resize(request: HttpRequest, stack: Stack) -> None:
    try:
        size = int(request.POST.get("size", ""))
    except ValueError:
        raise commands.Refused("Give the size as a whole number.") from None
    group = _resource(request, stack)
    if question := questions.before_resize(group, size):
        require_name(request, stack, question)
    commands.resize_group(runtime_of(request), group, size, by=request.user.get_username())


@_button
def signal(request: HttpRequest, stack: Stack) -> None:
    policy = _resource(request, stack)
    if question := questions.before_signal(policy):
        require_name(request, stack, question)
    commands.signal_resource(runtime_of(request), policy, by=request.user.get_username())


@_button
def webhook(request: HttpRequest, stack: Stack) -> dict[str, Any]:
    policy = _resource(request, stack)
    if request.POST.get("rotate") == "true":
        return {
            "url": commands.rotate_webhook(
                runtime_of(request), policy, by=request.user.get_username()
            )
        }
    return {"url": commands.webhook_of(runtime_of(request), policy)}


@_button
def cancel(request: HttpRequest, stack: Stack) -> None:
    if rollback := request.POST.get("rollback") == "true":
        require_name(request, stack, questions.before_rollback(stack))
    commands.cancel_stack(
        runtime_of(request), stack, rollback=rollback, by=request.user.get_username()
    )


@_button
def unhook(request: HttpRequest, stack: Stack) -> None:
    hook = request.POST.get("hook", "")
    commands.clear_hook(
        runtime_of(request), _resource(request, stack), hook, by=request.user.get_username()
    )


@_button
def mark(request: HttpRequest, stack: Stack) -> None:
    resource, unhealthy = _resource(request, stack), request.POST.get("unhealthy") == "true"
    if unhealthy:
        require_name(request, stack, questions.before_mark(resource))
    commands.mark_resource(
        runtime_of(request), resource, unhealthy=unhealthy, by=request.user.get_username()
    )


@_button
def heal(request: HttpRequest, stack: Stack) -> None:
    commands.set_self_healing(
        runtime_of(request), stack, _flag(request, "heals"), by=request.user.get_username()
    )


@_button
def accept_difference(request: HttpRequest, stack: Stack) -> None:
    commands.accept_difference(
        runtime_of(request),
        _resource(request, stack),
        request.POST.get("what", ""),
        _flag(request, "enabled"),
        by=request.user.get_username(),
        actual=request.POST.get("actual"),
    )


@_button
def ignore_property(request: HttpRequest, stack: Stack) -> None:
    resource, what = _resource(request, stack), request.POST.get("what", "")
    commands.ignore_property(
        runtime_of(request),
        resource,
        what,
        _flag(request, "enabled"),
        by=request.user.get_username(),
    )


@_button
def replace_member(request: HttpRequest, stack: Stack) -> None:
    member = _resource(request, stack)
    require_name(request, stack, questions.before_replace(member))
    commands.replace_member(runtime_of(request), member, by=request.user.get_username())


@_button
def remove_member(request: HttpRequest, stack: Stack) -> None:
    group, name = _resource(request, stack), request.POST.get("member", "")
    require_name(request, stack, questions.before_remove(group, name))
    commands.remove_member(runtime_of(request), group, name, by=request.user.get_username())


@_button
def protect_member(request: HttpRequest, stack: Stack) -> None:
    enabled = _flag(request, "enabled")
    group, name = _resource(request, stack), request.POST.get("member", "")
    commands.protect_member(
        runtime_of(request), group, name, enabled, by=request.user.get_username()
    )


@_button
def reveal_output(request: HttpRequest, stack: Stack) -> dict[str, Any]:
    if (output := stack.outputs.get(request.POST.get("output"))) is None:
        raise commands.Refused("The stack no longer has this output.")
    return {"value": reveal(output["value"])}


def _flag(request: HttpRequest, name: str) -> bool:
    if (value := request.POST.get(name)) not in ("true", "false"):
        raise commands.Refused(f"Give '{name}' as true or false.")
    return value == "true"


def _resource(request: HttpRequest, stack: Stack) -> Resource:
    live = Resource.objects.filter(root=stack, deleted_at=None)
    if (resource := live.filter(id=request.POST.get("resource")).first()) is None:
        raise commands.Refused("The stack no longer has this resource.")
    return resource
