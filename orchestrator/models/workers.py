from datetime import datetime, timedelta

from django.db import models

REPORT_INTERVAL = timedelta(seconds=15)
LONGEST_SILENCE = 2 * REPORT_INTERVAL


class Worker(models.Model):
    """A worker process's last heartbeat. A worker that shuts down cleanly deletes its row."""

    id = models.CharField(primary_key=True, max_length=36)
    host = models.CharField(max_length=255)
    started_at = models.DateTimeField()
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.host

    def is_up(self, now: datetime) -> bool:
        return now - self.seen_at <= LONGEST_SILENCE
