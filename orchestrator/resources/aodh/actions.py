"""Turns an alarm's `trust+` action that points at Hearth into a plain webhook.

A webhook works with any credentials. Aodh cannot take a trust from an application credential, and
Hearth can validate a cloud's token only in Keystone mode.
"""

import re
from typing import Any
from urllib.parse import unquote

from orchestrator.language.values import is_known, reveal, secret

from ..base import Site
from ..webhooks import WEBHOOK_PATH, webhook

TRUST = "trust+"
_WEBHOOK = re.compile(WEBHOOK_PATH.format(resource_id="[^/]+") + "/.+")
_SIGNAL = re.compile("v1/[^/]+/stacks/[^/]+/([^/]+)/resources/([^/]+)/signal/?")


def own_webhook(action: Any, site: Site) -> Any:
    """The webhook that replaces a `trust+` action aimed at Hearth.

    None for any other action, and for the `signal_url` of another root stack.
    """
    own = f"{TRUST}{site.public_url}/"
    if not is_known(action) or not (text := str(reveal(action))).startswith(own):
        return None
    if _WEBHOOK.fullmatch(path := text.removeprefix(own)):
        return secret(text.removeprefix(TRUST))
    if (match := _SIGNAL.fullmatch(path)) and (found := site.named(match[1], unquote(match[2]))):
        return webhook(found)
    return None


def lends_token(action: str, site: Site) -> bool:
    """Whether Aodh would send a token of the alarm's creator to anyone but Hearth."""
    scheme = re.sub(r"[\x00-\x20]", "", action).lower()  # URL parsers ignore these characters
    return scheme.startswith(f"{TRUST}http") and not action.startswith(f"{TRUST}{site.public_url}/")
