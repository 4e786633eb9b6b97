"""What Magnum does beyond the collections that its types declare. A cluster has no servers."""

from .models import Record
from .rest import Behaviour, Json, Refusal, Service

service = Service(
    "/v1",
    {"id": "v1", "min_version": "1.1", "max_version": "1.9"},
    lambda it: {"errors": [{"status": it.status, "title": it.message, "detail": it.message}]},
)

_MOST_ADDRESSES = 200


def _check_cluster(cluster: Record, before: Json) -> None:
    for name in ("master_count", "discovery_url", "create_timeout"):
        if before and cluster.fields[name] != before[name]:
            raise Refusal(400, f"cannot change cluster property(ies) {name}.")


def _addresses(cluster: Record) -> Json:
    def numbered(network: str, count: int) -> list[str]:
        return [f"{network}.{10 + it}" for it in range(min(count, _MOST_ADDRESSES))]

    return {
        "api_address": "https://192.0.2.10:6443",
        "master_addresses": numbered("192.0.2", cluster.fields["master_count"]),
        "node_addresses": numbered("198.51.100", cluster.fields["node_count"]),
    }


def _links(template: Record) -> Json:
    return {"links": [{"rel": "self", "href": f"/v1/clustertemplates/{template.uuid}"}]}


service.behaviours["/clustertemplates"] = Behaviour(computed=_links)
service.behaviours["/clusters"] = Behaviour(check=_check_cluster, computed=_addresses)
