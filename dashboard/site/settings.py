"""Django's settings. environment.py defines the variables that they are made from."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

from orchestrator.fetching import hosts_from_environment
from orchestrator.language.limits import Limits

from . import cluster
from .environment import host_in_url, read_environment
from .logs import logging_config
from .security import *  # noqa: F403
from .security import HEARTH_PUBLIC_URL
from .storage import BUNDLED, data_directory, lock_shared, secret_key

_environment = read_environment()

HEARTH_DATA_DIR = data_directory()
HEARTH_DATA_LOCK = lock_shared(HEARTH_DATA_DIR)
HEARTH_REDIS_URL = _environment.redis_url
HEARTH_CALL_TIMEOUT = _environment.call_timeout
HEARTH_LIMITS = Limits.from_environment()
HEARTH_FETCH_HOSTS = hosts_from_environment()
HEARTH_HIDDEN_TAGS = _environment.hidden_tags
HEARTH_DELEGATED_ROLES = _environment.delegated_roles
HEARTH_PROJECT_STACKS = _environment.project_stacks
HEARTH_PROJECT_COMMANDS_PER_SECOND = _environment.project_commands_per_second
HEARTH_RETENTION = _environment.retention
HEARTH_SCALE_SECONDS = _environment.scale_seconds
HEARTH_CLOUD_READS_PER_SECOND = _environment.cloud_reads_per_second
HEARTH_SCAN_INTERVAL = timedelta(seconds=_environment.look_seconds)
HEARTH_METRICS_TOKEN = _environment.metrics_token
HEARTH_OIDC = _environment.oidc
HEARTH_SANDBOX_TRANSPORT = "orchestrator.sandbox.transport.Transport"
HEARTH_SANDBOX_WRAPPER = "orchestrator.sandbox.permissive.PermissiveConnection"
HEARTH_EXAMPLES = BUNDLED / "examples"

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *_environment.allowed_hosts]
ALLOWED_HOSTS.append(host_in_url(urlsplit(HEARTH_PUBLIC_URL).hostname or ""))
CSRF_TRUSTED_ORIGINS = [HEARTH_PUBLIC_URL]
DATA_UPLOAD_MAX_MEMORY_SIZE = HEARTH_LIMITS.request_bytes
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

INSTALLED_APPS = [
    "dashboard",
    "orchestrator",
    "orchestrator.sandbox",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "dashboard.middleware.requests.presume_tls",
    "django.middleware.security.SecurityMiddleware",
    "dashboard.middleware.content_policy.content_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "dashboard.middleware.request_ids.identify_requests",
    "dashboard.middleware.requests.refuse_large_requests",
    "dashboard.middleware.requests.read_from_one_snapshot",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "dashboard.middleware.requests.tell_programs_the_versions",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "dashboard.middleware.sign_in.SignInRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "dashboard.site.urls"
ASGI_APPLICATION = "dashboard.site.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BUNDLED / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "dashboard.views.access.navigation",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [BUNDLED / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_MAX_AGE = 0  # file names have no hash, so browsers must revalidate them

AUTHENTICATION_BACKENDS = [
    "django.contrib.auth.backends.ModelBackend",
    "orchestrator.api.identity.backend.CloudBackend",
]
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "login"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
PASSWORD_RESET_TIMEOUT = 24 * 3600  # how long a sign-in link is valid
TIME_ZONE = "UTC"
USE_I18N = False


def _sqlite(name: str, synchronous: str) -> dict[str, Any]:
    # IMMEDIATE waits for another writer. SQLite's default, DEFERRED, would fail at once.
    options = {"transaction_mode": "IMMEDIATE", "timeout": 30}
    options["init_command"] = f"PRAGMA journal_mode=WAL; PRAGMA synchronous={synchronous}"
    path = HEARTH_DATA_DIR / f"{name}.sqlite3"
    engine = "django.db.backends.sqlite3"
    return {"ENGINE": engine, "NAME": path, "OPTIONS": options, "CONN_MAX_AGE": None}


DATABASES = cluster.postgres_databases(_environment.database_url) or {
    "default": _sqlite("hearth", "FULL"),
    "sandbox": _sqlite("sandbox", "NORMAL"),
}


def _has_data() -> bool:
    if "pool" in DATABASES["default"]["OPTIONS"]:
        return cluster.has_tables(DATABASES["default"])
    path = DATABASES["default"]["NAME"]
    return bool(path.is_file() and path.stat().st_size)


SECRET_KEY = _environment.secret_key or secret_key(HEARTH_DATA_DIR, _has_data)
DATABASE_ROUTERS = ["orchestrator.sandbox.database.Router"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

CELERY_BROKER_URL = "memory://localhost/"
CELERY_BROKER_TRANSPORT_OPTIONS = {"polling_interval": 0.02}
if HEARTH_REDIS_URL:
    CHANNEL_LAYERS["default"] = cluster.redis_layer(HEARTH_REDIS_URL)
    CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT_OPTIONS = HEARTH_REDIS_URL, cluster.redis_transport()
    CELERY_BROKER_USE_SSL = cluster.redis_tls(HEARTH_REDIS_URL)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_DEFAULT_QUEUE = "hearth"
CELERY_TASK_PUBLISH_RETRY = False
CELERY_IMPORTS = ["orchestrator.runtime.tasks"]
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 0
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_TIMER_PRECISION = 0.05

LOGGING = logging_config(_environment.log_level)
