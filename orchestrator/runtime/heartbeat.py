"""Records in the database that a worker is alive."""

import socket
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from orchestrator.models import Worker
from orchestrator.models.locking import writing
from orchestrator.models.workers import LONGEST_SILENCE

FORGOTTEN_AFTER = timedelta(hours=1)


def living_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gte=timezone.now() - LONGEST_SILENCE)


class Heartbeat:
    def __init__(self, worker_id: str) -> None:
        self._row = Worker(id=worker_id, host=socket.gethostname(), started_at=timezone.now())

    def report(self) -> None:
        self._row.seen_at = timezone.now()
        with writing():
            self._row.save()
            Worker.objects.filter(seen_at__lt=self._row.seen_at - FORGOTTEN_AFTER).delete()

    def leave(self) -> None:
        with writing():
            Worker.objects.filter(id=self._row.id).delete()
