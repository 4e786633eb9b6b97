"""Reads metrics from a Prometheus that an operator stored, or from the cloud's own service."""

import math
import re
import ssl
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

import msgspec
import requests

from orchestrator.cloud.client import Cloud
from orchestrator.cloud.errors import CloudError, CredentialsRefused, NotOffered
from orchestrator.cloud.sessions import Session
from orchestrator.concurrency.work_pool import waiting
from orchestrator.models import MetricSource
from orchestrator.resources.queries import CLOUD_SOURCE

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
SECONDS = 5
MOST_BYTES = 4 * 1024 * 1024
STALE_AFTER = timedelta(minutes=2)
QUERY_PATH = "/api/v1/query"

_CHUNK_BYTES = 64 * 1024
_IDLE_CONNECTIONS = 32
_PARSE_ERROR = re.compile(r"\b(\d{1,6}):(\d{1,6}): parse error")
_SANDBOX_ADVICE = re.compile(r'The sandbox understands only [^"\\]{1,400}')
_NOT_PROMETHEUS = "did not answer as Prometheus does. Ask an operator to check its address."


class NoData(Exception):
    """The message is a sentence for users. It never has a URL, a credential or the query's text."""


@dataclass(frozen=True)
class Series:
    labels: Mapping[str, str]
    value: float


class _Sample(msgspec.Struct):
    value: tuple[float, str]
    metric: dict[str, str] = {}


class Source(ABC):
    def __init__(self, name: str) -> None:
        self.name = name

    def query(self, cloud: Cloud, promql: str, now: datetime) -> list[Series]:
        """Run an instant query, on any thread. The list is empty if no series matches."""
        return self._series(self._fetch(cloud, promql), now)

    def _series(self, answer: Any, now: datetime) -> list[Series]:
        try:
            samples = self._samples(answer["data"])
            series = [Series(it.metric, float(it.value[1])) for it in samples]
        except (LookupError, TypeError, ValueError, msgspec.ValidationError):
            raise self._failure(_NOT_PROMETHEUS) from None
        oldest = (now - STALE_AFTER).timestamp()
        if any(it.value[0] < oldest for it in samples):
            minutes = STALE_AFTER // timedelta(minutes=1)
            raise self._failure(
                f"gave a sample that is more than {minutes} minutes old."
                " Check its clock, and any cache before it."
            )
        return series

    @abstractmethod
    def _fetch(self, cloud: Cloud, promql: str) -> Any:
        """The JSON of a successful answer."""

    def _samples(self, data: Mapping[str, Any]) -> list[_Sample]:
        if (kind := data["resultType"]) in ("matrix", "string"):
            raise NoData(
                "The query gives a range of samples or a string, and not a number. "
                "Pass a range through a function, such as rate() or avg_over_time()."
            )
        result = [{"value": data["result"]}] if kind == "scalar" else data["result"]
        return msgspec.convert(result, list[_Sample])

    def _failure(self, what: str) -> NoData:
        return NoData(f"The metric source '{self.name}' {what}")

    def _refusal(self, status: int, text: str) -> NoData:
        """Explain an HTTP status. The service's `text` is not shown, as it may quote the query."""
        if status in (400, 422):
            if advice := _SANDBOX_ADVICE.search(text):
                return NoData(advice[0])
            if place := _PARSE_ERROR.search(text):
                where = f"line {place[1]}, column {place[2]}"
                return self._failure(f"found an error in the query, at {where}.")
            return self._failure(f"refused the query (HTTP {status}). Try it in Prometheus.")
        if status in (401, 403):
            return self._failure(f"refused Hearth's credentials (HTTP {status}).")
        if 300 <= status < 400:
            return self._failure("answered with a redirect, which Hearth does not follow.")
        if status == 429 or status >= 500:
            return self._failure(f"is failing or overloaded (HTTP {status}).")
        return self._failure(_NOT_PROMETHEUS)


class CloudSource(Source):
    """Aetos, which puts Keystone before Prometheus and shows a project only its own metrics."""

    def _fetch(self, cloud: Cloud, promql: str) -> Any:
        service = cloud.metric_storage
        options = {"params": {"query": promql}, "timeout": SECONDS, "redirect": False}
        try:
            return service.connect().request(service.name, "GET", QUERY_PATH, **options)
        except NotOffered:
            raise NoData(
                f"The cloud's catalog has no {CLOUD_SOURCE} service in this region. "
                "Name a source that an operator has stored."
            ) from None
        except CredentialsRefused:
            raise NoData("The cloud refused this project's credentials.") from None
        except CloudError as error:
            if error.status is None:
                raise self._failure(f"could not be reached within {SECONDS} s.") from None
            raise self._refusal(error.status, str(error)) from None


class StoredSource(Source):
    def __init__(self, row: MetricSource) -> None:
        super().__init__(row.name)
        self._url, self._ca = row.url, row.endpoint.get("ca", "")
        self._headers = {"Accept": "application/json", "User-Agent": "hearth"}
        if authorization := row.endpoint.get("authorization"):
            self._headers["Authorization"] = authorization

    def check(self, now: datetime) -> None:
        """Raise `NoData` unless the source answers a query that needs no data."""
        self._series(self._fetch(None, "vector(1)"), now)

    def _fetch(self, cloud: Cloud | None, promql: str) -> Any:
        try:
            status, body = self._download(promql)
        except CloudError as error:  # from the session: a redirect, or a timeout
            if error.status:
                raise self._refusal(error.status, "") from None
            raise self._failure(f"did not answer within {SECONDS} s.") from None
        except OSError as error:
            raise self._failure(_unreachable(error)) from None
        if status != 200:
            raise self._refusal(status, body[:1000].decode(errors="replace"))
        try:
            return msgspec.json.decode(body)
        except (ValueError, RecursionError, msgspec.DecodeError):
            raise self._failure(_NOT_PROMETHEUS) from None

    def _download(self, promql: str) -> tuple[int, bytes]:
        # The URL was checked when it was stored. Preparing it anew for each query is slow.
        request = requests.PreparedRequest()
        request.prepare_method("GET")
        request.prepare_headers(self._headers)
        request.prepare_cookies({})
        query = urlencode({"query": promql, "timeout": f"{SECONDS}s"}, errors="replace")
        request.url = f"{self._url}{QUERY_PATH}?{query}"
        session, body = _session(self._url, self._ca), b""
        options = {"timeout": SECONDS, "stream": True, "allow_redirects": False, "proxies": {}}
        with waiting(), session.send(request, **options) as response:
            for chunk in response.iter_content(_CHUNK_BYTES):
                if len(body := body + chunk) > MOST_BYTES:
                    raise self._failure(
                        f"gave more than {MOST_BYTES >> 20} MiB. Make the query match fewer series."
                    )
        return response.status_code, body


@lru_cache(maxsize=256)
def _session(url: str, ca: str) -> Session:
    """A source's connections, which are kept open between queries."""
    session = Session({"ca": ca} if ca else {})
    session.trust_env = False  # a proxy variable or a .netrc must not reroute the credentials
    adapter: Any = session.get_adapter(url)
    adapter.init_poolmanager(1, _IDLE_CONNECTIONS)
    return session


def _unreachable(error: BaseException) -> str:
    """Name the innermost cause. The exception's own text may have the address."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    if isinstance(error, TimeoutError):
        return f"did not answer within {SECONDS} s."
    if isinstance(error, ssl.SSLCertVerificationError):
        return "has a certificate that Hearth cannot verify. An operator can store its CA."
    if isinstance(error, ssl.SSLError):
        return "could not be reached: the TLS handshake failed."
    cause = getattr(error, "strerror", None) or "the connection broke"
    return f"could not be reached: {cause.lower()}."


def open_source(project_id: str, name: str) -> Source:
    """Look a source up in the database. Raises `NoData` if the project has none of that name."""
    if name == CLOUD_SOURCE:
        return CloudSource(CLOUD_SOURCE)
    named = "of that name"  # a template's author may have written a URL, with its password
    if NAME.fullmatch(name):
        if row := MetricSource.objects.filter(project_id=project_id, name=name).first():
            return StoredSource(row)
        named = f"'{name}'"
    raise NoData(
        f"This project has no metric source {named}. "
        "An operator can store one with `hearth metrics add`."
    )


def single_value(series: Sequence[Series]) -> float:
    """The value of a query that must give one number, which is finite and not negative."""
    if not series:
        raise NoData("The query matches no series. Check its metric's name and its labels.")
    if len(series) > 1:
        raise NoData(
            "The query gives several series, and one is needed. Wrap it in sum() or avg()."
        )
    if not math.isfinite(value := series[0].value):
        shown = "NaN" if math.isnan(value) else "infinity"
        raise NoData(f"The query gives {shown}. Check whether it divides by zero.")
    if value < 0:
        raise NoData("The query gives less than 0, and the value cannot be negative.")
    return value
