from collections.abc import Sequence

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()


@register.simple_tag(takes_context=True)
def nav_link(
    context: template.Context, label: str, name: str, *arguments: str, also: str = ""
) -> SafeString:
    """A link to the named URL, marked as current on that page and on those beneath it.

    `also` names another page that belongs to the same entry.
    """
    address, path = reverse(name, args=arguments), context["request"].path
    is_current = path.startswith((address, reverse(also or name, args=arguments)))
    if name == "home":
        is_current = path == address
    elif name == "stacks":  # the project's other pages are beneath it, and its stacks' are not
        is_current = path in (address, f"{address}new/") or path.startswith(
            ("/stacks/", "/drafts/")
        )
    mark = SafeString(' aria-current="true"' if is_current else "")
    return format_html('<a href="{}"{}>{}</a>', address, mark, label)


@register.filter
def only(items: Sequence[object]) -> object | None:
    """The item, if there is exactly one."""
    return items[0] if len(items) == 1 else None
