from django.conf import settings
from django.db import models


class OidcIdentity(models.Model):
    """Links a user to an account at an OpenID Connect provider, whose groups decide their roles."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="oidc")
    issuer = models.TextField()
    subject = models.CharField(max_length=255)
    groups = models.JSONField(default=list)
    """What the provider listed at the last sign-in."""

    class Meta:
        verbose_name = "OpenID Connect identity"
        verbose_name_plural = "OpenID Connect identities"
        constraints = (models.UniqueConstraint(fields=["issuer", "subject"], name="oidc_subject"),)

    def __str__(self) -> str:
        return str(self.user)
