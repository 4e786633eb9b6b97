"""The entry point for an ASGI server other than Hearth's own."""

import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.site.settings")
django.setup(set_prefix=False)

from dashboard.processes.application import build_application  # noqa: E402 - needs the apps loaded
from orchestrator.runtime.production import build_runtime  # noqa: E402

application = build_application(build_runtime())
