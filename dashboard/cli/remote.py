"""The client of the commands that call a running Hearth. It signs in as `openstack` does."""

# ruff: noqa: PLC0415 - the other commands must not wait for openstacksdk

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, wraps
from http import HTTPStatus
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import click

if TYPE_CHECKING:
    from openstack.config.cloud_region import CloudRegion
    from requests import Response

Json = dict[str, Any]

TIMEOUT_SECONDS = 120
"""The default of `api_timeout`. A plan reads the cloud before it answers."""
_LONGEST_MESSAGE = 1000
_FILLED_IN = ("password", "application_credential_secret", "region_name", "cacert")
"""What OS_* may add to an entry of clouds.yaml."""
_OUTAGES = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)
_ADVICE = "Check OS_* or clouds.yaml, which the dashboard's API access page offers."


class Failure(click.ClickException):
    """click prints it as one line, and exits with 1."""

    def __init__(self, message: str) -> None:
        super().__init__(printable(" ".join(message.split())[:_LONGEST_MESSAGE]))


class Unreachable(Failure):
    """No answer came, so the request may or may not have been carried out."""


class Refusal(Failure):
    """An error response. `error` is its object of that name: `type`, `message` and any details."""

    def __init__(self, status: int, error: Json) -> None:
        super().__init__(str(error["message"]))
        self.status, self.error = status, error


def printable(text: str) -> str:
    """Escape control characters, so that the text of others cannot drive a terminal."""
    return "".join(it if it.isprintable() else ascii(it)[1:-1] for it in text)


def echo(styled: str) -> None:
    """Print a line, with its colours only on a terminal and without NO_COLOR."""
    click.echo(styled, color=False if os.environ.get("NO_COLOR") else None)


class Client:
    """Calls paths under the project's orchestration endpoint, and raises only `Failure`.

    It signs in at the first call, and again when its token expires.
    """

    def __init__(self, cloud: str | None) -> None:
        self.cloud = cloud

    def sign_in(self) -> None:
        """Sign in now, rather than at the first call."""
        _ = self._endpoint

    def get(self, path: str, **query: Any) -> Json:
        return self._send("GET", path, params=query)

    def post(self, path: str, body: Json | None = None) -> Json:
        return self._send("POST", path, json=body or {})

    def _send(self, method: str, path: str, **request: Any) -> Json:
        endpoint = self._endpoint
        with _explained(endpoint):
            session, url = self._region.get_session(), f"{endpoint}/{path.lstrip('/')}"
            response = session.request(url, method, raise_exc=False, log=False, **request)
        return _body_of(response)

    @cached_property
    def _endpoint(self) -> str:
        with _explained(self._region.auth.get("auth_url", "")):
            url = self._region.get_session_endpoint("orchestration")
        if not url:
            raise Failure(f"The sign-in gave no orchestration endpoint. Name a project. {_ADVICE}")
        return str(url).rstrip("/")

    @cached_property
    def _region(self) -> "CloudRegion":
        from keystoneauth1.exceptions import ClientException
        from openstack.exceptions import SDKException

        from orchestrator.cloud.entries import BadEntry

        from .own_clouds import CloudFiles

        given = {it: value for it in _FILLED_IN if (value := os.environ.get(f"OS_{it.upper()}"))}
        try:
            files = CloudFiles(pw_func=_ask if sys.stdin.isatty() else None)
            if not self.cloud and files.default_cloud == "defaults":
                raise Failure(f"No cloud is named. Give --os-cloud, or set OS_*. {_ADVICE}")
            region = files.get_one(self.cloud, validate=True, argparse=None, **given)
            region.config["api_timeout"] = float(region.config["api_timeout"] or TIMEOUT_SECONDS)
        except (BadEntry, OSError, SDKException, ClientException) as error:
            raise Failure(f"Cannot sign in: {str(error).rstrip('.')}. {_ADVICE}") from None
        except (AttributeError, LookupError, TypeError, ValueError):  # the SDK checks no shapes
            raise Failure(f"Cannot sign in: a setting is missing or wrong. {_ADVICE}") from None
        return region


class RemoteCommand(click.Command):
    """Reports bad arguments as any other failure, since scripts go by its exit status."""

    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        try:
            return super().parse_args(context, arguments)
        except click.UsageError as error:
            raise Failure(error.format_message()) from None


def signs_in(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --os-cloud to a command, and pass it a `Client` as `client`."""

    @click.option(
        "--os-cloud",
        envvar="OS_CLOUD",
        metavar="NAME",
        help="The entry of clouds.yaml to sign in with. [default: OS_CLOUD, or else OS_*]",
    )
    @wraps(command)
    def with_client(os_cloud: str | None, **arguments: Any) -> Any:
        return command(client=Client(os_cloud), **arguments)

    return with_client


def _ask(prompt: str | None = None) -> str:
    return str(click.prompt((prompt or "Password").rstrip(": "), hide_input=True, err=True))


@contextmanager
def _explained(url: str) -> Iterator[None]:
    """Turn what keystoneauth raises into a `Failure`. Its HTTP errors are those of signing in."""
    from keystoneauth1 import exceptions

    place = _origin(url)
    try:
        yield
    except exceptions.SSLError:
        advice = "If its CA is your own, set OS_CACERT."
        raise Failure(f"No trusted TLS connection to {place} could be made. {advice}") from None
    except exceptions.ConnectTimeout:
        raise Unreachable(f"{place} did not answer in time.") from None
    except (exceptions.ConnectionError, exceptions.DiscoveryFailure):
        raise Unreachable(f"Cannot reach {place}. Check the address, and that it is up.") from None
    except exceptions.HttpError as error:
        kind = Unreachable if error.http_status in _OUTAGES else Failure
        reason = re.sub(r" \(HTTP \d+\).*", "", error.message)
        raise kind(f"{place} refused the sign-in (HTTP {error.http_status}): {reason}") from None
    except exceptions.CatalogException:
        what = f"{place} lists no orchestration endpoint for this project and region."
        raise Failure(f"{what} {_ADVICE}") from None
    except (exceptions.ClientException, OSError) as error:
        raise Failure(f"Cannot sign in at {place}: {str(error).rstrip('.')}. {_ADVICE}") from None
    except (AttributeError, LookupError, TypeError, ValueError):
        raise Failure(f"{place} does not answer as Keystone does. {_ADVICE}") from None


def _origin(url: str) -> str:
    """The scheme, host and port, without any password."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return "The server"
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}" if parts.netloc else "The server"


def _body_of(response: "Response") -> Json:
    status, place = response.status_code, _origin(response.url)
    try:
        body = response.json() if response.content else {}
    except ValueError:
        body = None
    if response.ok and isinstance(body, dict):
        return body
    error = body.get("error") if isinstance(body, dict) else None
    is_explained = isinstance(error, dict) and "message" in error
    if status in _OUTAGES:
        reason = f" {error['message']}" if error and is_explained else ""
        raise Unreachable(f"{place} is unavailable (HTTP {status}).{reason}")
    if error and is_explained:
        raise Refusal(status, error)
    raise Failure(f"{place} does not answer as Hearth does (HTTP {status}). {_ADVICE}")
