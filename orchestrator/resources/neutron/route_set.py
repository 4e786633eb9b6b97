from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from orchestrator.cloud.client import Json
from orchestrator.cloud.errors import CloudError, NotFound
from orchestrator.language.values import lift

from ..base import Claim, CloudType, Instance, Phase, Properties, Seen, Target, adding
from ..contract.protocols import AltersOthers, DeletesBeforeReplace, Prepares
from ..schema import List, Map, String
from .routing import ROUTED_EXAMPLE, call_router, get_router, route_claim, router_id_of, spell_route
from .values import Formatted

_ROUTE = {
    "destination": Formatted("The addresses it is for.", format="net_cidr", required=True),
    "nexthop": Formatted("Where it sends them.", format="ip_addr", required=True),
}
_ADDED, _ADDING = "added", "adding"
"""The attributes that store its own routes, and those that an update may have added since."""


class ExtraRouteSet(CloudType, AltersOthers, DeletesBeforeReplace, Prepares):
    """Static routes of a router. The router's other routes are left alone."""

    name = "OS::Neutron::ExtraRouteSet"
    service_name = "Neutron"
    synchronous, carries_token = True, False
    properties = {
        "router": String("A router's name or id.", required=True, refers_to="router"),
        "routes": List(
            "The routes.", of=Map(fields=_ROUTE), default=[], in_place=True, is_set=True
        ),
    }
    awaits = ("routes",)
    example = f"""{ROUTED_EXAMPLE}
        it:
          type: OS::Neutron::ExtraRouteSet
          properties:
            router: {{get_resource: router}}
            routes: [{{destination: 10.73.0.0/16, nexthop: 10.72.0.9}}]
    """
    example_needs = ("network:extraroute-atomic",)
    example_change = {
        "routes": [{"destination": f"10.{it}.0.0/16", "nexthop": "10.72.0.9"} for it in (73, 74)]
    }

    def claims(self, properties: Properties) -> Iterable[Claim]:
        return [route_claim(properties.get("router"), it) for it in properties.get("routes", ())]

    def delete_before_replace(self, old: Properties, new: Properties) -> bool:
        return bool(old["router"] == new["router"])

    def reference(self, me: Instance) -> Any:
        """As in Heat, the router's id. Its own id must differ, since a router has many sets."""
        return me.physical_id and lift(router_id_of, me.physical_id)

    def altered_ids(self, target: Target) -> Collection[str]:
        return [router_id_of(target.id)]

    def prepare(self, target: Target) -> Mapping[str, Any]:
        return {_ADDED: _spelt(target.properties["routes"]), _ADDING: []}

    def create(self, target: Target) -> Seen:
        _change(target, made := _identify(target), "add", target.properties["routes"])
        return Seen(Phase.BUSY, made, attributes=self.prepare(target))

    def find(self, target: Target) -> list[str]:
        with suppress(NotFound):
            present = _spelt(get_router(target, own := _identify(target)).get("routes", ()))
            if not {*present}.isdisjoint(_spelt(target.properties["routes"])):
                return [own]
        return []

    def adopt(self, target: Target, data: Mapping[str, Any]) -> Seen | None:
        target = replace(target, id=_identify(target), attributes=self.prepare(target))
        return adding(super().adopt(target, data), **target.attributes)

    def observe(self, target: Target) -> Seen | None:
        router = get_router(target, target.id)
        routes = _among(router.get("routes", ()), _own(target))
        if not router or (target.attributes.get(_ADDED) and not routes):
            return None
        shown = {"router": router["id"], "routes": routes}
        return Seen(id=target.id, attributes={"show": shown}, properties=shown)

    def update(self, target: Target) -> Seen | None:
        if "routes" in target.kept or not (router := get_router(target, target.id)):
            return self.observe(target)
        wanted, present, own = target.properties["routes"], router["routes"], _own(target)
        if new := {*_spelt(wanted)} - own:  # on record before they are added
            if taken := _among(present, new):
                raise CloudError(f"The router has a route to {taken[0]['destination']} already.")
            attributes = {_ADDING: sorted(own | new)}
            return Seen(Phase.BUSY, detail="Changing its routes", attributes=attributes)
        _change(target, target.id, "add", _among(wanted, own.difference(_spelt(present))))
        _change(target, target.id, "remove", _among(present, own.difference(_spelt(wanted))))
        settled = self.prepare(target)
        return adding(self.observe(replace(target, attributes=settled)), **settled)

    def delete(self, target: Target) -> None:
        present = get_router(target, target.id).get("routes", ())
        _change(target, target.id, "remove", _among(present, _own(target)))


def _identify(target: Target) -> str:
    return f"{target.cloud.id_of('router', target.properties['router'])}:{target.row_id}"


def _own(target: Target) -> set[str]:
    return {*target.attributes.get(_ADDED, ()), *target.attributes.get(_ADDING, ())}


def _spelt(routes: Iterable[Json]) -> list[str]:
    return sorted(map(spell_route, routes))


def _among(routes: Iterable[Json], spelt: Collection[str]) -> list[Json]:
    return [it for it in routes if spell_route(it) in spelt]


def _change(target: Target, link: str, verb: str, routes: Sequence[Json]) -> None:
    if once_each := list({spell_route(it): it for it in routes}.values()):
        call_router(target, link, f"/{verb}_extraroutes", {"router": {"routes": once_each}})
