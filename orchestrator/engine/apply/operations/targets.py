"""Builds the `Target` that a resource type's methods are given."""

from datetime import datetime
from functools import partial

from orchestrator.cloud.client import Cloud
from orchestrator.engine.runtime import Runtime
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.identities import recorded_id
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import reveal
from orchestrator.resources.base import Target


def make_target(
    row: ResourceRecord,
    name: str,
    graph: Graph,
    cloud: Cloud,
    runtime: Runtime,
    operation_started_at: datetime | None = None,
) -> Target:
    now = runtime.now()
    return Target(
        cloud=cloud,
        site=graph.site,
        random=runtime.random,
        name=name,
        id=row.physical_id,
        row_id=row.id,
        root_id=graph.root.id,
        properties=reveal(row.properties),
        changed=frozenset(row.unapplied),
        redefined=frozenset(row.unapplied),
        attributes=reveal(row.attributes),
        action=row.action,
        now=now,
        started_at=row.started_at or now,
        operation_started_at=operation_started_at or now,
        metadata=reveal(row.metadata),
        suspended=row.suspended,
        is_missing=row.is_gone,
        is_drained=row.drained_at is not None,
        referent=partial(recorded_id, row),
        backup=row.provenance.get("restored_from", ""),
    )
