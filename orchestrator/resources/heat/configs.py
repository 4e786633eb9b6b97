"""Content for guests: scripts, cloud-init's files, and structured data."""

from collections import Counter
from collections.abc import Iterator
from email import message_from_string
from email.message import Message
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from functools import partial
from posixpath import splitext
from typing import Any

import yaml

from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known, lift, secret, select

from ..base import Instance, Properties, Seen, Target
from ..configs import COMPONENT, UNGROUPED, Config, marked_text_of
from ..schema import Boolean, List, Map, Property, String

_GROUP = String("Which of the guest's agents applies it.", default=UNGROUPED)
_NAMED = {
    "name": String(required=True),
    "description": String(),
    "type": String(
        default="String", choices=("String", "Number", "CommaDelimitedList", "Json", "Boolean")
    ),
}


class SoftwareConfig(Config):
    """A script or manifest, with the inputs that it takes and the outputs that it gives."""

    name = "OS::Heat::SoftwareConfig"
    properties = {
        "config": String("The script or manifest."),
        "group": _GROUP,
        "options": Map("For the agent that applies it."),
        "inputs": List(
            "What a deployment may give it.",
            of=Map(fields={**_NAMED, "default": Property(), "replace_on_change": Boolean()}),
        ),
        "outputs": List(
            "What it reports.", of=Map(fields={**_NAMED, "error_output": Boolean(default=False)})
        ),
    }

    def content(self, me: Instance) -> Any:
        return me.properties.get("config")


class StructuredConfig(SoftwareConfig):
    """A software config whose content is data."""

    name = "OS::Heat::StructuredConfig"
    properties = {**SoftwareConfig.properties, "config": Map("The data.")}


class SoftwareComponent(SoftwareConfig):
    """A script for each of some actions. A deployment runs on those, whatever its `actions`."""

    name = "OS::Heat::SoftwareComponent"
    properties = {
        "configs": List(
            "The scripts.",
            required=True,
            of=Map(
                fields={
                    "actions": List("When it runs.", of=String(), default=["CREATE", "UPDATE"]),
                    "config": String("The script or manifest."),
                    "tool": String("Which of the guest's agents applies it.", required=True),
                }
            ),
        ),
        **{it: SoftwareConfig.properties[it] for it in ("options", "inputs", "outputs")},
    }
    attributes = {**SoftwareConfig.attributes, "configs": "The scripts."}

    def validate(self, properties: Properties) -> None:
        if not isinstance(configs := properties["configs"], list):
            return
        lists = [select(it, ["actions"]) for it in configs]
        if not lists or [] in lists:
            what = "A component needs at least one config, and each config an action."
            raise Unacceptable(what, at="configs")
        counts = Counter(it for each in lists if is_known(each) for it in set(each))
        if repeated := sorted(action for action, count in counts.items() if count > 1):
            what = f"More than one config is for the action {repeated[0]}."
            raise Unacceptable(what, "Merge them, or give each its own 'actions'.", at="configs")

    def content(self, me: Instance) -> Any:
        return {"configs": me.properties["configs"]}

    def read(self, me: Instance, name: str) -> Any:
        return me.properties[name] if name == "configs" else super().read(me, name)

    def describe(self, me: Instance) -> Properties:
        return super().describe(me) | {"group": COMPONENT}


class CloudConfig(Config):
    """A cloud-config file for cloud-init, written as data."""

    name = "OS::Heat::CloudConfig"
    properties = {"cloud_config": Map("The file's content.")}

    def content(self, me: Instance) -> Any:
        dump = partial(yaml.dump, Dumper=yaml.CSafeDumper)
        return lift(lambda data: f"#cloud-config\n{dump(data)}", me.properties.get("cloud_config"))


class MultipartMime(Config):
    """Several configs as one message for cloud-init."""

    name = "OS::Heat::MultipartMime"
    properties = {
        "group": _GROUP,
        "parts": List(
            "In order.",
            of=Map(
                fields={
                    "config": String("Text, or a config's id.", required=True),
                    "filename": String(),
                    "type": String(default="text", choices=("text", "multipart")),
                    "subtype": String(),
                }
            ),
        ),
    }

    def create(self, target: Target) -> Seen:
        parts = [
            {**part, "config": marked_text_of(part["config"], target.site)}
            for part in target.properties.get("parts", [])
        ]
        # Always secret: a part may be base64-encoded, which would hide a secret from masking.
        message = secret(lift(_message, parts, f"{'=' * 15}{target.random.getrandbits(63)}=="))
        return Seen(id=target.row_id, attributes={"config": message})

    def content(self, me: Instance) -> Any:
        return select(me.attributes, ["config"])


def _message(parts: list[Properties], boundary: str) -> str:
    pieces = [piece for part in parts for piece in _pieces(part)]
    return MIMEMultipart(boundary=boundary, _subparts=pieces).as_string()


def _pieces(part: Properties) -> Iterator[Message]:
    text, filename = str(part["config"] or ""), part.get("filename")
    if part["type"] == "multipart":
        if (inner := message_from_string(text)).is_multipart():
            yield from (it for it in inner.get_payload() if isinstance(it, Message))
        return
    piece = MIMEText(text, part.get("subtype") or splitext(filename or "")[0] or "plain")
    if filename:
        piece.add_header("Content-Disposition", "attachment", filename=filename)
    yield piece
