"""Deletes a project, once nothing of it can be left in a cloud."""

from orchestrator.models import Project, UnconfirmedCreate
from orchestrator.models.locking import writing_alone

from .preconditions import Refused

_MOST_NAMED = 10


def require_empty(project: Project) -> None:
    live = project.stacks.filter(parent=None, deleted_at=None).order_by("name")
    if names := list(live.values_list("name", flat=True)[:_MOST_NAMED]):
        more = f" and {others:,} more" if (others := live.count() - len(names)) else ""
        raise Refused(f"{project} still has stacks: {', '.join(names)}{more}. Delete those first.")
    if UnconfirmedCreate.objects.filter(resource__root__project=project).exists():
        raise Refused(
            f"Hearth is still searching the cloud for objects that a deleted stack of {project}"
            " may have left there. Try again when it has finished."
        )


def delete(project: Project) -> None:
    """Delete the project with the history of its deleted stacks."""
    with writing_alone():
        require_empty(project)
        project.stacks.filter(root__deleted_at__isnull=False).delete()
        project.delete()
