from django.conf import settings
from django.http import HttpRequest


def base_url(request: HttpRequest) -> str:
    """The base URL for the links in a response.

    A client that connected directly keeps the host name that it used, as it may not reach the
    public one. Behind a proxy the request's scheme and host are the last hop's, and a link built
    from them could send a token unencrypted.
    """
    public: str = settings.HEARTH_PUBLIC_URL
    is_forwarded = "X-Forwarded-For" in request.headers or "Forwarded" in request.headers
    if is_forwarded or public.startswith("https:"):
        return public
    return f"{request.scheme}://{request.get_host()}"
