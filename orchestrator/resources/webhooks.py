"""Resources that the outside world signals, at an address that holds a secret key."""

from abc import ABC, abstractmethod
from random import Random
from typing import Any

from orchestrator.language.values import lift, secret, select

from .base import Instance, ResourceType, Seen, Site, Target

WEBHOOK_PATH = "v1/signal/{resource_id}"
WEBHOOK_KEY = "webhook_key"


def new_key(random: Random) -> dict[str, Any]:
    return {WEBHOOK_KEY: secret(random.randbytes(24).hex())}


def endpoint(site: Site, row_id: str) -> str:
    """A resource's signal URL without its key, which follows a slash or goes in X-Auth-Token."""
    return f"{site.public_url}/{WEBHOOK_PATH.format(resource_id=row_id)}"


def webhook(me: Instance) -> Any:
    # Built at each read, not stored, so that it follows the server's address.
    if (key := select(me.attributes, [WEBHOOK_KEY])) is None:  # it has not been created
        return None
    return secret(lift(lambda row_id, key: f"{endpoint(me.site, row_id)}/{key}", me.id, key))


class SignalReceiver(ResourceType, ABC):
    """A type to which guests report."""

    def check_report(self, report: dict[str, Any]) -> None:
        """Raise `Unacceptable` for an invalid report, so that the sender gets an error."""

    @abstractmethod
    def handle_signal(self, target: Target, report: dict[str, Any]) -> Seen:
        """Handle a report.

        Returns the attributes that change, with the event's reason as `detail`.
        """
