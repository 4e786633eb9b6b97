"""Deletes a live stack's old revisions, and the files that only they had."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from django.db.models import Exists, F, OuterRef, QuerySet

from orchestrator.datatypes.status import Progress
from orchestrator.models import Command, Control, Resource, Revision, Snapshot, Stack, StoredFile
from orchestrator.models.locking import writing

REVISIONS_ALWAYS_KEPT = 100
"""They count back from the good revision. Every later one is kept too."""
REVISIONS_PER_COMMIT = 500


def prune_revisions(before: datetime) -> Iterator[Counter[str]]:
    """Yield what each transaction has deleted. The caller may stop at any point."""
    for root_id in list(_expired(before).values_list("root_id", flat=True).distinct()):
        file_keys = _file_keys(root_id, after=0)  # decrypting them all is too slow for the lock
        while removed := _prune(root_id, before, file_keys):
            yield removed


def _expired(before: datetime) -> QuerySet[Revision]:
    """The old revisions of the stacks that have no open command.

    The first is never among them, since its author is the stack's owner.
    """
    unfinished = Command.objects.filter(root=OuterRef("root")).exclude(progress=Progress.DONE)
    return Revision.objects.filter(
        ~Exists(unfinished),
        number__gt=1,
        number__lte=F("root__good_revision") - REVISIONS_ALWAYS_KEPT,
        retained_from__lt=before,
    )


def _file_keys(root_id: str, after: int) -> dict[int, set[str]]:
    """The keys of each later revision's files, by the revision's number."""
    later = Revision.objects.filter(root=root_id, number__gt=after)
    return {it.number: it.file_keys for it in later.iterator(chunk_size=10)}


def _prune(root_id: str, before: datetime, file_keys: dict[int, set[str]]) -> Counter[str]:
    """Delete a batch under the root's lock, so that no update takes up a file as it is deleted."""
    with writing():
        if not Control.objects.select_for_update().filter(root_id=root_id):
            return Counter()  # another worker has just deleted the whole stack
        expired = _expired(before).filter(root=root_id).exclude(number__in=_in_use(root_id))
        if not (ids := list(expired.values_list("id", flat=True)[:REVISIONS_PER_COMMIT])):
            return Counter()
        removed = Counter(Revision.objects.filter(id__in=ids).delete()[1])
        file_keys |= _file_keys(root_id, after=max(file_keys, default=0))
        kept = Revision.objects.filter(root=root_id).values_list("number", flat=True)
        used = {key for number in kept for key in file_keys[number]}
        files = StoredFile.objects.filter(root=root_id)
        unused = [pk for pk, key in files.values_list("id", "key") if key not in used]
        return removed + Counter(files.filter(id__in=unused).delete()[1])


def _in_use(root_id: str) -> set[int]:
    """The revisions that a row was last applied from, that a snapshot holds, or from which a group
    builds its new members.
    """
    users = (it.objects.filter(root=root_id).order_by() for it in (Stack, Resource, Snapshot))
    named = {number for it in users for number in it.values_list("revision", flat=True).distinct()}
    groups = Stack.objects.filter(root=root_id, has_template=False).values("owner_id")
    facts = Resource.objects.filter(id__in=groups).values_list("provenance", flat=True)
    return named | {it["stable"]["revision"] for it in facts if "stable" in it}
