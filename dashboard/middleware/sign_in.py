from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse

from orchestrator.api.identity.errors import Unavailable
from orchestrator.ops.outages import DATABASE_OUTAGE

from .outages import response_to_outage, unavailable_page


class SignInRequired(LoginRequiredMiddleware):
    """Requires sign-in.

    If the database or Keystone is down, it answers 503 and keeps the session.
    """

    def process_view(self, request: HttpRequest, *view: Any) -> Any:
        try:
            return super().process_view(request, *view)
        except (Unavailable, *DATABASE_OUTAGE) as outage:
            return self.process_exception(request, outage)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, DATABASE_OUTAGE):
            return response_to_outage(request, error)
        if isinstance(error, Unavailable):
            return unavailable_page(request, "The cloud is not answering", str(error))
        return None
