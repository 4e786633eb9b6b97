"""A Keystone in front of the sandbox, for what must be tested without a real one."""

import json
import re
import secrets
from io import BytesIO
from urllib.parse import urlsplit

import requests
import yaml
from django.core.cache import cache

from orchestrator.cloud.entries import entry_from
from orchestrator.cloud.sessions import Session
from orchestrator.commands import clouds
from orchestrator.sandbox.services import SERVICES
from orchestrator.sandbox.transport import NEVER, Transport

URL = "http://cloud.invalid/"
DOMAIN = {"id": "default", "name": "Default"}


class Refused(Exception):
    pass


def written(user="ada", project="shop", password=None, **more):
    auth = {"username": user, "password": password or f"{user}'s secret", "project_name": project}
    return {"auth": {"auth_url": f"{URL}v3", **auth}, **more}


def with_credential(credential_id):
    auth = {"application_credential_id": credential_id, "application_credential_secret": "hush"}
    return {"auth_type": "v3applicationcredential", "auth": {"auth_url": URL, **auth}}


def clouds_yaml(**entries):
    return yaml.safe_dump({"clouds": entries})


class Keystone(Transport):
    """A fake Keystone in which names double as ids. All projects share the world's one sandbox."""

    url = URL

    def __init__(self, world, monkeypatch):
        super().__init__(lambda: world.time)
        self._world, self.is_down, self.regions = world, False, ["North"]
        self.roles = {
            "ada": {"shop": ["admin", "member", "reader"], "lab": ["member"]},
            "bob": {"shop": ["member", "reader"]},
            "rita": {"shop": ["reader"]},
            "hearth": {"service": ["service"]},
        }
        self.credentials = {"ci": ("bob", "shop")}
        self.credential_details = {}
        """More fields of any application credential, such as `expires_at` and `access_rules`."""
        self.tokens, self.trusts, self.heard, self.actors = {}, {}, [], []
        self.tenants = {}
        """The sandbox tenant for each region that has its own endpoints."""
        usual = Session.get_adapter
        monkeypatch.setattr(
            Session, "get_adapter", lambda it, url: self if url.startswith(URL) else usual(it, url)
        )
        cache.clear()

    def connect(self, entry, name="real"):
        return clouds.connect(name, entry_from(entry), None)[0]

    def serve(self):
        clouds.serve(entry_from(written("hearth", "service")))

    def token(self, user, project="shop", **traits):
        self.tokens[token := secrets.token_hex(16)] = (user, project, traits)
        return token

    def send(self, request, *args, **options):
        assert options["timeout"], "every call has one"
        self.heard.append(f"{request.method} {request.path_url} {request.headers} {request.body}")
        response, path = requests.Response(), urlsplit(request.url).path
        try:
            if not path.startswith("/v3"):
                return self._pass_on(request)
            if self.is_down:
                raise requests.ConnectionError("Connection refused")
            response.status_code, body = 200, self._serve(request, path[3:], response.headers)
        except Refused as refusal:
            response.status_code = refusal.args[0]
            body = {"error": {"code": refusal.args[0], "title": "Refused", "message": "No."}}
        response.request, response.url = request, request.url
        response.headers["Content-Type"] = "application/json"
        response.raw = BytesIO(json.dumps(body).encode())
        return response

    def _pass_on(self, request):
        if token := request.headers.get("X-Auth-Token"):
            self.actors.append(self._holder(token)[0])
        request.headers["X-Auth-Token"] = self._world.project.id
        if not (apart := re.match(f"{URL}regions/([^/]+)/", request.url)):
            return super().send(request)
        request.headers["X-Auth-Token"] = self.tenants[apart[1]]
        request.url = URL + request.url.removeprefix(apart[0])
        region = Transport(self._now)
        region.url = apart[0]
        return region.send(request)

    def _serve(self, request, path, headers):
        body = json.loads(request.body or "null")
        if (request.method, path) == ("POST", "/auth/tokens"):
            token = headers["X-Subject-Token"] = self._issue(**body["auth"])
            return self._show(token)
        user, project, traits = self._holder(token := request.headers["X-Auth-Token"])
        if path == "/auth/tokens":
            subject = request.headers["X-Subject-Token"]
            is_own = subject == token and "OS-TRUST:trust" not in traits
            if not (is_own or "service" in self.roles[user].get(project, ())):
                raise Refused(403)
            return self._show(subject)
        if (request.method, path) == ("GET", "/OS-TRUST/trusts"):
            return {"trusts": list(self.trusts.values())}
        if "/application_credentials/" in path:
            return {"application_credential": {"expires_at": None} | self.credential_details}
        if path == "/auth/projects":
            return {"projects": [{"id": it} for it in self.roles[user]]}
        if request.method == "POST":
            self.trusts[trust_id := secrets.token_hex(8)] = body["trust"]
            return {"trust": {"id": trust_id}}
        if (trust_id := path.rpartition("/")[2]) not in self.trusts:
            raise Refused(404)
        return {
            "trust": (self.trusts.pop if request.method == "DELETE" else self.trusts.get)(trust_id)
        }

    def _issue(self, identity, scope="unscoped"):
        project, traits, scope = None, {}, {} if scope == "unscoped" else scope
        if "project" in scope:
            project = scope["project"].get("id") or scope["project"]["name"]
        match identity:
            case {"password": {"user": {"name": user, "password": password}}}:
                if password != f"{user}'s secret":
                    raise Refused(401)
            case {"token": {"id": token}}:
                user = self._holder(token)[0]
            case {"application_credential": {"id": name}}:
                if name not in self.credentials:
                    raise Refused(404)
                user, project = self.credentials[name]
                traits = {"application_credential": {"id": name, **self.credential_details}}
        if "OS-TRUST:trust" in scope:
            if (trust := self.trusts.get(scope["OS-TRUST:trust"]["id"])) is None:
                raise Refused(404)
            user, project = trust["trustor_user_id"], trust["project_id"]
        self._holder(token := self.token(user, project, **traits))
        return token

    def _holder(self, token):
        user, project, _ = held = self.tokens.get(token, (None, None, None))
        if user not in self.roles or (project and project not in self.roles[user]):
            raise Refused(401)
        return held

    def _show(self, token):
        user, project, traits = self._holder(token)
        shown = {"user": {"id": user, "name": user, "domain": DOMAIN}, "expires_at": NEVER}
        if project:
            shown["project"] = {"id": project, "name": project, "domain": DOMAIN}
            shown["roles"] = [{"name": it} for it in self.roles[user][project]]
            shown["catalog"] = [self._listed(name) for name in SERVICES]
        return {"token": shown | traits}

    def _listed(self, service):
        urls = dict.fromkeys(self.regions, URL) | {it: f"{URL}regions/{it}/" for it in self.tenants}
        places = [{"region_id": it, "url": url + service} for it, url in urls.items()]
        return {"type": service, "endpoints": [it | {"interface": "public"} for it in places]}
