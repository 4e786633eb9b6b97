"""Requests to one project of one cloud, through openstacksdk."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import openstack.config
import openstack.connection
import requests
from keystoneauth1 import exceptions as keystone
from openstack import exceptions as sdk
from requests.adapters import BaseAdapter

from .errors import CloudError, NotFound, TemporaryError, error_for
from .permit import check_permit

# 2.52 brought tags at boot, and 2.64 a server group's single policy.
MICROVERSIONS = {"compute": "2.64"}


class _PermittedSession(requests.Session):
    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        check_permit()
        return super().send(request, **options)


class SdkConnection:
    def __init__(
        self, config: Mapping[str, Any], timeout: float, transports: Mapping[str, BaseAdapter]
    ) -> None:
        """`config` is an entry of clouds.yaml. `transports` answer URL prefixes in process."""
        loader = openstack.config.OpenStackConfig(load_yaml_config=False, load_envvars=False)
        region = loader.get_one(**{**config, "api_timeout": timeout})
        http = _PermittedSession()
        http.trust_env = not transports  # looking for proxies is slow, and pointless in process
        for prefix, adapter in transports.items():
            http.mount(prefix, adapter)
        region.get_session().session = http
        self._sdk = openstack.connection.Connection(config=region)

    def request(self, service: str, method: str, path: str, **options: Any) -> Any:
        with _translated(writing=False):
            proxy = getattr(self._sdk, service)
        with _translated(writing=method != "GET"):
            # The SDK would resend a POST whose answer was lost, and so make a second object.
            response = proxy.request(
                path, method, microversion=MICROVERSIONS.get(service), connect_retries=0, **options
            )
            sdk.raise_from_response(response)
        return response.json() if response.content else None

    def find(self, service: str, kind: str, name_or_id: str) -> Mapping[str, Any]:
        with _translated(writing=False):
            found = getattr(getattr(self._sdk, service), f"find_{kind}")(name_or_id)
        if found is None:
            raise NotFound(f"The cloud has no {kind.replace('_', ' ')} '{name_or_id}'.")
        return dict(found.to_dict())


@contextmanager
def _translated(*, writing: bool) -> Iterator[None]:
    try:
        yield
    except sdk.HttpException as error:
        message = str(error.details or error.message)
        raise error_for(error.status_code or 500, message, writing=writing) from None
    except keystone.HttpError as error:  # only signing in raises these
        raise error_for(error.http_status, error.message, writing=False) from None
    except (keystone.ConnectionError, keystone.DiscoveryFailure) as error:
        raise TemporaryError(str(error), may_have_acted=writing) from None
    except sdk.ServiceDiscoveryException as error:
        raise TemporaryError(str(error)) from None
    except (sdk.SDKException, keystone.ClientException) as error:
        raise CloudError(str(error)) from None
