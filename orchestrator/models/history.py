"""What was asked of a stack, and what happened to it."""

from dataclasses import asdict
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils import timezone

from orchestrator.datatypes.change_sets import Commit
from orchestrator.datatypes.commands import Arguments, Outcome, Scaling
from orchestrator.datatypes.events import AnyDetail
from orchestrator.datatypes.rows import Sizing
from orchestrator.datatypes.status import Kind, Progress
from orchestrator.language.bundle import Source

from .fields import SealedJSONField, TypedJSONField
from .files import read_files, store_files

APPLYING = Q(kind__in=(Kind.CREATE, Kind.UPDATE)) | Q(rollback_to__isnull=False)
"""The commands that take a stack to a revision."""
LONGEST_INLINE = 2000
"""Files with no more characters than this in all stay in their revision, which saves a query."""
_FILE_MAPS = ("files", "fetched")


class HoldsSource(models.Model):
    content = SealedJSONField(always=True)  # any file may hold a password

    class Meta:
        abstract = True

    @property
    def source(self) -> Source:
        return Source(**self.content)

    @source.setter
    def source(self, source: Source) -> None:
        self.content = asdict(source)


class Revision(HoldsSource):
    """If `content` has `stored`, its maps of files hold keys of `StoredFile` in place of texts."""

    root = models.ForeignKey("Stack", models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField()
    author = models.CharField(max_length=255)
    timeout_minutes = models.PositiveIntegerField()
    rollback = models.BooleanField(default=False)
    """Whether to roll back if applying this revision fails."""
    commit = TypedJSONField(Commit, null=True)
    retained_from = models.DateTimeField(default=timezone.now)
    """Its age counts from here: from its creation, or from the upgrade that brought pruning."""

    class Meta:
        constraints = (models.UniqueConstraint(fields=["root", "number"], name="revision_number"),)

    def __str__(self) -> str:
        return f"revision {self.number}"

    @property
    def source(self) -> Source:
        content = dict(self.content)
        if content.pop("stored", False):
            for name in _FILE_MAPS:
                content[name] = {path: self._texts[key] for path, key in content[name].items()}
        return Source(**content)

    @source.setter
    def source(self, source: Source) -> None:
        self.content = asdict(source)

    @property
    def file_keys(self) -> set[str]:
        return set(self._file_entries) if self.content.get("stored") else set()

    def store(self, source: Source) -> None:
        """Save a new revision, with only the files that are new. The root must be locked."""
        self.source = source
        if sum(map(len, texts := self._file_entries)) > LONGEST_INLINE:
            keys = store_files(self.root_id, self.number, texts)
            for name in _FILE_MAPS:
                self.content[name] = {path: keys[it] for path, it in self.content[name].items()}
            self.content["stored"] = True
        self.save()

    @property
    def _file_entries(self) -> list[str]:
        return [it for name in _FILE_MAPS for it in self.content[name].values()]

    @cached_property
    def _texts(self) -> dict[str, str]:
        return read_files(self.root_id, self.file_keys)


class Command(models.Model):
    """A request to change a root stack. The rows are both its work queue and its history."""

    root = models.ForeignKey("Stack", models.CASCADE, related_name="commands")
    kind = models.CharField(max_length=16)
    revision = models.PositiveIntegerField()
    resource_id = models.CharField(max_length=36, default="")
    arguments = TypedJSONField(Arguments, null=True)
    payload = SealedJSONField(always=True, null=True)
    author = models.CharField(max_length=255)
    credential = models.CharField(max_length=64, default="")
    via = models.CharField(max_length=16, default="")
    request_id = models.CharField(max_length=40, default="")
    summary = models.TextField(default="")
    """Describes the request, where `kind` is too vague."""
    accepted_at = models.DateTimeField(db_index=True)
    ended_at = models.DateTimeField(null=True)
    timeout_minutes = models.PositiveIntegerField()
    progress = models.CharField(max_length=16, default=Progress.WAITING.value)
    deadline = models.DateTimeField(null=True)
    scaling = TypedJSONField(Scaling, null=True)
    rollback_to = models.PositiveIntegerField(null=True)
    remarks = models.JSONField(default=list)
    outcome = models.TextField(default="")
    cause = models.TextField(default="")

    class Meta:
        indexes = (
            models.Index(
                fields=["root", "id"], condition=~Q(progress="done"), name="open_commands"
            ),
        )

    def __str__(self) -> str:
        return f"{self.kind} by {self.author}"

    @property
    def verdict(self) -> str:
        """The outcome for a person to read, with the reason if it was declined."""
        return f"{self.outcome}: {self.cause}" if self.outcome == Outcome.DECLINED else self.outcome

    @property
    def seconds(self) -> float:
        assert self.ended_at is not None
        return max(0, (self.ended_at - self.accepted_at).total_seconds())  # clocks may differ


class Event(models.Model):
    root = models.ForeignKey("Stack", models.CASCADE, related_name="events", db_index=False)
    number = models.BigIntegerField()
    time = models.DateTimeField()
    stack_id = models.CharField(max_length=36)
    resource_id = models.CharField(max_length=36, default="")
    name = models.CharField(max_length=255)
    path = models.TextField(default="")
    physical_id = models.TextField(default="")
    action = models.CharField(max_length=16)
    state = models.CharField(max_length=16)
    reason = models.TextField(default="")
    detail = TypedJSONField(AnyDetail, null=True)
    sizing = TypedJSONField(Sizing, null=True)
    command = models.BigIntegerField(default=0)
    former_properties = SealedJSONField(always=True, null=True)  # a value may be hidden later

    class Meta:
        indexes = (models.Index(fields=["root", "command", "number"], name="events_of_command"),)
        constraints = (models.UniqueConstraint(fields=["root", "number"], name="event_number"),)

    def __str__(self) -> str:
        return f"{self.name} {self.status}"

    @property
    def status(self) -> str:
        return f"{self.action}_{self.state}"
