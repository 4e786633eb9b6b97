from collections.abc import Sequence
from typing import Any, NoReturn

from orchestrator.cloud.errors import CloudError
from orchestrator.language.problems import Problem, TemplateError, Unacceptable

from .base import CloudType, Instance, Target


class MissingType(CloudType):
    """A placeholder for a type whose plug-in is not installed, so that its stacks can be read.

    Every action fails, even a delete: the object may still be in the cloud, and must stay on
    record.
    """

    def __init__(self, name: str) -> None:
        self.name = name  # type: ignore[misc]
        self.complaint = (
            f"The resource type {name} is not installed. Install its plug-in and restart Hearth,"
            " or abandon the stack, which leaves its objects in the cloud."
        )

    def attribute(self, me: Instance, name: str, path: Sequence[Any]) -> NoReturn:
        raise Unacceptable(self.complaint, code="unknown-type")

    def observe(self, target: Target) -> NoReturn:
        """Fail with `TemplateError`, since a `CloudError` here would be retried until
        the timeout.
        """
        raise TemplateError(Problem("unknown-type", self.complaint))

    def _refuse(self, target: Target) -> NoReturn:
        raise CloudError(self.complaint)

    create = find = update = delete = suspend = resume = release = restore = _refuse
