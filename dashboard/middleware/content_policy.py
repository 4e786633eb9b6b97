"""A Content-Security-Policy, so that injected markup can run no script and send no data out."""

from django.http import HttpRequest, HttpResponse

from . import Handler

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
    " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)


def allow_styles(response: HttpResponse, nonce: str) -> HttpResponse:
    """Let one page add `<style>` elements that carry the nonce, as CodeMirror does."""
    styles = "style-src 'self'"
    response["Content-Security-Policy"] = POLICY.replace(styles, f"{styles} 'nonce-{nonce}'")
    return response


def content_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", POLICY)
        return response

    return middleware
