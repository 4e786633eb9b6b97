"""Hearth's settings, with a sandbox that notes each request in a file, for a benchmark to count."""

import os
from pathlib import Path
from typing import Any

from dashboard.site.settings import *  # noqa: F403

HEARTH_SANDBOX_TRANSPORT = f"{__name__}.transport"


def transport(now: Any) -> Any:
    from orchestrator.sandbox.transport import Transport  # noqa: PLC0415 - needs these settings

    class Counting(Transport):
        def send(self, request: Any, *args: Any, **options: Any) -> Any:
            with Path(os.environ["HEARTH_DATA_DIR"], "requests").open("a") as requests:
                requests.write(f"{request.path_url}\n")
            return super().send(request, *args, **options)

    return Counting(now)
