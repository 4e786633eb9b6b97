"""A project's rate of commands, kept in the database so that all web processes share it."""

from datetime import datetime

from django.db import connection, models
from django.db.models import QuerySet

from .statements import Prepared

BURST_SECONDS = 30
"""A project that has been quiet may send this many seconds' worth of commands at once."""
_RESET_SECONDS = 2 * BURST_SECONDS
"""Only a clock that was wrong can have left a time this far ahead, so it is ignored."""
_TAKE = """
    INSERT INTO orchestrator_commandrate AS rate (project_id, used_until)
    SELECT id, %s + CAST(1 AS DOUBLE PRECISION) / COALESCE(max_commands_per_second, %s)
    FROM orchestrator_project WHERE id = %s
    ON CONFLICT (project_id) DO UPDATE SET used_until = excluded.used_until
        + CASE WHEN rate.used_until BETWEEN %s AND %s THEN rate.used_until - %s ELSE 0 END
    WHERE rate.used_until NOT BETWEEN %s AND %s
"""


class CommandRate(models.Model):
    """A token bucket in one number, as in the generic cell rate algorithm."""

    project = models.OneToOneField("Project", models.CASCADE, primary_key=True, related_name="+")
    used_until = models.FloatField()
    """The Unix time at which the bucket is full again. Each command moves it ahead."""

    def __str__(self) -> str:
        return self.project_id

    @staticmethod
    def take(project_id: str, now: datetime, usual_rate: int) -> bool:
        """Count one command if there is room. It locks the row until the transaction ends."""
        time, (empty, reset) = now.timestamp(), _empty_between(now)
        with connection.cursor() as cursor:
            cursor.execute(_TAKE, [time, usual_rate, project_id, time, reset, time, empty, reset])
            return bool(cursor.rowcount)

    @staticmethod
    def has_room(project_id: str, now: datetime) -> bool:
        empty, reset = _empty_between(now)
        return not empty <= (_used_until.first(project_id) or 0) <= reset


def _empty_between(now: datetime) -> tuple[float, float]:
    return now.timestamp() + BURST_SECONDS, now.timestamp() + _RESET_SECONDS


@Prepared
def _used_until(project_id: str) -> QuerySet[CommandRate, float]:
    return CommandRate.objects.filter(project_id=project_id).values_list("used_until", flat=True)
