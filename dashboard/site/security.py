"""The settings that an https HEARTH_PUBLIC_URL turns on. It means that a TLS proxy is in front."""

import os
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

HEARTH_PUBLIC_URL = (os.environ.get("HEARTH_PUBLIC_URL") or "http://127.0.0.1:8000").rstrip("/")
try:
    _public = urlsplit(HEARTH_PUBLIC_URL)
    _is_sound = _public.scheme in ("http", "https") and _public.hostname and _public.port != 0
except ValueError:
    _is_sound = False
if not _is_sound:  # a slip would otherwise turn all of these off without a word
    raise ImproperlyConfigured("Write HEARTH_PUBLIC_URL as https://HOST or http://HOST:PORT.")
_is_behind_tls = _public.scheme == "https"

if not (_proxies := os.environ.get("HEARTH_PROXIES") or str(int(_is_behind_tls))).isdecimal():
    raise ImproperlyConfigured("Set HEARTH_PROXIES to the number of proxies in front of Hearth.")
HEARTH_PROXIES = int(_proxies)

if _is_behind_tls:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _public.netloc
    SECURE_REDIRECT_EXEMPT = ["^(healthz|readyz|metrics)$"]  # asked of each process, past the proxy
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 30 * 24 * 3600  # browsers' preload lists take no less than a year
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
