"""Adopts one object from a stack export, or takes over one that was external."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

from orchestrator.cloud.errors import CloudError
from orchestrator.engine.apply.operations.failures import Failure
from orchestrator.engine.apply.operations.operation import Operation
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import reveal
from orchestrator.resources.base import CloudType, Phase, Seen, Target
from orchestrator.resources.contract.protocols import Prepares, Restamps
from orchestrator.resources.drift import unmet_properties

T = TypeVar("T")


async def find_exported(op: Operation, row: ResourceRecord) -> Seen:
    """Return the exported object's state, once it is idle."""
    if (entry := op.export_entry(row)) is None:
        raise Failure("There is no data to adopt it from.")
    former_id = entry.get("resource_id") or ""
    data = {"metadata": entry.get("metadata"), **(entry.get("resource_data") or {})}
    adopt = partial(row.type.adopt, data=data)
    while (seen := await _ask(op, row, former_id, adopt)) and seen.phase is Phase.BUSY:
        await op.caller.pause(row, seen.detail)
    if seen is None:
        raise Failure(f"The cloud has no such object as '{former_id}'.")
    return seen


async def claim(op: Operation, row: ResourceRecord, physical_id: str) -> str:
    """Stamp an adopted object, and return a remark for its status. Properties that differ from the
    template are left for the next update to apply.

    If the cloud refuses, as it does a tag for a shelved server, the adoption still succeeds.
    """
    if not isinstance(kind := row.type, CloudType):
        return ""
    # Stamp it first, which may rewrite some of it, as it does an alarm's webhooks.
    desired, remarks, stamping = reveal(row.properties), [], await _restamp(op, row, physical_id)
    unmet: set[str] = set()
    try:
        unmet = await _ask(op, row, physical_id, partial(unmet_properties, kind))
    except CloudError as refusal:
        remarks.append(f"Not compared with its template: {op.failures.explain(row, refusal)}")
    # Never replace or erase over a difference: an image's name may just have moved to a newer one.
    if costly := unmet & (
        kind.requires_replace(desired, desired, unmet) | kind.erases_data(desired)
    ):
        remarks.append(f"Not as in the template, and left so: {', '.join(sorted(costly))}.")
    row.unapplied = sorted(unmet - costly)
    return " ".join(filter(None, [*remarks, stamping]))


async def claim_taken_over(op: Operation, row: ResourceRecord) -> str:
    """Give an object that was external what a create would have, and return a remark as `claim`."""
    if isinstance(row.type, Prepares):
        op.note(row, Seen(attributes=row.type.prepare(op.caller.target(row))))
    return await _restamp(op, row, row.physical_id)


async def _restamp(op: Operation, row: ResourceRecord, physical_id: str) -> str:
    try:
        if isinstance(row.type, Restamps):
            restamp = partial(op.caller.change, row, _for_id(physical_id, row.type.restamp))
            op.note(row, await op.caller.retry(row, restamp))
    except CloudError as refusal:
        return f"Not marked: {op.failures.explain(row, refusal)}"
    return ""


async def _ask(
    op: Operation, row: ResourceRecord, physical_id: str, method: Callable[[Target], T]
) -> T:
    return await op.caller.retry(row, partial(op.caller.call, row, _for_id(physical_id, method)))


def _for_id(physical_id: str, method: Callable[[Target], T]) -> Callable[[Target], T]:
    return lambda target: method(replace(target, id=physical_id))
