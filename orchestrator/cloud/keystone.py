"""A small Keystone client, which uses the token or password of the user it acts for."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self
from urllib.parse import quote

import requests

from . import answers
from .client import Json
from .entries import PASSWORD, Entry, identity_url
from .errors import CloudError, NotFound, TemporaryError, WrongAnswer, brief, error_for, unreachable
from .sessions import Session


@dataclass(frozen=True)
class Named:
    id: str
    name: str
    """The name with its domain, as in Default/demo."""

    @classmethod
    def of(cls, shown: Json) -> Self:
        return cls(shown["id"], f"{shown['domain']['name']}/{shown['name']}")


@dataclass(frozen=True)
class Access:
    """A valid token with its user, scope and roles."""

    token: str = field(repr=False)
    user: Named
    project: Named | None
    roles: frozenset[str]
    expires_at: datetime
    is_delegated: bool
    """True for a token from an application credential or a trust, which cannot create a trust."""
    catalog: list[Json]
    credential_id: str = ""
    """The id of the application credential that the token came from, if any."""
    allowed_methods: frozenset[str] = frozenset()
    """The HTTP methods in that credential's access rules. Empty if it has no rules."""
    password_expires_at: datetime | None = None


class Keystone:
    """Raises `TemporaryError` if there is no answer, and another `CloudError` for a refusal."""

    def __init__(self, entry: Entry, timeout: float) -> None:
        self._entry, self._timeout = entry, timeout

    def sign_in(self) -> Access:
        """Sign in with the entry's own credentials."""
        auth = self._entry["auth"]
        user, project = _who(auth, "user", "username"), _who(auth, "project", "project_name")
        if self._entry["auth_type"] == PASSWORD:
            proof = {"user": user | {"password": auth["password"]}}
            if "trust_id" in auth:
                return self._issue("password", proof, {"OS-TRUST:trust": {"id": auth["trust_id"]}})
            return self._issue("password", proof, project and {"project": project}, query="")
        prefix = "application_credential_"
        proof = {key.removeprefix(prefix): it for key, it in auth.items() if key.startswith(prefix)}
        if "id" not in proof:
            proof["user"] = user
        return self._issue("application_credential", proof, {}, query="")

    def sign_in_as(self, name: str, domain: str, password: str) -> Access:
        user = {"name": name, "domain": {"name": domain}, "password": password}
        return self._issue("password", {"user": user}, "unscoped")

    def scope(self, token: str, project_id: str) -> Access:
        return self._issue("token", {"id": token}, {"project": {"id": project_id}})

    def validate(self, token: str, own_token: str = "") -> Access:
        """Validate a token, using the token itself for authentication.

        Keystone answers 403 to that for a trust-scoped token. Pass `own_token` then, whose user
        must have the role `service` or `admin`.
        """
        headers = {"X-Auth-Token": own_token or token, "X-Subject-Token": token}
        return _access(self._send("GET", "/auth/tokens?nocatalog", headers), token)

    def project_ids(self, token: str) -> list[str]:
        return [it["id"] for it in self.call(token, "GET", "/auth/projects")["projects"]]

    def expiry_of(self, access: Access) -> datetime | None:
        """When the password or application credential behind this token expires, if known."""
        if not access.credential_id:
            # A trust's token shows the trustor's password, on which the trust does not depend.
            return None if access.is_delegated else access.password_expires_at
        user, credential = quote(access.user.id), quote(access.credential_id)
        path = f"/users/{user}/application_credentials/{credential}"
        try:
            return _time(
                self.call(access.token, "GET", path)["application_credential"]["expires_at"]
            )
        except (CloudError, ValueError, LookupError, TypeError):
            return None  # access rules or the cloud's policy may forbid this read

    def make_trust(self, trustor: Access, trustee_id: str, roles: list[str]) -> str:
        assert trustor.project is not None
        trust = {
            "trustor_user_id": trustor.user.id,
            "trustee_user_id": trustee_id,
            "project_id": trustor.project.id,
            "roles": [{"name": role} for role in roles],
            "impersonation": True,  # key pairs belong to a user
            "allow_redelegation": True,  # Aodh takes a trust of its own for a `trust+` action
        }
        made = self.call(trustor.token, "POST", "/OS-TRUST/trusts", {"trust": trust})
        return str(made["trust"]["id"])

    def has_trust(self, trustor: Access, trust_id: str) -> bool:
        try:
            self.call(trustor.token, "GET", f"/OS-TRUST/trusts/{quote(trust_id)}")
        except NotFound:
            return False
        return True

    def end_trust(self, trustor: Access, trust_id: str) -> None:
        """Delete a trust, unless another was redelegated from it: that would end too and break an
        alarm.
        """
        path = f"/OS-TRUST/trusts?trustor_user_id={quote(trustor.user.id)}"
        trusts = self.call(trustor.token, "GET", path)["trusts"]
        if not any(it.get("redelegated_trust_id") == trust_id for it in trusts):
            self.call(trustor.token, "DELETE", f"/OS-TRUST/trusts/{quote(trust_id)}")

    def call(self, token: str, method: str, path: str, body: Json | None = None) -> Any:
        return answers.document("identity", self._send(method, path, {"X-Auth-Token": token}, body))

    def _issue(
        self, method: str, proof: Json, scope: Json | str, query: str = "?nocatalog"
    ) -> Access:
        auth: Json = {"identity": {"methods": [method], method: proof}}
        if scope:
            auth["scope"] = scope
        response = self._send("POST", f"/auth/tokens{query}", {}, {"auth": auth})
        return _access(response, response.headers.get("X-Subject-Token", ""))

    def _send(
        self, method: str, path: str, headers: dict[str, str], body: Json | None = None
    ) -> requests.Response:
        url = identity_url(self._entry)
        try:
            with Session(self._entry) as session:
                response = session.request(
                    method,
                    url + path,
                    headers=headers,
                    json=body,
                    timeout=self._timeout,
                    verify=self._entry.get("verify", True),
                    allow_redirects=False,  # a redirect would forward the secret
                )
        except requests.RequestException as error:
            raise TemporaryError(unreachable(url, error)) from None
        if response.status_code >= 300:
            raise _refusal(response)
        return response


def _who(auth: Json, kind: str, name_key: str) -> Json:
    if f"{kind}_id" in auth:
        return {"id": auth[f"{kind}_id"]}
    if name_key not in auth:
        return {}
    key = "id" if f"{kind}_domain_id" in auth else "name"
    return {"name": auth[name_key], "domain": {key: auth[f"{kind}_domain_{key}"]}}


def _access(response: requests.Response, token: str) -> Access:
    try:
        shown = response.json()["token"]
        credential = shown.get("application_credential") or {}
        return Access(
            token=token,
            user=Named.of(shown["user"]),
            project=Named.of(shown["project"]) if "project" in shown else None,
            roles=frozenset(role["name"] for role in shown.get("roles", ())),
            expires_at=datetime.fromisoformat(shown["expires_at"]),
            is_delegated=bool(shown.keys() & {"application_credential", "OS-TRUST:trust"}),
            catalog=shown.get("catalog", []),
            credential_id=credential.get("id", ""),
            allowed_methods=frozenset(it["method"] for it in credential.get("access_rules") or ()),
            password_expires_at=_time(shown["user"].get("password_expires_at")),
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        raise _not_keystone(response) from None


def _time(text: str | None) -> datetime | None:
    """Keystone writes these times in UTC, usually without saying so."""
    if not text:
        return None
    parsed = datetime.fromisoformat(text)
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)


def _refusal(response: requests.Response) -> CloudError:
    status, message = response.status_code, brief(answers.error_text("identity", response))
    if status == requests.codes.unauthorized:
        return CloudError(message or "It asks for more than this proof.", status=status)
    if not answers.says_gone("identity", response):
        return _not_keystone(response)
    return error_for(status, message, writing=False)


def _not_keystone(response: requests.Response) -> WrongAnswer:
    url = response.url.partition("?")[0]
    return WrongAnswer(f"{url} answered {response.status_code}, and not as Keystone does.")
