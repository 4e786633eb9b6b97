"""What a guest is told: its user data, and where its agent finds software deployments."""

import json
from base64 import b64encode
from collections.abc import Mapping
from email import message_from_string
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from typing import Any
from urllib.parse import quote

from orchestrator.cloud.client import Json
from orchestrator.language.problems import Unacceptable

from ..base import Properties, Site, Target
from ..configs import text_of

GUEST_PATH = "v1/guest/{resource_id}/{key}"
GUEST_KEY = "guest_key"
TRANSPORTS = ("POLL_SERVER_CFN", "POLL_SERVER_HEAT", "POLL_TEMP_URL", "ZAQAR_MESSAGE")
LONGEST_USER_DATA = 65535

# Images and scripts that were made for Heat look for their files under these names.
_FOLDERS = ("/var/lib/heat-cfntools", "/var/lib/cloud/data")
_SCRIPT, _DOCUMENT, _FILE = "cfn-userdata", "cfn-init-data", "x-cfninitdata"

_SAVE_FILES = f"""\
#part-handler
import os


def list_types():
    return ["text/{_FILE}"]


def handle_part(cloud, kind, name, content):
    if kind not in list_types():
        return
    for folder in {_FOLDERS}:
        if not os.path.isdir(folder):
            os.makedirs(folder, 0o700)
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
        with os.fdopen(os.open(os.path.join(folder, name), flags, 0o700), "wb") as file:
            file.write(content if isinstance(content, bytes) else content.encode("utf-8"))
"""
_RUN_SCRIPT = f"""\
#!/bin/sh
log=/var/log/heat-provision.log
(umask 077; touch $log)
command -v cfn-create-aws-symlinks >/dev/null && cfn-create-aws-symlinks >>$log 2>&1
exec {_FOLDERS[0]}/{_SCRIPT} >>$log 2>&1
"""


def agent_settings(site: Site, row_id: str, key: str) -> Json:
    """The os-collect-config settings. Its `request` collector replaces all of Heat's transports."""
    url = f"{site.public_url}/{GUEST_PATH.format(resource_id=row_id, key=key)}"
    return {"collectors": ["request", "local"], "request": {"metadata_url": url}}


def agent_document(metadata: Mapping[str, Any], settings: Json, deployments: list[Json]) -> Json:
    """The metadata that the agent polls.

    It always has the agent's settings, since the agent rewrites its configuration from it.
    """
    own = metadata.get("os-collect-config")
    settings = (own if isinstance(own, dict) else {}) | settings
    return {**metadata, "os-collect-config": settings, "deployments": deployments}


def user_data(wanted: Properties, target: Target) -> str:
    """The server's user data in base64, as Nova takes it. Empty if there is none."""
    text = text_of(wanted["user_data"], target.site) if wanted.get("user_data") else ""
    form = wanted.get("user_data_format", "HEAT_CFNTOOLS")
    if form == "SOFTWARE_CONFIG":
        text = _for_agent(text, target)
    elif form == "HEAT_CFNTOOLS" and (text or target.metadata):
        text = _for_cfntools(text, target)
    if len(encoded := b64encode(text.encode()).decode()) > LONGEST_USER_DATA:
        # Nova would say so too, but its refusal quotes the data.
        what = f"The user data is {len(encoded):,} bytes in base 64."
        raise Unacceptable(what, f"Nova takes up to {LONGEST_USER_DATA:,}.")
    return encoded


def _for_cfntools(script: str, target: Target) -> str:
    parts = [_part(script, _FILE, _SCRIPT)]
    if target.metadata:
        parts.append(_part(json.dumps(target.metadata), _FILE, _DOCUMENT))
    if script.startswith("#!"):  # a shell would run any other text as commands
        parts.append(_part(_RUN_SCRIPT, "x-shellscript", "run-cfn-userdata"))
    return _message(parts, target)


def _for_agent(text: str, target: Target) -> str:
    settings = agent_settings(target.site, target.row_id, target.attributes[GUEST_KEY])
    document = json.dumps(agent_document(target.metadata, settings, []))
    if ignition := _as_ignition(text):
        return _with_document(ignition, document)
    if (given := message_from_string(text)).is_multipart():
        parts = [it for it in given.get_payload() if isinstance(it, Message)]
    else:  # cloud-init detects the type of plain text from its first line
        parts = [_part(text, "plain", "user-data")] if text else []
    return _message([*parts, _part(document, _FILE, _DOCUMENT)], target)


def _as_ignition(text: str) -> Json | None:
    try:
        config = json.loads(text)
        return config if config["ignition"]["version"] else None
    except (ValueError, LookupError, TypeError):
        return None


def _with_document(ignition: Json, document: str) -> str:
    storage = ignition.setdefault("storage", {})
    if not isinstance(storage, dict) or not isinstance(storage.setdefault("files", []), list):
        raise Unacceptable("In Ignition's user data, 'storage' must hold a list of 'files'.")
    file: Json = {"mode": 0o640, "contents": {"source": f"data:,{quote(document)}"}}
    if str(ignition["ignition"]["version"]).startswith("2"):
        file["filesystem"] = "root"
    storage["files"] += [file | {"path": f"{folder}/{_DOCUMENT}"} for folder in _FOLDERS]
    return json.dumps(ignition)


def _message(parts: list[Message], target: Target) -> str:
    handler = _part(_SAVE_FILES, "part-handler", "part-handler.py")
    return MIMEMultipart(boundary=f"=={target.row_id}==", _subparts=[handler, *parts]).as_string()


def _part(text: str, subtype: str, filename: str) -> Message:
    part = MIMEText(text, subtype)
    part.add_header("Content-Disposition", "attachment", filename=filename)
    return part
