"""Chat, mail and paging services, through Apprise. Import it late: it takes 0.7 s to load."""

import logging
import re
from threading import Lock, local
from typing import Any

from apprise import Apprise, AppriseAsset, NotifyFormat, NotifyType
from apprise.plugins import url_to_dict

from .errors import BadUrl, NotDelivered
from .messages import Message

SCHEMES = frozenset(
    {
        *("discord", "dingtalk", "feishu", "gchat", "lark", "matrix", "matrixs", "mmost", "mmosts"),
        *("nctalk", "nctalks", "rocket", "rockets", "signal", "signals", "slack", "telegram"),
        *("tgram", "webex", "wecombot", "workflow", "workflows", "wxteams", "zulip"),
        *("azure", "mailgun", "mailto", "mailtos", "o365", "sendgrid", "ses", "smtp2go"),
        *("gotify", "gotifys", "jira", "ntfy", "ntfys", "opsgenie", "pagerduty", "pbul", "pover"),
        *("sns", "splunk", "twilio", "victorops"),
        *("apprise", "apprises", "form", "forms", "json", "jsons", "xml", "xmls"),
    }
)
"""Apprise also has schemes that write to this machine's desktop, log or devices, or read its files.
Listing the allowed ones keeps out any such scheme that a later Apprise adds."""

_REFUSED_OPTIONS = re.compile(r"template|attach|pgp.*|wkd|.*file")
"""Options that make Apprise load a file or fetch from another address."""
_LONGEST_TEXT = 16_000

_loading, _this_thread = Lock(), local()


class _LogReader(logging.Handler):
    """Takes Apprise's log, which quotes URLs, and keeps only the cause of a failure.

    Apprise reports a failure as False, so its log is the only source of the cause.
    """

    def emit(self, record: logging.LogRecord) -> None:
        line = record.getMessage()
        if status := re.search(r"error=(\d{3})\b", line):
            _this_thread.failure = NotDelivered.with_status(int(status[1]))
        elif "connection error" in line.lower():
            _this_thread.failure = NotDelivered.unreachable()


_log = logging.getLogger("apprise")
_log.propagate = False
_log.setLevel(logging.WARNING)
_log.addHandler(_LogReader())


def check(url: str) -> str:
    """Return the name of the URL's service, or raise `BadUrl`."""
    return str(_load(url).service_name)


def send(url: str, message: Message, timeout: float) -> None:
    service = _load(url)
    service.socket_connect_timeout = service.socket_read_timeout = timeout
    # The text is inert already, and Apprise's escapes for Markdown would break the link.
    is_markdown = service.resolve_format(NotifyFormat.TEXT) == NotifyFormat.MARKDOWN
    limit = min(service.body_maxlen, _LONGEST_TEXT) - len(message.title)
    _this_thread.failure = NotDelivered("The service did not accept the notice.")
    if not service.notify(
        title=message.title,
        body=message.text(limit, "\n\n" if is_markdown else "\n"),
        body_format=NotifyFormat.MARKDOWN if is_markdown else NotifyFormat.TEXT,
        notify_type=NotifyType(message.severity),
    ):
        raise _this_thread.failure


def _load(url: str) -> Any:
    malformed = BadUrl("Apprise cannot use that URL. Compare it with the form for its service.")
    try:
        with _loading:  # the first call imports the plug-ins
            fields = url_to_dict(url)
    except Exception:
        raise malformed from None
    scheme = fields["schema"] if fields else url.partition("://")[0].lower()
    if scheme not in SCHEMES:
        raise BadUrl(
            "Hearth does not send to that kind of URL. Use a chat, mail or paging service, such as"
            " slack:// or mailtos://, or webhooks:// for a signed webhook."
        )
    if not fields:
        raise malformed
    if any(_REFUSED_OPTIONS.fullmatch(it.lower()) for it in fields.get("qsd", ())):
        raise BadUrl("The URL may not load a file, such as a template, an attachment or a PGP key.")
    if fields.get("redirect"):
        raise BadUrl("Hearth follows no redirect. Give the final address, without 'redirect'.")
    if scheme.startswith("matrix"):
        fields["discovery"] = False  # the server could name any other host
    asset = AppriseAsset(
        app_id="Hearth",
        app_desc="Hearth",
        image_url_mask="",
        image_url_logo="",
        http_redirects=False,
        interpret_emojis=False,
    )
    if (service := Apprise.instantiate(fields, asset)) is None:
        raise malformed
    return service
