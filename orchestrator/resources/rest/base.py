"""The base class for a type whose objects are the items of one REST collection."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any, ClassVar, Literal

from orchestrator.cloud.client import Cloud, Json, Service
from orchestrator.cloud.errors import (
    CloudError,
    CredentialsRefused,
    NotFound,
    NotYet,
    TemporaryError,
)

from ..base import CloudType, Phase, Properties, Seen, Target, may_set
from ..contract.protocols import DeletesBeforeReplace, ListsObjects, ReadsProperties
from .fields import FieldMapping
from .markers import Marker


class RestType(FieldMapping, CloudType, DeletesBeforeReplace, ListsObjects, ReadsProperties):
    """A type whose service has made each change by the time that it answers.

    A plain type only declares. Any other overrides the one method that differs, such as `fields`.
    """

    service: ClassVar[str]
    """openstacksdk's name for the service, such as "network"."""
    path: ClassVar[str]
    """The collection's path. `{NAME}` in it is the id of the reference property NAME."""
    envelope: ClassVar[str] = ""
    """The key that wraps one object in requests and responses, if any."""
    plural: ClassVar[str | None] = None
    """The key that holds a listing, if it does not follow from `path`. Empty for a bare list."""
    is_listed_in_full: ClassVar[bool] = True
    """False if a listing shows fewer properties than `observe`. A scan then reads each object."""
    listing_suffix: ClassVar[str] = ""
    """What follows `path` for a listing that shows the marker's field, such as "/detail"."""
    id_field: ClassVar[str] = "id"
    update_method: ClassVar[Literal["PUT", "PATCH"]] = "PUT"
    takes_json_patch: ClassVar[bool] = False
    """Whether an update is a list of JSON Patch operations, and not the changed fields."""
    marker: ClassVar[Marker]
    """The field that carries the token."""
    status_field: ClassVar[str] = "status"
    states: ClassVar[Mapping[str, Phase | None]] = {}
    """The phase of each status. None means that the object is gone."""
    other_states: ClassVar[Phase] = Phase.READY

    # The core of the contract

    @property
    def carries_token(self) -> bool:
        return bool(self.marker.field)

    def create(self, target: Target) -> Seen:
        made = self.post(target, self.fields_to_create(target))
        if self.synchronous:  # the engine observes it next
            return Seen(Phase.BUSY, made[self.id_field])
        return self.seen(made, target)

    def find(self, target: Target) -> list[str]:
        try:
            found = self.list_all(target, **self.token_query(target))
            if not self.carries_token:
                key = self.fields(target, {*self.unique} - {*self.parents})
                return [it[self.id_field] for it in found if key.items() <= it.items()]
        except NotFound:
            if self.parents or not self.carries_token:  # what it belongs to is gone
                return []
            raise
        # A service ignores a filter that it does not know.
        ours = (it for it in found if self.marker.has_token(it.get(self.marker.field), target))
        return [it[self.id_field] for it in ours]

    def observe(self, target: Target) -> Seen | None:
        return self.seen(shown, target) if (shown := self.get(target)) else None

    def update(self, target: Target) -> Seen | None:
        if fields := self.fields_to_update(target):
            self.put(target, fields)
        return self.observe(target)

    def delete(self, target: Target) -> Seen | None:
        self.send_delete(target)
        return None

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return bool(self.unique) and all(
            old.get(it) and may_set(new, it, old[it]) for it in self.unique
        )

    # What is sent

    def fields_to_create(self, target: Target) -> Json:
        specs = self.properties
        names = {it for it in target.properties if it in specs and not specs[it].after_create}
        fields = self.fields(target, (names | {"name"} & specs.keys()) - {*self.parents})
        return fields | ({self.marker.field: self.stamped(target)} if self.carries_token else {})

    def fields_to_update(self, target: Target) -> Json:
        fields = self.fields(target, target.changed)
        if self.marker.field in fields:
            fields[self.marker.field] = self.stamped(target)
        return fields

    def stamped(self, target: Target) -> Any:
        """The value of the marker's field, with the token."""
        field = self.marker.field
        name = next((it for it in self.properties if self.field_name(it) == field), field)
        usual = target.name if field == "name" else None
        return self.marker.stamp(target.properties.get(name) or usual, target)

    def token_query(self, target: Target) -> Json:
        """The filter for the listing in which `find` looks for the token."""
        return self.marker.query(self.stamped(target), target)

    # What is read

    def seen(self, shown: Json, target: Target) -> Seen:
        phase, physical_id = self.phase(shown) or Phase.BUSY, shown[self.id_field]
        tidy = self.tidy(shown, target)
        attributes = {name: tidy.get(name) for name in self.attributes} | {"show": tidy}
        attributes |= self.more_attributes(target, tidy)
        detail = self.describe(shown, phase)
        return Seen(phase, physical_id, detail, attributes, properties=self.read_back(tidy, target))

    def list_objects(self, targets: Sequence[Target]) -> Mapping[str, Json]:
        siblings: dict[str, list[Target]] = defaultdict(list)
        for target in targets if self.is_listed_in_full else ():
            with suppress(NotFound):  # its parent is gone
                siblings[self.collection_path(target)].append(target)
        found: dict[str, Json] = {}
        for each in siblings.values():
            try:
                listed = self.list_all(each[0], **self.listing_query(each))
            except (TemporaryError, CredentialsRefused):
                raise
            except CloudError as refusal:  # the parent is gone, or a policy forbids the listing
                if isinstance(refusal, NotFound) and not self.parents:
                    raise
                continue
            found |= {str(it.get(self.id_field)): it for it in listed}
        return found

    def listing_query(self, targets: Sequence[Target]) -> Json:
        """The filter for the listing in which a drift scan looks for these objects."""
        return {}

    def read_listed(self, listed: Json, target: Target) -> Seen | None:
        if (phase := self.phase(listed)) is None:
            return None
        properties = self.read_back(self.tidy(listed, target), target)
        return Seen(phase, target.id, self.describe(listed, phase), properties=properties)

    def read_back(self, shown: Json, target: Target) -> Properties:
        """`properties_in`, without what is not this resource's doing. A drift scan compares it."""
        return self.properties_in(shown)

    def expected_properties(self, target: Target) -> Properties:
        expected = super().expected_properties(target)
        for name, value in expected.items():
            if value and self.field_name(name) == self.marker.field:  # cut to fit the token
                expected[name] = self.marker.unstamp(self.marker.stamp(value, target))
        return expected

    def actual_properties(self, shown: Mapping[str, Any], cloud: Cloud) -> Properties:
        return self.properties_in(dict(shown))

    def status(self, shown: Json) -> str:
        return str(shown[self.status_field]) if self.states else ""

    def phase(self, shown: Json) -> Phase | None:
        return self.states.get(self.status(shown), self.other_states)

    def describe(self, shown: Json, phase: Phase) -> str:
        """What the object is busy with, or why it failed."""
        return (status := self.status(shown)) and f"{self.service_name} shows it as {status}."

    def tidy(self, shown: Json, target: Target) -> Json:
        """The `show` attribute: the object without the token, and with the ids of its parents."""
        parents = {self.field_name(it): self._parent_id(target, it) for it in self.parents}
        if field := self.marker.field:
            shown = {**shown, field: self.marker.unstamp(shown.get(field))}
        return {**parents, **shown}

    def more_attributes(self, target: Target, shown: Json) -> Json:
        """The attributes that are not simply the field of the same name."""
        return {}

    # Requests

    @cached_property
    def parents(self) -> list[str]:
        """The properties whose ids are part of `path`."""
        return re.findall(r"\{(\w+)\}", self.path)

    @property
    def listing_key(self) -> str:
        return (
            self.path.rpartition("/")[2].replace("-", "_") if self.plural is None else self.plural
        )

    def api(self, target: Target) -> Service:
        return target.cloud.service(self.service)

    def collection_path(self, target: Target) -> str:
        """Raises `NotFound` if a parent is gone."""
        return self.path.format_map({it: self._parent_id(target, it) for it in self.parents})

    def object_path(self, target: Target) -> str:
        return f"{self.collection_path(target)}/{target.id}"

    def list_all(self, target: Target, **query: Any) -> list[Json]:
        path = self.collection_path(target) + self.listing_suffix
        return list(self.api(target).list(path, self.listing_key, **query))

    def get(self, target: Target) -> Json | None:
        try:
            shown = self._unwrap(self.api(target).get(self.object_path(target)))
        except NotFound:
            return None
        return shown if self.phase(shown) else None

    def post(self, target: Target, fields: Json, **options: Any) -> Json:
        with self.changing(target):
            path = self.collection_path(target)
            return self._unwrap(self.api(target).post(path, self._wrap(fields), **options))

    def put(self, target: Target, fields: Json, **options: Any) -> Any:
        """Send an update, and return the service's response as it is."""
        api = self.api(target)
        with self.changing(target):
            send = api.put if self.update_method == "PUT" else api.patch
            body: Any = _as_patch(fields) if self.takes_json_patch else self._wrap(fields)
            return send(self.object_path(target), body, **options)

    def send_delete(self, target: Target) -> bool:
        """Returns False if the object or its parent was already gone."""
        try:
            with self.changing(target):
                return self.api(target).delete(self.object_path(target))
        except NotFound:
            return False

    def reason_to_wait(self, refusal: CloudError, target: Target) -> str:
        """For a refused write that will succeed later, what it waits for. Otherwise empty."""
        return ""

    @contextmanager
    def changing(self, target: Target) -> Iterator[None]:
        try:
            yield
        except CloudError as refusal:
            if reason := self.reason_to_wait(refusal, target):
                raise NotYet(reason) from None
            raise

    def _parent_id(self, target: Target, name: str) -> str:
        # Prefer the stored id: the parent's name may now belong to another object, or to none.
        stored = target.attributes.get("show", {}).get(self.field_name(name))
        return stored or target.cloud.id_of(self.references[name], target.properties[name])

    def _wrap(self, fields: Json) -> Json:
        return {self.envelope: fields} if self.envelope else fields

    def _unwrap(self, response: Json) -> Json:
        return response[self.envelope] if self.envelope else response


def _as_patch(fields: Json) -> list[Json]:
    return [
        {"path": f"/{key}"} | ({"op": "remove"} if it is None else {"op": "replace", "value": it})
        for key, it in fields.items()
    ]
