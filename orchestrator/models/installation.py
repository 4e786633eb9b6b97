from django.db import models

from .fields import SealedJSONField


class Installation(models.Model):
    """A single encrypted row, which shows whether a process has the right secret key."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    sealed = SealedJSONField(always=True, default=dict)

    def __str__(self) -> str:
        return "this installation"
