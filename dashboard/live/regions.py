"""The parts of pages that the server draws, both for the first load and after each change."""

from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils import timezone

from dashboard.presenters.overview import overview
from dashboard.presenters.stack_list import stack_list


def of_overview(user: User) -> dict[str, str]:
    context = overview(user, timezone.now())
    return {it: render_to_string(f"dashboard/parts/{it}.html", context) for it in _OF_OVERVIEW}


def of_stack_list(project_id: str, query: str) -> dict[str, str]:
    context = stack_list(project_id, query, timezone.now())
    return {"stack_list": render_to_string("dashboard/parts/stack_list.html", context)}


_OF_OVERVIEW = ("attention", "approvals", "running")
