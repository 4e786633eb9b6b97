"""Heat replaces these at any change, which loses their objects. Here only a new name does."""

import re
from collections.abc import Mapping
from typing import Any

from orchestrator.language.problems import Unacceptable

from ..base import Properties, Seen, Target
from ..differences import NOT_IN_CLOUD
from ..schema import Boolean, List, Map, String
from .base import META, InSwift, encoded, header, on_one_line

_ACLS = ("X-Container-Read", "X-Container-Write")
_PRIVATE = ("Private", "AuthenticatedRead", "BucketOwnerRead", "BucketOwnerFullControl")


class Container(InSwift):
    """A place for objects."""

    name = "OS::Swift::Container"
    properties = {
        "name": String("Its name. A container that has it already is joined."),
        "X-Container-Read": String(
            "Who may read its objects, as an ACL.", in_place=True, empty_is_a_value=True
        ),
        "X-Container-Write": String("Who may write them.", in_place=True, empty_is_a_value=True),
        "X-Container-Meta": Map("Its metadata.", default={}, in_place=True),
        "X-Account-Meta": Map(
            "Metadata for the account, which keeps it.", default={}, in_place=True
        ),
        "PurgeOnDelete": Boolean("Whether its objects go with it.", default=False, in_place=True),
    }
    attributes = {
        **InSwift.attributes,
        "RootURL": "Its account's URL.",
        "ObjectCount": "How many objects it holds.",
        "BytesUsed": "Their size in all.",
        "HeadContainer": "Its headers.",
    }
    why_unwatched = {
        "PurgeOnDelete": NOT_IN_CLOUD,
        "X-Account-Meta": "It belongs to the account, where others may set it too.",
    }
    example = "it: {type: OS::Swift::Container, properties: {X-Container-Meta: {Colour: red}}}"
    example_change = {"X-Container-Read": ".r:*"}

    def validate(self, properties: Properties) -> None:
        if isinstance(name := properties.get("name"), str) and ("/" in name or name in (".", "..")):
            raise Unacceptable("A container's name cannot hold '/', or be '.' or '..'.", at="name")

    def headers_by_property(self, target: Target) -> Mapping[str, Mapping[str, Any]]:
        wanted = target.properties
        acls = {it: {it: wanted.get(it, "")} for it in _ACLS if it in (*wanted, *target.changed)}
        metadata = {f"{META}{key}": it for key, it in wanted["X-Container-Meta"].items()}
        return acls | {"X-Container-Meta": metadata}

    def expected_properties(self, target: Target) -> Properties:
        metadata = target.properties["X-Container-Meta"].items()
        acls = {it: _tidy_acl(target.properties.get(it, "")) for it in _ACLS}
        return acls | {"X-Container-Meta": {key: on_one_line(it) for key, it in metadata}}

    def properties_in(self, headers: Mapping[str, Any], target: Target) -> Properties:
        keys = target.properties.get("X-Container-Meta", ())
        acls = {it: _tidy_acl(header(headers, it)) for it in _ACLS}
        metadata = {key: header(headers, f"{META}{key}") for key in keys}
        return acls | {"name": target.id, "X-Container-Meta": metadata}

    def create(self, target: Target) -> Seen:
        _set_account(target)
        return super().create(target)

    def update(self, target: Target) -> Seen | None:
        if "X-Account-Meta" in target.changed:
            _set_account(target)
        return super().update(target)


def _tidy_acl(acl: str) -> str:
    """The ACL as Swift stores it: with no spaces around its parts, and one name for a referrer."""
    short = re.sub(r"\.ref(er|erer|errer)?\s*:", ".r:", acl)
    parts = (re.sub(r"\s*:\s*", ":", it.strip()) for it in short.split(","))
    return ",".join(re.sub(r"^(\.r:-?)\*(?=.)", r"\1", it) for it in parts if it)


def _set_account(target: Target) -> None:
    if metadata := target.properties["X-Account-Meta"]:
        headers = {f"x-account-meta-{key}": it for key, it in metadata.items()}
        target.cloud.object_store.exchange("POST", "", encoded(headers))


class Bucket(InSwift):
    """A Swift container in CloudFormation's words."""

    name = "AWS::S3::Bucket"
    properties = {
        "AccessControl": String(
            "PublicRead opens it to all. The others keep it to its project.",
            choices=(*_PRIVATE, "PublicRead", "PublicReadWrite"),
            in_place=True,
        ),
        "WebsiteConfiguration": Map(
            "The pages to show, on a Swift that serves static sites.",
            fields={"IndexDocument": String(), "ErrorDocument": String()},
            in_place=True,
        ),
        "Tags": List(
            "Kept as its metadata.",
            of=Map(fields={"Key": String(required=True), "Value": String(required=True)}),
            in_place=True,
        ),
    }
    example = "it: {type: AWS::S3::Bucket, properties: {Tags: [{Key: team, Value: web}]}}"
    example_change = {"AccessControl": "PublicRead"}

    def validate(self, properties: Properties) -> None:
        if properties.get("AccessControl") == "PublicReadWrite":
            what = "Swift lets no one write anonymously, so a bucket cannot be PublicReadWrite."
            raise Unacceptable(what, "Use PublicRead.", code="unsupported", at="AccessControl")

    def headers_by_property(self, target: Target) -> Mapping[str, Mapping[str, Any]]:
        wanted, site = target.properties, target.properties.get("WebsiteConfiguration", {})
        is_public = wanted.get("AccessControl") == "PublicRead"
        return {
            "AccessControl": {"x-container-read": ".r:*" if is_public else ""},
            "WebsiteConfiguration": {
                f"{META}web-index": site.get("IndexDocument"),
                f"{META}web-error": site.get("ErrorDocument"),
            },
            "Tags": {f"{META}s3-tag-{it['Key']}": it["Value"] for it in wanted.get("Tags", ())},
        }

    def expected_properties(self, target: Target) -> Properties:
        wanted = target.properties
        tags = [it | {"Value": on_one_line(it["Value"])} for it in wanted.get("Tags", ())]
        access = "PublicRead" if wanted.get("AccessControl") == "PublicRead" else "Private"
        return super().expected_properties(target) | {"AccessControl": access, "Tags": tags}

    def properties_in(self, headers: Mapping[str, Any], target: Target) -> Properties:
        acl = header(headers, "x-container-read")
        keys = (it["Key"] for it in target.properties.get("Tags", ()))
        return {
            "AccessControl": {"": "Private", ".r:*": "PublicRead"}.get(acl, acl),
            "WebsiteConfiguration": {
                "IndexDocument": header(headers, f"{META}web-index"),
                "ErrorDocument": header(headers, f"{META}web-error"),
            },
            "Tags": [{"Key": it, "Value": header(headers, f"{META}s3-tag-{it}")} for it in keys],
        }
