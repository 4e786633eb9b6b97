"""Requests to one project of one cloud, through openstacksdk."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from http import HTTPStatus
from typing import Any

import openstack.config
import openstack.connection
from keystoneauth1 import exceptions as keystone
from openstack import exceptions as sdk
from requests import Response
from requests.adapters import BaseAdapter

from .catalog import regions_in
from .client import Head
from .errors import CloudError, CredentialsRefused, NotFound, TemporaryError, error_for
from .sessions import Session

# 2.52 brought tags at boot, and 2.64 a server group's single policy.
# Cinder's 3.42 extends an attached volume, and 3.47 makes one from a backup.
MICROVERSIONS = {"compute": "2.64", "block_storage": "3.47"}


class SdkConnection:
    def __init__(
        self, config: Mapping[str, Any], timeout: float, transports: Mapping[str, BaseAdapter]
    ) -> None:
        """`config` is a stored entry. `transports` answer URL prefixes in process."""
        loader = openstack.config.OpenStackConfig(load_yaml_config=False, load_envvars=False)
        settings = {key: deepcopy(it) for key, it in config.items() if key != "ca"}
        region = loader.get_one(**{**settings, "api_timeout": timeout})
        http = Session(config)
        http.trust_env = not transports  # looking for proxies is slow, and pointless in process
        for prefix, adapter in transports.items():
            http.mount(prefix, adapter)
        region.get_session().session = http
        self._sdk = openstack.connection.Connection(config=region)

    def request(self, service: str, method: str, path: str, **options: Any) -> Any:
        with _translated(writing=False):
            proxy = getattr(self._sdk, service)
        options["microversion"] = options.get("microversion") or MICROVERSIONS.get(service)
        head_only, writing = options.pop("head_only", False), method not in ("GET", "HEAD")
        with _translated(writing=writing):
            # The SDK would resend a POST whose answer was lost, and so make a second object.
            response = proxy.request(path, method, connect_retries=0, **options)
            sdk.raise_from_response(response)
        if head_only:
            return Head(response.url, dict(response.headers.lower_items()))
        try:
            return response.json() if response.content else None
        except ValueError:
            fault = f"The {service} service's answer is not JSON."
            raise TemporaryError(fault, may_have_acted=writing) from None

    def find(self, service: str, kind: str, name_or_id: str) -> Mapping[str, Any]:
        if not name_or_id:  # the SDK would list everything
            raise NotFound(f"No {kind.replace('_', ' ')} is named: the value is empty.")
        with _translated(writing=False):
            found = getattr(getattr(self._sdk, service), f"find_{kind}")(name_or_id)
        if found is None:
            raise NotFound(f"The cloud has no {kind.replace('_', ' ')} '{name_or_id}'.")
        return dict(found.to_dict())

    def regions(self, wanted: str) -> set[str]:
        session, interface = self._sdk.session, str(self._sdk.config.get_interface())
        auth: Any = session.auth
        with _translated(writing=False):
            listed = regions_in(auth.get_access(session).service_catalog.catalog, interface)
            if wanted in listed:
                return listed
            # The token may be older than the region.
            return regions_in(auth.get_auth_ref(session).service_catalog.catalog, interface)


@contextmanager
def _translated(*, writing: bool) -> Iterator[None]:
    try:
        yield
    except sdk.HttpException as error:
        said = _plain_text(error.response) or str(error.details or error.message)
        message = said.replace("<br />", " ").strip()  # Glance writes those
        if error.status_code == HTTPStatus.UNAUTHORIZED:  # even after signing in again
            raise _refused(error.status_code, message) from None
        raise error_for(error.status_code or 500, message, writing=writing) from None
    except keystone.HttpError as error:  # only signing in raises these
        failure = error_for(error.http_status, error.message, writing=False)
        if isinstance(failure, TemporaryError):
            raise failure from None
        # Keystone answers 404 for a deleted credential, which must not pass for a deleted object.
        raise _refused(error.http_status, error.message) from None
    except (keystone.ConnectionError, keystone.DiscoveryFailure) as error:
        raise TemporaryError(str(error), may_have_acted=writing) from None
    except sdk.ServiceDiscoveryException as error:
        raise TemporaryError(str(error)) from None
    except (sdk.SDKException, keystone.ClientException) as error:
        raise CloudError(str(error)) from None


def _plain_text(response: Response | None) -> str:
    """The SDK reads only JSON and HTML, and would give a bare "Bad Request"."""
    if response is None or "text/plain" not in response.headers.get("Content-Type", ""):
        return ""
    return " ".join(response.text.split())


def _refused(status: int, message: str) -> CredentialsRefused:
    what = "The cloud refused this project's credentials, which may have expired or been revoked"
    return CredentialsRefused(f"{what}: {message.partition(' (HTTP ')[0]}", status=status)
