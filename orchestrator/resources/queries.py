"""The properties with which a template asks a metric source for something."""

import re
from dataclasses import dataclass
from typing import Any

from orchestrator.language.document import Location
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known, reveal

from .base import Properties
from .schema import Property, String

CLOUD_SOURCE = "metric-storage"
"""The name of the source that is the cloud's own service."""
LONGEST_QUERY = 10_000


class SourceName(String):
    """Names a metric source. An address is refused, since only an operator may give one."""

    def check(self, value: Any, subject: str, where: Location) -> Any:
        value = super().check(value, subject, where)
        if is_known(value) and re.search("[/:]", reveal(value)):
            what = f"{subject} must be the name of a metric source, and not an address."
            raise where.error("bad-value", what, "An operator adds one: hearth metrics add.")
        return value


class PromQL(String):
    def check(self, value: Any, subject: str, where: Location) -> Any:
        value = super().check(value, subject, where)
        if is_known(value) and not 0 < len(reveal(value).strip()) <= LONGEST_QUERY:
            advice = f"Give a PromQL query of up to {LONGEST_QUERY:,} characters."
            raise where.error("bad-value", f"{subject} is empty or too long.", advice)
        return value


def query_fields(doc: str) -> dict[str, Property]:
    source = f"The metric source to ask. If left out, the cloud's own {CLOUD_SOURCE}."
    return {"query": PromQL(doc, in_place=True), "source": SourceName(source, in_place=True)}


@dataclass(frozen=True)
class Query:
    promql: str
    source: str

    @classmethod
    def of(cls, properties: Properties) -> "Query | None":
        given = reveal(properties)
        source = given.get("source") or CLOUD_SOURCE
        return cls(given["query"], source) if "query" in given else None


def clash(properties: Properties, one: str, other: str) -> bool:
    """Whether both are given. Two unknown values pass, since either may turn out to be null."""
    given = [properties[it] for it in (one, other) if it in properties]
    return len(given) > 1 and any(map(is_known, given))


def check_query(properties: Properties, rival: str = "") -> None:
    """Refuse a source with no query, and a query beside `rival`, the other way to measure."""
    if "source" in properties and "query" not in properties:
        raise Unacceptable("'source' has no 'query' to ask.", "Add one, or remove it.", at="source")
    if clash(properties, "query", rival):
        raise Unacceptable(f"Both '{rival}' and 'query' are given.", "Keep one.", at="query")
