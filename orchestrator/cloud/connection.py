"""Requests to one project of one cloud, through openstacksdk."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy, deepcopy
from functools import partial
from http import HTTPStatus
from itertools import chain
from typing import Any
from urllib.parse import unquote, urlsplit

import openstack.config
import openstack.connection
from keystoneauth1 import exceptions as keystone
from openstack import exceptions as sdk
from openstack.proxy import Proxy
from requests import Response
from requests.adapters import BaseAdapter

from . import answers
from .catalog import regions_in
from .client import OWN_PROJECT, Head, Json, id_in_reference
from .errors import (
    CloudError,
    CredentialsRefused,
    NotFound,
    NotOffered,
    TemporaryError,
    WrongAnswer,
    error_for,
)
from .extensions import extension_for
from .listed_kinds import LISTED_KINDS, find_listed
from .sessions import Session
from .shared_names import OWNER_FIELDS, best_matches, split_domain

# 2.52 brought tags at boot, and 2.64 a server group's single policy.
# Cinder's 3.42 extends an attached volume, and 3.47 makes one from a backup.
# Manila's 2.45 lists access rules, and 2.51 would move a share network's fields to its subnets.
MICROVERSIONS = {"compute": "2.64", "block_storage": "3.47", "shared_file_system": "2.50"}

_ONCE = {"connect_retries": 0, "status_code_retries": 0}
"""Turns retries off. The SDK would resend a POST whose response was lost, creating a duplicate."""
_PLAIN_NAME = re.compile(r"[\w-]+", re.ASCII)
"""A name that is safe to try as an id. One with a dot or a slash may match no route."""
_IN_DOMAINS = ("project", "user", "group", "role")
_VERSION_AND_PROJECT = re.compile(r"(/v[0-9.]+(/[^/]+)?)?/*$")


class SdkConnection:
    def __init__(
        self, config: Mapping[str, Any], timeout: float, transports: Mapping[str, BaseAdapter]
    ) -> None:
        """`config` is a stored entry. `transports` answer URL prefixes in process."""
        self._settings = {key: it for key, it in config.items() if key != "ca"}
        self._settings["api_timeout"] = timeout
        self._http = Session(config)
        self._http.trust_env = not transports  # looking for proxies is slow, and pointless here
        for prefix, adapter in transports.items():
            self._http.mount(prefix, adapter)
        self._open(None)

    def request(self, service: str, method: str, path: str, **options: Any) -> Any:
        """Send a request.

        `lends_token` means that the service will pass the caller's token on to a third party.
        """
        if options.pop("lends_token", False) and "trust_id" in self._settings["auth"]:
            raise CloudError(
                "A 'trust+http' action would send a member's token to its address. In Heat's "
                "place, Hearth allows that only for its own addresses. Remove 'trust+'."
            )
        options["microversion"] = options.get("microversion") or MICROVERSIONS.get(service)
        head_only, writing = options.pop("head_only", False), method not in ("GET", "HEAD")
        content_only = options.pop("content_only", False)
        with self._talking_to(service) as proxy, _translated(service, writing=writing):
            response = proxy.request(path, method, **_ONCE, **options)
            self._check(service, path, response)
            sdk.raise_from_response(response)
            if head_only:
                return Head(response.url, dict(response.headers.lower_items()))
            body = response.content if content_only else answers.document(service, response)
        if method == "DELETE" and response.status_code != HTTPStatus.ACCEPTED:
            self._confirm_delete(service, path, response)
        return body

    def find(self, service: str, kind: str, name_or_id: str) -> Mapping[str, Any]:
        noun = kind.replace("_", " ")
        if service == "key_manager" and "://" in name_or_id:
            name_or_id = id_in_reference(name_or_id)
        if kind == OWN_PROJECT:
            with _translated("identity", writing=False):
                return {"id": self._sdk.session.get_project_id()}
        if not name_or_id:  # the SDK would list everything
            raise NotFound(f"No {noun} is named: the value is empty.")
        if kind in LISTED_KINDS:
            return find_listed(self, service, kind, name_or_id)
        name, filters = name_or_id, {}
        if service == "identity" and kind in _IN_DOMAINS and (parts := split_domain(name))[1]:
            name, filters = parts[0], {"domain_id": self.find(service, "domain", parts[1])["id"]}
        with self._talking_to(service) as proxy, _translated(service, writing=False):
            listings: list[tuple[str, Json]] = []
            finder = copy(proxy)
            finder.request = partial(self._ask_for_finder, service, proxy, name, listings)
            try:
                found = getattr(finder, f"find_{kind}")(name, **filters)
            except sdk.DuplicateResource:
                if len(matches := self._matching_ids(service, name_or_id, *listings[-1])) != 1:
                    what = f"More than one {noun} is named '{name_or_id}'. Give its id instead."
                    raise CloudError(what) from None
                return self.find(service, kind, matches.pop())
            except KeyError:  # a listing that lacks its collection
                raise WrongAnswer(f"The {service} service's answer lists no {noun}.") from None
        if found is None:
            raise NotFound(f"The cloud has no {noun} '{name_or_id}'.")
        shown = dict(found.to_dict())
        return shown | {"id": shown[f"{kind}_ref"]} if service == "key_manager" else shown

    def discover(self, service: str) -> None:
        with self._talking_to(service):
            pass

    def regions(self, wanted: str) -> set[str]:
        session, interface = self._sdk.session, str(self._sdk.config.get_interface())
        auth: Any = session.auth
        with _translated("identity", writing=False):
            listed = regions_in(auth.get_access(session).service_catalog.catalog, interface)
            if wanted in listed:
                return listed
            # The token may be older than the region.
            return regions_in(auth.get_auth_ref(session).service_catalog.catalog, interface)

    def _open(self, token: Any) -> None:
        """Open a new SDK connection, which repeats discovery.

        Without `token` it also signs in again.
        """
        loader = openstack.config.OpenStackConfig(load_yaml_config=False, load_envvars=False)
        region = loader.get_one(**deepcopy(self._settings))
        session: Any = region.get_session()
        session.session, session.auth.auth_ref = self._http, token
        self._sdk = openstack.connection.Connection(config=region)
        self._proxies: dict[str, Any] = {}

    @contextmanager
    def _talking_to(self, service: str) -> Iterator[Any]:
        """Yield the SDK's proxy for a service, and reconnect after a wrong answer or failed
        discovery. The SDK caches discovery for ever, even if an HTTP proxy answered it.
        """
        opened, proxies = self._sdk, self._proxies
        auth: Any = opened.session.auth
        try:
            if service not in proxies:
                with _translated(service, writing=False):
                    proxies[service] = _proxy_for(opened, service)
            yield proxies[service]
        except CloudError as error:
            if self._sdk is opened and (isinstance(error, WrongAnswer) or service not in proxies):
                self._open(None if isinstance(error, NotOffered) else auth.auth_ref)
            raise

    def _check(self, service: str, path: str, response: Response) -> None:
        try:
            answers.check(service, response)
        except WrongAnswer:
            if service == "network" and response.status_code == 404:
                self._check_extension(path, response)
            raise

    def _check_extension(self, path: str, response: Response) -> None:
        """Raise `NotOffered` if Neutron's 404 is due to a missing extension: retrying would not
        help.
        """
        if not (alias := extension_for(path)):
            return
        listed = self.request("network", "GET", "/extensions")["extensions"]
        is_collection = "/" not in path.strip("/")
        if alias not in (it["alias"] for it in listed) or (
            is_collection and answers.error_text("network", response)
        ):
            raise NotOffered(f"This cloud's Neutron lacks the extension '{alias}'.")

    def _confirm_delete(self, service: str, path: str, response: Response) -> None:
        """Check by a GET that a delete took effect, if its response has no request id.

        Any proxy can send an empty 204.
        """
        if answers.REQUEST_ID not in response.headers and service != "object_store":
            with suppress(NotFound):
                self.request(service, "GET", path)
                raise TemporaryError("It is still there after its delete.", may_have_acted=True)

    def _ask_for_finder(
        self,
        service: str,
        proxy: Any,
        name_or_id: str,
        listings: list[tuple[str, Json]],
        /,
        path: str,
        method: str,
        **options: Any,
    ) -> Response:
        """Send and check a request for the SDK's `find_*` methods.

        They try the name as an id first, and would take even a proxy's 400, 403 or 404 for "no such
        id".
        """
        response: Response = proxy.request(path, method, **options | _ONCE)
        is_by_id = unquote(path).endswith(f"/{name_or_id.strip('/')}")
        if is_by_id and not response.ok and not _PLAIN_NAME.fullmatch(name_or_id):
            return response
        self._check(service, path, response)
        if response.status_code in (400, 403) and not answers.is_json(response):
            raise answers.wrong_answer(response)
        if response.ok:
            body = answers.document(service, response)
            if not is_by_id:
                listings.append((path, body))
            elif _PLAIN_NAME.fullmatch(name_or_id) and name_or_id.lower() not in str(body).lower():
                raise answers.wrong_answer(response)
        return response

    def _matching_ids(self, service: str, name: str, path: str, page: Json) -> set[str]:
        """The ids that an ambiguous name may mean.

        Lists the project's own objects again, since they may be on a later page.
        """
        if not (field := OWNER_FIELDS.get(service)):
            return set()
        project_id = str(self._sdk.session.get_project_id())
        own = self.request(service, "GET", path, params={"name": name, field: project_id})
        lists = (it for it in (*own.values(), *page.values()) if isinstance(it, list))
        return best_matches(chain.from_iterable(lists), name, field, project_id)


def _proxy_for(opened: openstack.connection.Connection, service: str) -> Any:
    if service == "metric_storage":
        return _undiscovered_proxy(opened, "metric-storage")
    proxy = getattr(opened, service)
    found = None if proxy.endpoint_override else proxy.get_endpoint_data()
    if found and found.catalog_url and found.url:
        # A service may not know the path that it is served under. Aodh never does.
        prefix = _VERSION_AND_PROJECT.sub("", urlsplit(found.catalog_url).path, count=1)
        if not (address := urlsplit(found.url)).path.startswith(prefix):
            proxy.endpoint_override = address._replace(path=prefix + address.path).geturl()
    return proxy


def _undiscovered_proxy(opened: openstack.connection.Connection, service_type: str) -> Any:
    """A proxy for a service that the SDK does not know, at the catalog's URL as it is written."""
    session, config = opened.session, opened.config
    auth: Any = session.auth
    url = auth.get_access(session).service_catalog.url_for(
        service_type=service_type,
        interface=config.get_interface(service_type),
        region_name=config.get_region_name(service_type) or None,
    )
    return Proxy(session, service_type=service_type, endpoint_override=url)


@contextmanager
def _translated(service: str, *, writing: bool) -> Iterator[None]:
    try:
        yield
    except sdk.HttpException as error:
        raise _refusal(service, error, writing=writing) from None
    except keystone.HttpError as error:  # only signing in raises these
        raise _refusal_to_sign_in(error) from None
    except keystone.ConnectionError as error:
        raise TemporaryError(str(error), may_have_acted=writing) from None
    except (keystone.EndpointNotFound, sdk.ServiceDisabledException):
        name = service.replace("_", "-")
        raise NotOffered(f"The cloud's catalog has no {name} service in this region.") from None
    except (
        keystone.DiscoveryFailure,
        keystone.InvalidResponse,
        sdk.InvalidResponse,
        sdk.ServiceDiscoveryException,
        sdk.NotSupported,  # discovery found no version
    ) as error:
        raise WrongAnswer(str(error), may_have_acted=writing) from None
    except (sdk.SDKException, keystone.ClientException) as error:
        raise CloudError(str(error)) from None


def _refusal(service: str, error: sdk.HttpException, *, writing: bool) -> CloudError:
    response, status = error.response, error.status_code or 500
    said = _plain_text(response) or str(error.details or error.message)
    if response is not None and service == "container_infrastructure_management":
        said = answers.error_text(service, response) or said  # the SDK cannot read Magnum's errors
    message = said.replace("<br />", " ").strip()  # Glance writes those
    if response is None:
        return error_for(status, message, writing=writing)
    # Aodh says 401 for what a member may not do, and 500 when Keystone refuses it a trust.
    fault = answers.error_text(service, response) if service == "alarming" else ""
    if fault and (status == HTTPStatus.UNAUTHORIZED or re.search(r"\(HTTP 40[0134]\)", fault)):
        return CloudError(fault, status=HTTPStatus.FORBIDDEN)
    if status == HTTPStatus.UNAUTHORIZED:  # The SDK has already tried signing in again.
        return _refused(status, message)
    return error_for(status, message, writing=writing, retry_after=answers.retry_after(response))


def _refusal_to_sign_in(error: keystone.HttpError) -> CloudError:
    response, status = error.response, error.http_status
    wait = 0 if response is None else answers.retry_after(response)
    failure = error_for(status, error.message, writing=False, retry_after=wait)
    if isinstance(failure, TemporaryError):
        return failure
    if response is not None and status != 401 and not answers.says_gone("identity", response):
        return WrongAnswer(str(answers.wrong_answer(response)))
    # Keystone answers 404 for a deleted credential, which must not pass for a deleted object.
    return _refused(status, error.message)


def _plain_text(response: Response | None) -> str:
    """The body of a text/plain error.

    The SDK reads only JSON and HTML, and would report a bare "Bad Request".
    """
    if response is None or "text/plain" not in response.headers.get("Content-Type", ""):
        return ""
    return " ".join(response.text.split())


def _refused(status: int, message: str) -> CredentialsRefused:
    what = "The cloud refused this project's credentials, which may have expired or been revoked"
    return CredentialsRefused(f"{what}: {message.partition(' (HTTP ')[0]}", status=status)
