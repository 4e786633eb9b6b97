"""Error responses in Heat's format, with Heat's wording where clients match on it."""

import re
from dataclasses import asdict
from http import HTTPStatus
from typing import Any

from django.http import JsonResponse

from orchestrator import commands
from orchestrator.json_bodies import BadBody
from orchestrator.language.problems import Problem, TemplateError, Unacceptable

from ..identity.errors import Denied

EXPECTED = (BadBody, Denied, TemplateError, Unacceptable, commands.Refused)
MOST_PROBLEMS_SPELT_OUT = 20

_REFUSALS = {
    commands.NameTaken: (HTTPStatus.CONFLICT, "StackExists"),
    commands.Busy: (HTTPStatus.CONFLICT, "ActionInProgress"),
    commands.PlanChanged: (HTTPStatus.CONFLICT, "ActionInProgress"),
    commands.Protected: (HTTPStatus.CONFLICT, "Protected"),
    commands.TooManySnapshots: (HTTPStatus.BAD_REQUEST, "RequestLimitExceeded"),
}
_TYPES = {
    "bad-version": "InvalidTemplateVersion",
    "cycle": "CircularDependencyException",
    "immutable": "ImmutableParameterModified",
    "missing-parameter": "UserParameterMissing",
    "too-big": "RequestLimitExceeded",
    "type-unavailable": "ResourceTypeUnavailable",
    "unknown-resource": "InvalidTemplateReference",
}
_COMPARED_WHOLE = ("Attribute ", "Required property ", "Failed validating ")
_PROPERTY = re.compile(r"(?P<resource>.*?)(?P<section>\.[Pp]roperties)(?P<name>\.[^.\[]*)?")


class Fault(Exception):
    def __init__(self, status: int, kind: str, message: str) -> None:
        super().__init__(message)
        self.status, self.kind = status, kind


def bad_request(message: str) -> Fault:
    return Fault(HTTPStatus.BAD_REQUEST, "HTTPBadRequest", message)


def not_supported(message: str) -> Fault:
    return Fault(HTTPStatus.BAD_REQUEST, "NotSupported", message)


def forbidden(message: str) -> Fault:
    return Fault(HTTPStatus.FORBIDDEN, "Forbidden", message)


def not_found(noun: str, name: str, where: str = "") -> Fault:
    message = f"The {noun} ({name[:255]}) could not be found{where}."
    return Fault(HTTPStatus.NOT_FOUND, "EntityNotFound", message)


def error_response(code: int, kind: str, message: str, **more: Any) -> JsonResponse:
    status = HTTPStatus(code)
    body = {"code": status, "title": status.phrase, "explanation": status.description}
    error = {"type": kind, "message": message, "traceback": None, **more}
    return JsonResponse({**body, "error": error}, status=status)


def response_to(error: Exception) -> JsonResponse:
    """The error response for a `Fault` or one of the `EXPECTED` exceptions."""
    if isinstance(error, TemplateError):
        first = next(it for it in error.problems if it.is_error)
        kind = _TYPES.get(first.code, "StackValidationFailed")
        problems = [asdict(it) for it in error.problems]
        return error_response(HTTPStatus.BAD_REQUEST, kind, _message(error), problems=problems)
    if isinstance(error, commands.NeedsApproval):
        plan = {"id": error.change_set.id, "url": error.link}
        return error_response(HTTPStatus.CONFLICT, "ApprovalRequired", str(error), plan=plan)
    if isinstance(error, commands.OverLimit):
        response = error_response(HTTPStatus.TOO_MANY_REQUESTS, "RequestLimitExceeded", str(error))
        response["Retry-After"] = error.retry_after
        return response
    if isinstance(error, commands.Refused):
        status, kind = _REFUSALS.get(type(error), (HTTPStatus.BAD_REQUEST, "NotSupported"))
        return error_response(status, kind, str(error))
    status = getattr(error, "status", HTTPStatus.BAD_REQUEST)
    return error_response(status, getattr(error, "kind", "HTTPBadRequest"), str(error))


def _message(error: TemplateError) -> str:
    """Heat's wording, if there is one, followed by ours. Clients print only this message."""
    errors = [it for it in error.problems if it.is_error]
    heat = _heat_line(errors[0])
    if heat.startswith(_COMPARED_WHOLE):
        return heat
    lines = [heat, *map(_our_line, errors[:MOST_PROBLEMS_SPELT_OUT])]
    if (rest := len(errors) - MOST_PROBLEMS_SPELT_OUT) > 0:
        lines.append(f"And {rest} more.")
    return "\n".join(filter(None, lines))


def _heat_line(problem: Problem) -> str:
    message = problem.heat_message
    if not (message and (path := _PROPERTY.match(problem.heat_path))):
        return message
    if problem.code in ("other-region", "unknown-type", "unknown-resource"):
        return message
    if problem.code == "bad-value" and "<" in path["resource"]:
        return f"ValueError: : {path['resource']}: : {message}"
    name = "" if problem.code == "unknown-property" else path["name"] or ""
    return f"Property error: : {path['resource']}{path['section']}{name}: : {message}"


def _our_line(problem: Problem) -> str:
    """Describe a problem by its key path.

    Most clients parse a file and send it as JSON, so a line number would be of little use.
    """
    keys = problem.heat_path.rpartition(">.")[2]
    place = f"{problem.file}: {keys}" if keys else problem.place
    return f"{place}: {problem.what} {problem.advice}".removeprefix(": ").strip()
