"""Short names for the files that Heat's clients send, and for places in them.

A client names each file by its address on the user's machine, such as file:///home/ada/web.yaml.
It also parses each template and sends it as JSON, so the lines are not those that the user wrote.
"""

import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote

INLINE_TEMPLATE = "(template)"
"""The name of a main template that was sent without one."""
LOCAL = "file:///"
_LOCAL_ADDRESS = re.compile(rf"{LOCAL}[^\s'\",]*")


def is_from_a_client(name: str) -> bool:
    return name == INLINE_TEMPLATE or name.startswith(LOCAL)


def common_folder(names: Iterable[str]) -> str:
    """The address of the deepest folder that holds all the local files, or ""."""
    folders = [
        posixpath.dirname(it.removeprefix("file://")) for it in names if it.startswith(LOCAL)
    ]
    return f"file://{posixpath.commonpath(folders).rstrip('/')}/" if folders else ""


def shortened(text: str, folder: str = "") -> str:
    """Make each local address in the text relative to the folder, or else only its last part."""

    def shorten(match: re.Match[str]) -> str:
        if folder and match[0].startswith(folder):
            return unquote(match[0].removeprefix(folder))
        return unquote(posixpath.basename(match[0]))

    return _LOCAL_ADDRESS.sub(shorten, text)


def place_by_keys(name: str, keys: str, folder: str = "") -> str:
    """Such as "lib/web.yaml, at resources.server.properties.image"."""
    file = "The main template" if name == INLINE_TEMPLATE else shortened(name, folder)
    return f"{file}, at {keys}" if keys else file
