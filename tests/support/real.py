"""The `world` fixture on a real OpenStack."""

import os
import secrets
import time
from functools import cache
from types import SimpleNamespace

import openstack

from orchestrator.models import Stack
from orchestrator.resources.base import TOKEN_PREFIX

from .promises import Promises
from .world import World

LONGEST_SLEEP = 0.5


@cache
def _region(cloud):
    return openstack.config.OpenStackConfig().get_one(cloud)


class RealWorld(World):
    """A world on a real cloud. Its clock is still simulated, so leases and timeouts end early."""

    def __init__(self, monkeypatch, cloud):
        super().__init__(monkeypatch, seed=secrets.randbits(64))  # tokens must not repeat
        config = _region(cloud).config
        keys = ("auth", "auth_type", "region_name", "interface", "cacert", "verify")
        self.project.cloud = {key: config[key] for key in keys if config.get(key) is not None}
        self.project.save()
        self.cloud, self.promises = RealCloudView(self), RealPromises(self)
        self.names = {
            key: os.environ.get(f"TEST_{key.upper()}", name) for key, name in self.names.items()
        }

    @staticmethod
    def services(cloud):
        access = _region(cloud).get_auth().get_access(_region(cloud).get_session())
        types = {entry["type"] for entry in access.service_catalog.catalog}
        extensions = openstack.connect(cloud=cloud).network.extensions()
        return (
            types
            | {f"network:{it.alias}" for it in extensions}
            | {*access.role_names}
            | ({"heartbeats"} if "TEST_HEARTBEAT" in os.environ else set())
            | ({"balancer-faults"} if "TEST_BALANCER_FAULT" in os.environ else set())
        )

    def pass_time(self, until):
        time.sleep(max(0, min(LONGEST_SLEEP, (until - self.time).total_seconds())))
        super().pass_time(until)


class RealCloudView:
    """The objects that this world's stacks created. Others may be using the cloud too."""

    is_real = True

    def __init__(self, world):
        self._world = world

    @property
    def servers(self):
        ours = {TOKEN_PREFIX + it for it in Stack.objects.values_list("root", flat=True)}
        listed = self._world.api.compute.list("/servers/detail", "servers")
        return [SimpleNamespace(uuid=it["id"], **it) for it in listed if ours & set(it["tags"])]

    @property
    def statuses(self):
        return sorted(server.status for server in self.servers)


class RealPromises(Promises):
    def _clear_cloud_faults(self):
        pass

    def _the_record_is_true(self):
        pass

    def _nothing_is_left_in_the_cloud(self):
        self._no_row_has_an_object()
