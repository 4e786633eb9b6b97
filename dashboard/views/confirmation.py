"""A request that destroys something must carry the stack's name, as the user typed it."""

from django.http import HttpRequest

from dashboard.presenters.questions import Question
from orchestrator.commands import Refused
from orchestrator.models import Stack


class Unconfirmed(Refused):
    """A page answers this by asking the question, and sending its request again with the name."""

    def __init__(self, stack: Stack, question: Question | None) -> None:
        super().__init__(f"To confirm, give the stack's name, {stack.name}.")
        self.question = question


def require_name(request: HttpRequest, stack: Stack, question: Question | None = None) -> None:
    """`question` is for a page that does not know yet that it has to ask."""
    if request.POST.get("confirm", "").strip() != stack.name:
        raise Unconfirmed(stack, question)
