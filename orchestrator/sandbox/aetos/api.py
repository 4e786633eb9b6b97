"""The `metric-storage` service: Prometheus' instant queries, as Aetos serves them."""

from ..rest import Json, Refusal, Request, Service
from .metrics import METRICS
from .queries import AGGREGATES, NotUnderstood, parse

UNDERSTOOD = (
    f"The sandbox understands only a metric ({', '.join(METRICS)}), with optional matchers such as"
    " {resource='ID'} or {resource=~'A|B'}, and optionally inside one of:"
    f" {', '.join(f'{it}()' for it in AGGREGATES)}."
)
_ERROR_TYPES = {400: "bad_data", 404: "not_found", 503: "unavailable"}

service = Service(
    "/api/v1",
    {},
    lambda refusal: {
        "status": "error",
        "errorType": _ERROR_TYPES.get(refusal.status, "execution"),
        "error": refusal.message,
    },
)


@service.route("GET", "/query", is_polled=True)
def instant_query(request: Request) -> Json:
    try:
        query = parse(request.query.get("query", [""])[0])
    except NotUnderstood:
        raise Refusal(400, UNDERSTOOD) from None
    if query.metric not in METRICS:
        raise Refusal(400, UNDERSTOOD)
    samples = query.evaluate(METRICS[query.metric](request.tenant, request.now))
    result = [
        {"metric": labels, "value": [request.now.timestamp(), f"{value:.15g}"]}
        for labels, value in samples
    ]
    return {"status": "success", "data": {"resultType": "vector", "result": result}}
