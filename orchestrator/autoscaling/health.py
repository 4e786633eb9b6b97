"""Asks a pool or a metric source which of a group's members have a working application."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime

from orchestrator.cloud.client import Cloud
from orchestrator.resources.hearth.health import HealthRule
from orchestrator.resources.octavia.pools import PROBE_RESULTS

from .octavia import pool_members
from .sources import NoData, Source

_HOST_AND_PORT = re.compile(r"(?:\[(.+)\]|([^:]+)):\d+")


def check_members(
    rule: HealthRule,
    known_as: Mapping[str, Collection[str]],
    cloud: Cloud,
    source: Source | None,
    now: datetime,
) -> dict[str, bool]:
    """Return whether each member works. One that the answer does not cover is left out.

    `known_as` has, by member, the names, ids and addresses that may stand for it. Raises `NoData`.
    """
    owners: dict[str, set[str]] = defaultdict(set)
    for member, names in known_as.items():
        for name in names:
            owners[name].add(member)
    results: dict[str, bool] = {}
    is_mentioned = False
    for mentions, works in _answers(rule, cloud, source, now):
        # A name that several members share identifies none of them.
        members = {next(iter(owners[it])) for it in mentions if len(owners.get(it, ())) == 1}
        if len(members) == 1:
            is_mentioned, member = True, members.pop()
            if works is not None:
                results[member] = works and results.get(member, True)
    if known_as and not is_mentioned:
        if rule.pool:
            raise NoData("The pool has none of the members' addresses.")
        raise NoData("No series has a label with a member's address, name or server id.")
    return results


def _answers(
    rule: HealthRule, cloud: Cloud, source: Source | None, now: datetime
) -> Iterator[tuple[Collection[str], bool | None]]:
    if rule.query:
        assert source is not None
        for series in source.query(cloud, rule.query.promql, now):
            is_valid = series.value >= 0  # which NaN is not
            yield list(map(_host, series.labels.values())), series.value > 0 if is_valid else None
        return
    members = pool_members(cloud, rule.pool)
    if members and all(it["operating_status"] == "NO_MONITOR" for it in members):
        raise NoData("The pool has no health monitor.")
    yield from (([it["address"]], PROBE_RESULTS.get(it["operating_status"])) for it in members)


def _host(label: str) -> str:
    """Drop the port from a label such as Prometheus' `instance`."""
    found = _HOST_AND_PORT.fullmatch(label)
    return found[1] or found[2] if found else label
