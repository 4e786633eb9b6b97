"""What exists in the sandbox. Each project has a cloud to itself."""

from datetime import datetime, timedelta
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid5

from django.apps import apps
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from .zones import DEFAULT_ZONE

UNLIMITED = -1
MOST_QUOTA = 2**31 - 1
ASSUMPTION, LACK = "assumption", "lack"
"""The kinds of notes: what a permissive sandbox has made up, and what it could not."""


def _quota(noun: str, default: int) -> "models.IntegerField[int, int]":
    limits = [MinValueValidator(UNLIMITED), MaxValueValidator(MOST_QUOTA)]
    return models.IntegerField(noun, default=default, validators=limits)


class Tenant(models.Model):
    id = models.CharField(primary_key=True, max_length=64)
    ids_issued = models.BigIntegerField(default=0)

    max_instances = _quota("servers", 10)
    max_cores = _quota("cores", 20)
    max_ram = _quota("memory in MiB", 51200)
    max_server_groups = _quota("server groups", 10)
    max_server_group_members = _quota("members of a server group", 10)
    max_ports = _quota("ports", 500)

    max_networks = _quota("networks", 100)
    max_routers = _quota("routers", 10)
    max_floating_ips = _quota("floating IPs", 50)
    max_security_groups = _quota("security groups", 10)
    max_volumes = _quota("volumes", 10)
    max_gigabytes = _quota("volumes' size in GiB", 1000)
    max_backups = _quota("backups", 10)
    max_backup_gigabytes = _quota("backups' size in GiB", 1000)
    is_permissive = models.BooleanField(default=False, editable=False)
    """Whether the sandbox stubs the objects that a template refers to."""
    build_seconds = models.FloatField(
        "seconds to build a server",
        default=2,
        validators=[MinValueValidator(0), MaxValueValidator(86400)],
    )
    builds_fail = models.BooleanField("new servers end in ERROR", default=False)
    backups_fail = models.BooleanField("new backups end in error", default=False)
    has_backup_service = models.BooleanField("Cinder has a backup service", default=True)
    full_zones = models.JSONField(default=list, blank=True)
    """The names of the zones that have no host for a new server."""
    app_seconds = models.FloatField(
        "seconds for an application to start",
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(86400)],
    )

    connections = models.PositiveIntegerField(default=0)
    """The traffic, or its peak while a pattern plays."""
    pattern = models.CharField(max_length=16, default="", blank=True)
    """A key of `traffic.PATTERNS`, or empty for steady traffic."""
    pattern_began_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.id

    def assume(self, what: str) -> bool:
        """If the sandbox is permissive, record an assumption such as "the zone 'north'" and return
        True.
        """
        self.note(ASSUMPTION, what)
        return self.is_permissive

    def note(self, kind: str, what: str) -> None:
        if self.is_permissive and not self.records.filter(kind=kind, name=what[:255]):
            self.records.create(uuid=self.new_id(), kind=kind, name=what[:255])

    def notes(self, kind: str) -> list[str]:
        return list(self.records.filter(kind=kind).values_list("name", flat=True))

    def is_over_quota(self, wanted: int, most: int, noun: str) -> bool:
        is_over = most != UNLIMITED and wanted > most
        return is_over and not self.assume(f"a quota of more than {most} {noun}")

    def new_id(self) -> str:
        """A UUID that looks random but is deterministic, so that simulations can be replayed."""
        self.ids_issued += 1
        self.save(update_fields=["ids_issued"])
        return str(UUID(int=uuid5(NAMESPACE_OID, f"{self.id}/{self.ids_issued}").int, version=4))


class Owned(models.Model):
    """A tenant's object. Tenants share some well-known ids, so `uuid` is not the primary key."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="%(class)ss", db_index=False)
    uuid = models.CharField(max_length=36)
    name = models.CharField(max_length=255, default="")

    class Meta:
        abstract = True
        ordering = ("id",)
        constraints = (models.UniqueConstraint(fields=["tenant", "uuid"], name="%(class)s_uuid"),)

    def __str__(self) -> str:
        return self.name or self.uuid


class Record(Owned):
    """An object of a kind that needs no table of its own. `fields` is how its service shows it."""

    kind = models.CharField(max_length=128)
    fields = models.JSONField(default=dict)
    due_at = models.DateTimeField(null=True, db_index=True)
    outcome = models.JSONField(null=True)
    """The field changes to apply at `due_at`. None means that the record is deleted then."""

    class Meta(Owned.Meta):
        indexes = (
            models.Index(fields=["tenant", "kind"], name="records_of_a_kind"),
            models.Index(fields=["tenant", "due_at"], name="records_with_work_due"),
        )

    def schedule(self, now: datetime, share: float, outcome: dict[str, Any] | None) -> None:
        """Save the record with `outcome` due after `share` times a server's build time."""
        self.due_at = now + timedelta(seconds=self.tenant.build_seconds * share)
        self.outcome = outcome
        self.save()

    @classmethod
    def catch_up(cls, tenant: Tenant, now: datetime) -> None:
        for record in tenant.records.filter(due_at__lte=now):
            if record.outcome is None:
                record.delete()
            else:
                record.fields, record.due_at = record.fields | record.outcome, None
                record.save()


class Origin(models.TextChoices):
    MADE = "made"
    PROVIDED = "provided"
    STUB = "stub"


class NeutronObject(Owned):
    origin = models.CharField(max_length=8, choices=Origin, default=Origin.MADE)
    options = models.JSONField(default=dict)
    """The fields that were set and have no column."""

    class Meta(Owned.Meta):
        abstract = True

    def assumes(self, what: str) -> bool:
        """Whether to pretend that `what` is true of this object.

        Always for a stub, for a provided one if the sandbox is permissive, and never for one
        that a user made.
        """
        if self.origin == Origin.PROVIDED:
            return self.tenant.assume(what)
        return self.origin == Origin.STUB


class Network(NeutronObject):
    is_external = models.BooleanField(default=False)


class Subnet(NeutronObject):
    network = models.ForeignKey(Network, models.CASCADE, related_name="subnets")
    cidr = models.CharField(max_length=64)


class Router(NeutronObject):
    gateway = models.ForeignKey(Network, models.SET_NULL, null=True, related_name="routers")


class SecurityGroup(NeutronObject):
    pass


class SecurityRule(NeutronObject):
    group = models.ForeignKey(SecurityGroup, models.CASCADE, related_name="rules")
    remote_group = models.ForeignKey(SecurityGroup, models.CASCADE, null=True, related_name="+")


class ServerGroup(Owned):
    policy = models.CharField(max_length=32)
    rules = models.JSONField(default=dict)


class Server(Owned):
    status = models.CharField(max_length=32, default="BUILD")
    task = models.CharField(max_length=32, default="")
    due_at = models.DateTimeField(null=True, db_index=True)
    """When the task ends."""
    fault = models.TextField(default="")
    """The failure message. It is set at boot, and shown once the server is in ERROR."""
    flavor = models.CharField(max_length=255)
    image = models.CharField(max_length=36)
    group = models.ForeignKey(ServerGroup, models.SET_NULL, null=True, related_name="members")
    tags = models.JSONField(default=list)
    metadata = models.JSONField(default=dict)
    options = models.JSONField(default=dict)
    """Fields of the boot request that are stored but have no effect, and the server's lock."""
    created_at = models.DateTimeField()
    updated_at = models.DateTimeField(null=True)
    """As in Nova, it does not move with the server's tags, metadata, ports or volumes."""
    app_up_at = models.DateTimeField(null=True)
    """When its application has started, after the latest boot."""
    app_fails = models.BooleanField(default=False)
    volume_ids = models.JSONField(default=list)
    """Every volume that it was ever given. Their `holders` say which of them it still holds."""

    class Meta(Owned.Meta):
        indexes = (
            models.Index(fields=["tenant", "due_at"], name="servers_with_work_due"),
            models.Index(fields=["tenant", "flavor", "task"], name="servers_by_flavor"),
            models.Index(fields=["tenant", "updated_at"], name="changed_servers"),
        )

    @property
    def zone(self) -> str:
        return str(self.options.get("OS-EXT-AZ:availability_zone", DEFAULT_ZONE))


class DeletedServer(models.Model):
    """Nova still lists a deleted server among the changes."""

    tenant = models.ForeignKey(Tenant, models.CASCADE, related_name="deleted_servers")
    uuid = models.CharField(max_length=36)
    name = models.CharField(max_length=255)
    deleted_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.name


class Port(NeutronObject):
    network = models.ForeignKey(Network, models.PROTECT, related_name="ports")
    mac_address = models.CharField(max_length=17)
    server = models.ForeignKey(Server, models.SET_NULL, null=True, related_name="ports")
    made_by_nova = models.BooleanField(default=False)
    """Whether Nova created the port, and so deletes it with its server."""
    router = models.ForeignKey(Router, models.CASCADE, null=True, related_name="ports")

    class Meta(NeutronObject.Meta):
        indexes = (
            models.Index(fields=["network", "mac_address"], name="ports_by_mac"),
            models.Index(fields=["tenant", "server"], name="ports_by_server"),
        )


class FloatingIP(NeutronObject):
    """A floating IP. Its `name` holds the address."""

    network = models.ForeignKey(Network, models.CASCADE, related_name="floating_ips")
    fixed = models.ForeignKey("Address", models.SET_NULL, null=True, related_name="floating_ips")
    router = models.ForeignKey(Router, models.SET_NULL, null=True, related_name="floating_ips")


class Address(models.Model):
    """An IP address, held by a port, a router's gateway or a floating IP."""

    port = models.ForeignKey(Port, models.CASCADE, null=True, related_name="addresses")
    router = models.ForeignKey(Router, models.CASCADE, null=True, related_name="addresses")
    floating_ip = models.ForeignKey(FloatingIP, models.CASCADE, null=True, related_name="addresses")
    subnet = models.ForeignKey(Subnet, models.PROTECT, related_name="addresses")
    ip = models.CharField(max_length=45)

    class Meta:
        ordering = ("id",)
        indexes = (models.Index(fields=["subnet", "ip"], name="addresses_by_ip"),)

    def __str__(self) -> str:
        return self.ip


def owned_tables() -> list[type[Owned]]:
    return [table for table in apps.get_models() if issubclass(table, Owned)]
