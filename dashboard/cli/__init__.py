"""The `hearth` command. Django loads late, and only for the commands that need it."""

import click

from orchestrator.language.limits import Limits

from .apply import apply
from .backups import backup, restore
from .cloud import cloud
from .cluster import web, worker
from .importing import import_servers
from .keys import rotate_key
from .metrics import metrics
from .notify import notify
from .passwords import reset_password
from .plan import plan
from .rehearse import rehearse
from .serve import serve
from .validate import validate


@click.group(
    commands=[
        *(serve, web, worker, validate, rehearse, plan, apply, cloud, metrics, notify),
        *(backup, restore, rotate_key, reset_password, import_servers),
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="hearth-orchestrator", message="hearth %(version)s")
def hearth() -> None:
    """Runs OpenStack Heat templates, and shows every nested resource live.

    Start with `hearth serve`, which needs no settings and no cloud.
    """
    try:
        Limits.from_environment()
    except ValueError as fault:
        raise click.ClickException(str(fault)) from None
