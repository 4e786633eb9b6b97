"""Role assignments and group memberships. Each is a setting whose key is its path in Keystone."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import ClassVar

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import NotFound
from orchestrator.language.problems import Unacceptable
from orchestrator.language.values import is_known

from ..base import Instance, Properties, Target
from ..schema import List, Map, String
from ..settings import AppliesSettings

SCOPES = ("project", "domain")
ROLES = List(
    "Its roles, each on a project or a domain.",
    of=Map(
        fields={
            "role": String("A role's name or id.", required=True, refers_to="role"),
            "project": String("A project's name or id.", refers_to="project"),
            "domain": String("A domain's name or id.", refers_to="domain"),
        }
    ),
    in_place=True,
    is_set=True,
    after_create=True,
)


class Grants(AppliesSettings):
    """For a type with the property `roles`, and maybe `groups`."""

    actor: ClassVar[str]
    """Who gets the roles: "user" or "group"."""

    def validate(self, properties: Properties) -> None:
        roles = properties.get("roles")
        for item in roles if isinstance(roles, list) else ():
            scopes = [item.get(it) for it in SCOPES] if isinstance(item, dict) else None
            if scopes and is_known(scopes) and sum(map(bool, scopes)) != 1:
                what = "Each role is on either a project or a domain."
                raise Unacceptable(what, "Give it one of 'project' and 'domain'.", at="roles")

    def actor_id(self, target: Target) -> str:
        return target.id

    def possible_sharers(self, target: Target) -> Sequence[tuple[Instance, bool]]:
        """Other stacks count too, whatever their region, since all regions share Keystone."""
        return [*super().possible_sharers(target), *target.site.in_other_stacks(Grants)]

    def wanted_settings(self, target: Target) -> Json:
        return dict.fromkeys(self._wanted_paths(target), True)

    def property_for(self, key: str) -> str:
        return "groups" if _is_membership(key) else "roles"

    def read_settings(self, target: Target, keys: Collection[str]) -> Json:
        keystone, held = target.cloud.identity, []
        for actor_id in sorted({key.split("/")[4] for key in keys}):
            query = {f"{self.actor}.id": actor_id}
            for it in keystone.list("/role_assignments", "role_assignments", **query):
                # An inherited role, or one on the system, has another key in its scope.
                if len(it["scope"]) == 1 and (scope := next(iter(it["scope"]))) in SCOPES:
                    on = f"/{scope}s/{it['scope'][scope]['id']}"
                    held.append(f"{on}/{self.actor}s/{actor_id}/roles/{it['role']['id']}")
            if any(map(_is_membership, keys)):
                with suppress(NotFound):
                    groups = keystone.list(f"/users/{actor_id}/groups", "groups")
                    held += [f"/groups/{it['id']}/users/{actor_id}" for it in groups]
        return {key: True for key in held if key in keys}

    def write_settings(self, target: Target, changes: Json) -> None:
        for path, is_granted in changes.items():
            if is_granted:
                target.cloud.identity.put(path, None)
            else:
                target.cloud.identity.delete(path)

    def _wanted_paths(self, target: Target) -> Iterator[str]:
        id_of, actor = target.cloud.id_of, f"{self.actor}s/{self.actor_id(target)}"
        for item in target.properties.get("roles", ()):
            scope = next(it for it in SCOPES if item.get(it))
            on = f"/{scope}s/{id_of(scope, item[scope])}"
            yield f"{on}/{actor}/roles/{id_of('role', item['role'])}"
        for group in filter(None, target.properties.get("groups", ())):
            yield f"/groups/{id_of('group', group)}/{actor}"


def roles_among(paths: Collection[str]) -> list[Json]:
    split = (it.split("/") for it in sorted(paths) if not _is_membership(it))
    return [{"role": it[6], it[1].removesuffix("s"): it[2]} for it in split]


def are_orphaned(paths: Collection[str], target: Target) -> bool:
    """Whether all the actors of these roles are gone, or all their projects and domains."""

    def are_gone(part: slice) -> bool:
        objects = sorted({"/" + "/".join(it.split("/")[part]) for it in paths})
        return not any(map(target.cloud.identity.get_if_present, objects))

    return bool(paths) and (are_gone(slice(3, 5)) or are_gone(slice(1, 3)))


def groups_among(paths: Collection[str]) -> list[str]:
    return [it.split("/")[2] for it in sorted(paths) if _is_membership(it)]


def _is_membership(path: str) -> bool:
    return path.startswith("/groups/")
