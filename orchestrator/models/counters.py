import math
from collections import defaultdict
from collections.abc import Iterable

from django.db import connection, models

from .history import Command

BOUNDS = (0.25, 1, 5, 15, 60, 300, 900, 3600, math.inf)
"""The upper bounds of the duration histogram's buckets, in seconds."""
_ADD = """
    INSERT INTO orchestrator_commandcount AS so_far (kind, result, bucket, count, seconds)
    VALUES (%s, %s, %s, %s, %s) ON CONFLICT (kind, result, bucket)
    DO UPDATE SET count = so_far.count + excluded.count,
        seconds = so_far.seconds + excluded.seconds
"""


class CommandCount(models.Model):
    """A histogram of finished commands. All processes share it, and it outlives command rows."""

    kind = models.CharField(max_length=16)
    result = models.CharField(max_length=16)
    bucket = models.PositiveSmallIntegerField()
    """The index in `BOUNDS` of the first bound that the duration did not exceed."""
    count = models.BigIntegerField(default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["kind", "result", "bucket"], name="one_tally_each"),
        )

    def __str__(self) -> str:
        return f"{self.kind} {self.result}"

    @staticmethod
    def add(ended: Iterable[Command]) -> None:
        durations = defaultdict(list)
        for command in ended:
            bucket = next(n for n, bound in enumerate(BOUNDS) if command.seconds <= bound)
            durations[command.kind, command.outcome, bucket].append(command.seconds)
        # Update the rows in a fixed order, or two transactions could deadlock.
        for (kind, result, bucket), each in sorted(durations.items()):
            with connection.cursor() as cursor:
                cursor.execute(_ADD, [kind, result, bucket, len(each), sum(each)])
