"""A server's `console_urls`.

Nova's address of a console is a password that expires within minutes, so an output cannot hold it.
The attribute holds addresses on Hearth instead, which ask Nova each time a member opens one.
"""

from typing import Any

from orchestrator.cloud.client import Cloud
from orchestrator.language.values import lift

from ..base import Instance

CONSOLE_PATH = "consoles/{resource_id}/{kind}/"
PROTOCOLS = {
    "novnc": "vnc",
    "xvpvnc": "vnc",
    "spice-html5": "spice",
    "rdp-html5": "rdp",
    "serial": "serial",
    "webmks": "mks",
}
"""The protocol of each kind of console."""


def console_urls(me: Instance) -> dict[str, Any]:
    def url(row_id: str, kind: str) -> str:
        return f"{me.site.public_url}/{CONSOLE_PATH.format(resource_id=row_id, kind=kind)}"

    return {kind: lift(url, me.id, kind) for kind in PROTOCOLS}


def open_console(cloud: Cloud, server_id: str, kind: str) -> str:
    body = {"remote_console": {"protocol": PROTOCOLS[kind], "type": kind}}
    answer = cloud.compute.post(f"/servers/{server_id}/remote-consoles", body)
    return str(answer["remote_console"]["url"])
