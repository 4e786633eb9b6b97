"""The settings that depend on HEARTH_PUBLIC_URL. An https address means a TLS proxy is in front."""

from urllib.parse import urlsplit

from dashboard.site.environment import read_environment

_environment = read_environment()

HEARTH_PUBLIC_URL = _environment.public_url or "http://127.0.0.1:8000"
_public = urlsplit(HEARTH_PUBLIC_URL)
_is_behind_tls = _public.scheme == "https"

HEARTH_PROXIES = int(_is_behind_tls) if _environment.proxies is None else _environment.proxies

if _is_behind_tls:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]  # probes bypass the proxy
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 30 * 24 * 3600  # too short for browsers' preload lists, which need a year
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
