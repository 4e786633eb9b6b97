"""Loads a plug-in's type, and puts a time limit on each method that it defines."""

import inspect
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from orchestrator.cloud.errors import PluginLoops, TemporaryError
from orchestrator.cloud.permit import has_permit
from orchestrator.cloud.time_limits import TimeLimitExceeded, call_with_limit
from orchestrator.concurrency.cpu_limits import CpuLimitExceeded, call_with_cpu_limit
from orchestrator.language.problems import Unacceptable
from orchestrator.ops.tracing import current

from .base import ResourceType
from .contract.protocols import protocol_methods

METHOD_SECONDS = 10
"""The limit for a method that only computes, such as `validate` or `read`."""
ACTION_SECONDS = 30
ACTION_SECONDS_IN_ALL = 240
"""The limits for a method that may call a cloud, in a drift scan or a search for orphans.

In an operation, the stack's timeout applies instead.
"""
CPU_SECONDS = 5
"""The CPU time allowed for one call of any method in a worker."""

_ACTIONS = (
    *("observe", "find", "delete", "delete_leftovers"),
    *("list_objects", "audit", "detect_drift", "differing_properties"),
)


def is_plugin(kind: ResourceType) -> bool:
    return not _is_ours(type(kind))


def instantiate(cls: Any) -> ResourceType:
    if hasattr(cls, "audit"):  # released plug-ins use these names for `DetectsDrift`
        cls.detect_drift = _call_audit
        cls.service_name = getattr(cls, "audited_in", "") or cls.name
    return _with_time_limits(cls())


def _call_audit(kind: Any, targets: Any) -> Any:
    return kind.audit(targets)


def _with_time_limits(kind: ResourceType) -> ResourceType:
    if is_plugin(kind):
        contract = {name for base in filter(_is_ours, type(kind).__mro__) for name in vars(base)}
        contract |= {"audit", *protocol_methods()}
        for name, method in inspect.getmembers(type(kind), inspect.isroutine):
            is_skipped = name.startswith("_") or isinstance(method, cached_property)
            if name in contract and not (is_skipped or _is_ours(method)):
                setattr(kind, name, _limited(kind, name))
    return kind


def _is_ours(code: object) -> bool:
    return getattr(code, "__module__", "").startswith(f"{__package__}.")


def _limited(kind: ResourceType, name: str) -> Callable[..., Any]:
    is_action = name in _ACTIONS
    seconds = ACTION_SECONDS if is_action else METHOD_SECONDS
    in_all = ACTION_SECONDS_IN_ALL if is_action else METHOD_SECONDS + 1

    def limited(*arguments: Any, **options: Any) -> Any:
        method = inspect.getattr_static(type(kind), name).__get__(kind, type(kind))
        work = partial(_without_looping, kind, name, partial(method, *arguments, **options))
        if has_permit():  # the caller already enforces a time limit
            return work()
        asker = current()
        key = (asker.stack_id or asker.request_id, kind.name, name)
        try:
            return call_with_limit(work, key=key, seconds=seconds, in_all=in_all)
        except TimeLimitExceeded:
            what = f"The plug-in for {kind.name} hangs: its '{name}' did not return in {seconds} s."
            if is_action:
                raise TemporaryError(what) from None
            raise Unacceptable(what, "Tell its author.", code="plugin-hangs") from None

    return limited


def _without_looping(kind: ResourceType, name: str, work: Callable[[], Any]) -> Any:
    try:
        return call_with_cpu_limit(work, CPU_SECONDS)
    except CpuLimitExceeded:
        what = f"The plug-in for {kind.name} hangs: its '{name}' computed for {CPU_SECONDS} s."
        if name in _ACTIONS:
            raise PluginLoops(what) from None
        raise Unacceptable(what, "Tell its author.", code="plugin-hangs") from None
