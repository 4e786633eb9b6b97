"""Short forms of a stack's status, its resources' health, and how long ago something was."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta
from itertools import accumulate
from typing import Any

from django import template
from django.urls.converters import UUIDConverter
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.timesince import timesince

register = template.Library()

_HEALTH = ("complete", "suspended", "in_progress", "pending", "drifted", "failed")
_NARROWEST = 0.04
"""The least share of a meter that a part takes, so that one failure in a thousand shows."""


@register.filter
def in_words(status: str) -> str:
    return "Pending" if status.startswith("INIT") else status.replace("_", " ").capitalize()


@register.filter
def short_ids(text: str) -> str:
    """A cloud's error often starts with an id, which would push its cause out of a short line."""
    return re.sub(UUIDConverter.regex, lambda found: f"{found[0][:8]}…", text)


@register.simple_tag
def ago(moment: datetime) -> SafeString:
    """It changes once a minute at most, so a live page is seldom sent again because of it."""
    is_recent = (now := timezone.now()) - moment < timedelta(minutes=1)
    text = "just now" if is_recent else f"{timesince(moment, now, depth=1)} ago"
    exact = f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, text)


@register.inclusion_tag("dashboard/parts/meter.html")
def meter(health: Mapping[str, int]) -> dict[str, Any]:
    counts = {it: health[it] for it in _HEALTH if health.get(it)}
    widths = [max(_NARROWEST, it / sum(counts.values())) for it in counts.values()]
    return {
        "text": ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in counts.items()),
        "parts": list(zip(counts, accumulate(widths, initial=0.0), widths, strict=False)),
        "width": sum(widths),
    }
