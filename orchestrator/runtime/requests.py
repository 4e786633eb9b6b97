"""Carries the web process's `Runtime` to the views, in each request's WSGI environment."""

from django.http import HttpRequest

from orchestrator.engine.runtime import Runtime

RUNTIME_KEY = "hearth.runtime"


def runtime_of(request: HttpRequest) -> Runtime:
    runtime: Runtime = request.META[RUNTIME_KEY]
    return runtime
