"""What every HTTP request passes through. `MIDDLEWARE` in the settings gives the order."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]

UNLOGGED = "hearth.unlogged"
"""A key in `request.META` that keeps Django from logging the request's 5xx response."""
