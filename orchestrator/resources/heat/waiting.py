"""Wait conditions, and the handles at which guests signal them."""

import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any, ClassVar, NamedTuple

from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import UNKNOWN, is_known, lift, reveal, select

from ..base import Instance, Phase, Properties, Seen, Site, Target
from ..schema import Integer, Number, String
from ..waits import Waiter, later
from ..webhooks import WEBHOOK_KEY, SignalReceiver, endpoint, new_key, webhook

LONGEST_TIMEOUT = 12 * 60 * 60
_ROW_ID = re.compile(r"(?:.*/signal/)?([0-9a-f-]{36})(?:/\w+)?")
_HEADERS = "-H 'Content-Type: application/json' -H 'Accept: application/json'"


class SignalKeys(NamedTuple):
    status: str
    reason: str
    data: str
    id: str


class Handle(SignalReceiver):
    keys: ClassVar[SignalKeys]
    """How a signal to this type spells its fields."""
    portable = {"signals": "signals"}

    def create(self, target: Target) -> Seen:
        return Seen(id=target.row_id, attributes={**new_key(target.random), "signals": {}})

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen:
        """Adopt the handle. Its earlier signals count as successes, since the stack was created."""
        signals = data.get("signals", data.get("metadata"))  # Heat keeps them as metadata
        given = signals if isinstance(signals, dict) else {}
        heard = {"status": "SUCCESS", "reason": "Adopted", "time": target.now.isoformat()}
        field = "data" if "signals" in data else self.keys.data
        signals = {key: {**heard, "data": select(it, [field])} for key, it in given.items()}
        return Seen(id=target.row_id, attributes={**new_key(target.random), "signals": signals})

    def check_report(self, report: dict[str, Any]) -> None:
        if report.keys() - set(self.keys):
            raise Unacceptable(f"A signal may hold only {', '.join(self.keys)}.")
        if report.get(self.keys.status, "SUCCESS") not in ("SUCCESS", "FAILURE"):
            raise Unacceptable(f"A signal's {self.keys.status} must be SUCCESS or FAILURE.")

    def handle_signal(self, target: Target, report: dict[str, Any]) -> Seen:
        keys, signals = self.keys, target.attributes["signals"]
        number = len(signals) + 1
        signal = {
            "status": report.get(keys.status, "SUCCESS"),
            "reason": str(report.get(keys.reason, f"Signal {number} received")),
            "data": report.get(keys.data),
            "time": target.now.isoformat(),
        }
        return Seen(
            detail=f"Signal: status:{signal['status']} reason:{signal['reason']}",
            attributes={"signals": {**signals, str(report.get(keys.id, number)): signal}},
        )


class WaitConditionHandle(Handle):
    """Collects signals for a wait condition."""

    name = "OS::Heat::WaitConditionHandle"
    keys = SignalKeys("status", "reason", "data", "id")
    properties = {
        "signal_transport": String(
            "How guests reach it.",
            default="TOKEN_SIGNAL",
            choices=("TOKEN_SIGNAL", "CFN_SIGNAL", "TEMP_URL_SIGNAL", "NO_SIGNAL"),
        )
    }
    attributes = {
        "curl_cli": "A command that signals it; append --data-binary to say more.",
        "endpoint": "The address in that command.",
        "token": "The token in that command.",
        "signal": "With another transport: JSON that holds an 'alarm_url'.",
    }

    def read(self, me: Instance, name: str) -> Any:
        def value(transport: str, row_id: str, key: str | None, url: str) -> str | None:
            if transport != "TOKEN_SIGNAL":
                signal = {} if transport == "NO_SIGNAL" else {"alarm_url": url}
                return json.dumps(signal) if name == "signal" else None
            address = endpoint(me.site, row_id)
            command = f"curl -i -X POST -H 'X-Auth-Token: {key}' {_HEADERS} {address}"
            named = {"curl_cli": command, "endpoint": address, "token": key, "signal": "null"}
            return key and named.get(name)

        key = select(me.attributes, [WEBHOOK_KEY])
        return lift(value, me.properties.get("signal_transport"), me.id, key, webhook(me))


class AwsWaitConditionHandle(Handle):
    """A handle whose reference is the address to signal."""

    name = "AWS::CloudFormation::WaitConditionHandle"
    keys = SignalKeys("Status", "Reason", "Data", "UniqueId")

    def check_report(self, report: dict[str, Any]) -> None:
        super().check_report(report)
        if len(report) < len(self.keys):
            raise Unacceptable(f"A signal to this handle needs all of {', '.join(self.keys)}.")

    def reference(self, me: Instance) -> Any:
        return webhook(me)


class UpdateWaitConditionHandle(AwsWaitConditionHandle):
    """A handle that every update replaces, so that its condition waits again."""

    name = "OS::Heat::UpdateWaitConditionHandle"
    is_always_replaced = True


class SwiftSignalHandle(Handle):
    """A handle that takes a PUT with no token. Hearth answers it, so the cloud needs no Swift."""

    name = "OS::Heat::SwiftSignalHandle"
    keys = WaitConditionHandle.keys
    attributes = {
        "curl_cli": WaitConditionHandle.attributes["curl_cli"],
        "endpoint": "The address in that command, which is also its reference.",
        "token": "Empty.",
    }

    def check_report(self, report: dict[str, Any]) -> None:
        """Accept any report, as Swift would."""

    def reference(self, me: Instance) -> Any:
        return webhook(me)

    def read(self, me: Instance, name: str) -> Any:
        url = webhook(me)
        command = lift(lambda url: url and f"curl -i -X PUT '{url}'", url)
        return {"curl_cli": command, "endpoint": url, "token": ""}.get(name)


def handle_id(reference: Any) -> str:
    named = _ROW_ID.fullmatch(str(reveal(reference)))
    return named[1] if named else ""


def _handle(reference: Any, site: Site) -> Instance | None:
    found = site.find(handle_id(reference))
    return found if found and isinstance(found.type, Handle) else None


class ConditionKeys(NamedTuple):
    handle: str
    timeout: str
    number: str


def _condition_properties(keys: ConditionKeys) -> Properties:
    return {
        keys.handle: String("The handle's reference.", required=True),
        keys.timeout: Number("Seconds to wait.", required=True, min=1, max=LONGEST_TIMEOUT),
        keys.number: Integer("How many signals to wait for.", default=1, min=1, in_place=True),
    }


class WaitCondition(Waiter):
    """Completes once its handle has had enough signals of success."""

    name = "OS::Heat::WaitCondition"
    keys = ConditionKeys("handle", "timeout", "count")
    properties = _condition_properties(keys)
    attributes = {"data": "JSON with each signal's data, by its id."}

    def progress(self, target: Target) -> Seen:
        if target.action not in ("CREATE", "UPDATE"):
            return Seen()
        reference, timeout, wanted = (target.properties[key] for key in self.keys)
        if (handle := _handle(reference, target.site)) is None:
            return Seen(Phase.FAILED, detail=f"'{self.keys.handle}' names no handle of this stack.")
        signals = reveal(handle.attributes.get("signals", {})).values()
        successes = [it["reason"] for it in signals if it["status"] == "SUCCESS"]
        failures = [
            it["reason"]
            for it in signals
            if it["status"] != "SUCCESS"
            # A failure from an earlier operation must not fail the retry.
            if datetime.fromisoformat(it["time"]) >= target.operation_started_at
        ]
        if failures:
            return Seen(Phase.FAILED, detail=f"'{handle.name}' got FAILURE: {'; '.join(failures)}")
        if len(successes) >= wanted:
            return Seen()
        received = f"signals to '{handle.name}': {len(successes)} of {wanted} received"
        if target.now < (until := later(target.started_at, timeout)):
            return Seen(Phase.BUSY, detail=f"Waiting for {received}", until=until, awaits=handle.id)
        heard = f" - {'; '.join(successes)}" if successes else ""
        return Seen(
            Phase.FAILED,
            detail=f"Timed out after {timeout:g} s waiting for {received}{heard}",
        )

    def read(self, me: Instance, name: str) -> Any:
        reference = me.properties[self.keys.handle]
        if not is_known(me.id, me.attributes, reference):
            return UNKNOWN
        if name == "show" or (handle := _handle(reference, me.site)) is None:
            return None
        signals = handle.attributes.get("signals", {})
        return lift(json.dumps, {key: signal["data"] for key, signal in signals.items()})


class SwiftSignal(WaitCondition):
    """A wait condition for a SwiftSignalHandle."""

    name = "OS::Heat::SwiftSignal"


class AwsWaitCondition(WaitCondition):
    """A wait condition in CloudFormation's words."""

    name = "AWS::CloudFormation::WaitCondition"
    keys = ConditionKeys("Handle", "Timeout", "Count")
    properties = _condition_properties(keys)
    attributes = {"Data": WaitCondition.attributes["data"]}
