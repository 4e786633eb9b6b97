"""The `--project` option of an operator's commands."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from orchestrator.models import Project

_MOST_LISTED = 20

project_option = click.option(
    "--project", metavar="NAME", help="Hearth's project, by name or id. [default: the only one]"
)


def find_project(name_or_id: str | None) -> "Project":
    """The named project, or the only one. A guess among several could expose one's data."""
    from orchestrator.models import Project  # noqa: PLC0415 - Django loads late

    projects = list(Project.objects.defer("cloud"))
    if name_or_id is None and len(projects) == 1:
        return projects[0]
    if found := ({it.name: it for it in projects} | {it.id: it for it in projects}).get(
        name_or_id or ""
    ):
        return found
    names = ", ".join(it.name for it in projects[:_MOST_LISTED])
    more = f" and {len(projects) - _MOST_LISTED} more" if len(projects) > _MOST_LISTED else ""
    what = "several projects" if name_or_id is None else f"no project {name_or_id!r}"
    raise click.ClickException(f"Hearth has {what}. Set --project to one of: {names}{more}.")
