from django.db import models


class DriftMonitor(models.Model):
    """Hearth's looks at the cloud for one root stack. It comes with the first watched resource."""

    root = models.OneToOneField("Stack", models.CASCADE, primary_key=True, related_name="+")
    tried_at = models.DateTimeField(db_index=True)
    """The schedule counts from here."""
    due_at = models.DateTimeField(null=True, db_index=True)
    """Overrides the schedule. While a look runs, it is when that look counts as lost."""
    is_asked = models.BooleanField(default=False)
    """Whether a person is waiting for a look."""
    looked_at = models.DateTimeField(null=True)
    """Of the last look that got all its answers."""
    unknown_since = models.DateTimeField(null=True)
    problem = models.TextField(default="")

    heals = models.BooleanField(default=False)
    healed_at = models.DateTimeField(null=True)
    heals_in_a_row = models.PositiveIntegerField(default=0)
    heals_next_at = models.DateTimeField(null=True)
    """Set while lost members wait for the backoff to end."""

    def __str__(self) -> str:
        return self.root_id
