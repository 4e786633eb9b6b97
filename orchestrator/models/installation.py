from django.db import models

from .fields import SealedJSONField


class Installation(models.Model):
    """One row, which only a process with the right secret key can read."""

    id = models.PositiveSmallIntegerField(primary_key=True, default=1, editable=False)
    sealed = SealedJSONField(always=True, default=dict)

    def __str__(self) -> str:
        return "this installation"
