from django.db import models


class FailedSignIn(models.Model):
    address = models.CharField(max_length=64)
    account = models.CharField(max_length=64)
    """A keyed hash of the typed user name, because people sometimes type a password there."""
    time = models.DateTimeField(db_index=True)

    class Meta:
        indexes = (models.Index(fields=["address", "time"], name="failures_by_address"),)

    def __str__(self) -> str:
        return f"from {self.address}"
