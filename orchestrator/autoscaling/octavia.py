"""What Octavia measures: a listener's connections, and the health of a pool's members."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from orchestrator.cloud.client import Cloud, Json
from orchestrator.cloud.errors import CloudError, NotFound

from .sources import NoData

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def active_connections(cloud: Cloud, listener: str) -> float:
    with _asking_for("listener"):
        path = f"/lbaas/listeners/{_id_of(cloud, 'listener', listener)}/stats"
        return float(cloud.load_balancer.get(path)["stats"]["active_connections"])


def pool_members(cloud: Cloud, pool: str) -> list[Json]:
    with _asking_for("pool"):
        path = f"/lbaas/pools/{_id_of(cloud, 'pool', pool)}/members"
        listed = cloud.load_balancer.list(path, "members")
        return [{key: it[key] for key in ("address", "operating_status")} for it in listed]


def _id_of(cloud: Cloud, kind: str, name_or_id: str) -> str:
    return name_or_id if _UUID.fullmatch(name_or_id) else cloud.id_of(kind, name_or_id)


@contextmanager
def _asking_for(kind: str) -> Iterator[None]:
    """Turn errors into `NoData`. The cloud's own words differ each time, and may quote a secret."""
    try:
        yield
    except NotFound:
        raise NoData(f"Octavia has no such {kind}.") from None
    except CloudError as error:
        how = f"answered {error.status}" if error.status else "could not be asked"
        raise NoData(f"Octavia {how} about the {kind}.") from None
    except (LookupError, TypeError, ValueError):
        raise NoData(f"Octavia's answer about the {kind} could not be read.") from None
