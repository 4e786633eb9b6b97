"""Compares a plan's peak quota need with what the project has left. It only warns."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from orchestrator.cloud.client import Cloud
from orchestrator.cloud.errors import CloudError, CredentialsRefused, TemporaryError, brief
from orchestrator.engine.connections import Connections
from orchestrator.engine.plan.plans import Plan
from orchestrator.engine.plan.quota_estimate import estimate_quota
from orchestrator.engine.runtime import Runtime
from orchestrator.models import Project
from orchestrator.resources.base import QuotaLimit


@dataclass(frozen=True)
class Need:
    what: str
    """Such as "servers", or "server" if it is one."""
    region: str
    """Empty for the project's own region."""
    certain: int
    possible: int
    left: int | None
    """The quota that is left, or None if it is unlimited or unknown."""
    is_checked: bool

    @property
    def is_short(self) -> bool:
        return self.left is not None and self.possible > self.left


@dataclass(frozen=True)
class QuotaCheck:
    needs: list[Need]
    is_partial: bool
    """Whether some of the plan's needs are not known yet."""
    silence: str
    """Why the remaining quota could not be read, if it could not."""


def check_quota(runtime: Runtime, project: Project, plan: Plan) -> QuotaCheck:
    asker = _QuotaReader(Connections(runtime, project, plan.graph.root.id))
    peak, needs = estimate_quota(plan, lambda region: partial(asker.find, region)), []
    for (region, allowance), amount in peak.possible.items():
        left = asker.left(region, allowance)
        needs.append(
            Need(
                what=allowance.one if amount == 1 else allowance.many,
                region="" if region == plan.graph.site.region else region,
                certain=peak.certain[region, allowance],
                possible=amount,
                left=None if left is None or left == math.inf else max(0, int(left)),
                is_checked=left is not None,
            )
        )
    is_silent = not all(it.is_checked for it in needs)
    return QuotaCheck(needs, peak.is_partial, asker.silence if is_silent else "")


class _QuotaReader:
    """Caches cloud lookups, and times out only once on a service that is down."""

    def __init__(self, connections: Connections) -> None:
        self._cloud, self.silence = cache(connections.cloud), ""
        self._answers: dict[tuple[Any, ...], Mapping[str, Any]] = {}
        self._down: set[tuple[str, object]] = set()

    def find(self, region: Any, kind: str, name: Any) -> Mapping[str, Any]:
        if not (isinstance(region, str) and isinstance(name, str)):
            return {}
        if (key := (region, kind, name)) not in self._answers:
            self._answers[key] = {}
            try:
                if (region, kind) not in self._down:
                    self._answers[key] = self._cloud(region).find(kind, name)
            except (TemporaryError, CredentialsRefused):
                self._down.add((region, kind))
            except CloudError:  # the update will report it, and the message might quote a secret
                pass
        return self._answers[key]

    def left(self, region: str, allowance: QuotaLimit) -> float | None:
        if (key := (region, allowance.room)) not in self._answers:
            self._answers[key] = self._room(region, allowance.room)
        return self._answers[key].get(allowance.key)

    def _room(
        self, region: str, read: Callable[[Cloud], Mapping[str, float]]
    ) -> Mapping[str, float]:
        try:
            return read(self._cloud(region))
        except CloudError as error:
            self.silence = brief(str(error))
        except (LookupError, TypeError):
            self.silence = "Its answer holds no limits."
        return {}
