import logging
import time
from uuid import uuid4

from django.http import HttpRequest, HttpResponse
from django.utils.functional import lazy

from orchestrator.ops.tracing import Via, tracing

from . import Handler

logger = logging.getLogger(__name__)


def identify_requests(get_response: Handler) -> Handler:
    """Give each request an id. A caller's own is ignored, as it could forge log lines with it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        request_id, began = f"req-{uuid4()}", time.monotonic()
        # The APIs override both. The author is lazy, since few requests change anything.
        via = Via.ADMIN if request.path_info.startswith("/admin/") else Via.PAGE
        author = lazy(lambda: request.user.get_username(), str)()
        with tracing(request_id=request_id, via=via, author=author):
            response = get_response(request)
            # Log the route, since the path may hold a secret.
            route = f"/{match.route}" if (match := request.resolver_match) else "(no route)"
            took = 1000 * (time.monotonic() - began)
            logger.debug("%s %s: %s in %.0f ms", request.method, route, response.status_code, took)
        response["X-Openstack-Request-Id"] = request_id
        return response

    return middleware
