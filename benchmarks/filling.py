"""Fills a Hearth's database with copies of the stacks that were really made in the project demo.

A copy has all the rows of its original, and the sandbox's servers, ports and addresses, under new
ids. So it can be listed, scanned, updated and deleted. Encrypted columns are copied as they are.
The originals must be at rest, and have nothing but servers in the sandbox. Use throwaway data.
"""

import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from ipaddress import ip_network
from itertools import count
from typing import Any
from uuid import uuid4

import django
from django.apps import apps
from django.core.management.color import no_style
from django.db import connections, router, transaction
from django.db.models import AutoField, Max, Model, QuerySet

BLOCK = ip_network("10.0.0.0/14")
"""The sandbox's private subnet grows to this, to have an address for every server."""
STACKS_PER_COMMIT = 2000

Table = type[Model]
Keys = dict[tuple[Table, int], int]
"""For a row's table and automatic id, the id of its copy."""


def fill(settings: Mapping[str, str], stacks: int, projects: int = 1) -> None:
    """Add copies until there are `stacks` in all, spread over demo, project-1, project-2...

    The copies are named copy-N. The sandbox's quotas are lifted. Hearth may be running.
    """
    command = [sys.executable, "-m", __name__, str(stacks), str(projects)]
    subprocess.run(command, env=settings, check=True)


class Original:
    """Some rows as the database holds them, in which `texts` are to be replaced."""

    def __init__(self, selections: list[QuerySet[Any]], texts: list[str]) -> None:
        self.texts = texts
        self._pattern = re.compile(rf"(?:{'|'.join(map(re.escape, texts))})(?!\w)")
        self._rows = [(it.model, row) for it in selections for row in _read(it)]
        self._formats = [
            {n: self._format(it) for n, it in enumerate(row) if self._pattern.search(str(it))}
            for _, row in self._rows
        ]
        self._links = {table: dict(_links(table)) for table, _ in self._rows}

    def copy(self, texts: list[str], outer: Keys, writer: "Writer") -> Keys:
        """`outer` has the copies of other rows that these refer to."""
        numbered = ((table, row[0]) for table, row in self._rows if _is_numbered(table))
        keys = outer | {it: writer.new_key(it[0]) for it in numbered}
        for (table, original), formats in zip(self._rows, self._formats, strict=True):
            row = list(original)
            for place, text in formats.items():
                row[place] = text.format(*texts)
            for place, target in self._links[table].items():
                row[place] = keys.get((target, row[place]), row[place])
            writer.rows[table].append(row)
        return keys

    def _format(self, text: str) -> str:
        escaped = text.replace("{", "{{").replace("}", "}}")
        return self._pattern.sub(lambda it: f"{{{self.texts.index(it[0])}}}", escaped)


class Writer:
    def __init__(self) -> None:
        self.rows = defaultdict[Table, list[list[Any]]](list)
        self._keys: dict[Table, Iterator[int]] = {}

    def new_key(self, table: Table) -> int:
        if table not in self._keys:
            last = table._base_manager.aggregate(last=Max("pk"))["last"]
            self._keys[table] = count(last + 1)
        return next(self._keys[table])

    def commit(self) -> None:
        """The sandbox goes first, so that no scan finds a server missing."""
        for alias in ("sandbox", "default"):
            database, tables = connections[alias], [it for it in self.rows if _alias(it) == alias]
            with transaction.atomic(alias), database.cursor() as cursor:
                for table in tables:
                    columns = [f'"{it.column}"' for it in table._meta.concrete_fields]
                    target = f"{table._meta.db_table} ({', '.join(columns)})"
                    if database.vendor == "postgresql":
                        with cursor.copy(f"COPY {target} FROM STDIN") as stream:
                            for row in self.rows.pop(table):
                                stream.write_row(row)
                    else:
                        slots = ", ".join(["%s"] * len(columns))
                        insert = f"INSERT INTO {target} VALUES ({slots})"
                        cursor.executemany(insert, self.rows.pop(table))
                for statement in database.ops.sequence_reset_sql(no_style(), tables):
                    cursor.execute(statement)


def _alias(table: Table) -> str:
    return router.db_for_write(table)


def _rows(label: str, **where: object) -> QuerySet[Any]:
    table: Table = apps.get_model(label)
    return table._base_manager.filter(**where)


def _read(rows: QuerySet[Any]) -> list[tuple[Any, ...]]:
    columns = (it.attname for it in rows.model._meta.concrete_fields)
    with connections[rows.db].cursor() as cursor:
        cursor.execute(*rows.values_list(*columns).query.sql_with_params())
        return list(cursor.fetchall())


def _is_numbered(table: Any) -> bool:
    return table is not None and isinstance(table._meta.pk, AutoField)


def _links(table: Table) -> Iterator[tuple[int, Any]]:
    """The places of the columns that hold an automatic id, each with the id's table."""
    for place, field in enumerate(table._meta.concrete_fields):
        if field.name == "command":
            yield place, apps.get_model("orchestrator.Command")
        elif _is_numbered(target := field.related_model or (table if field.primary_key else None)):
            yield place, target


def _project(project: Any) -> Original:
    """A project with its members, and its sandbox without any servers."""
    given = ("Network", "Subnet", "Router", "SecurityGroup", "SecurityRule")
    selections = [
        _rows("orchestrator.Project", id=project.id),
        _rows("orchestrator.Membership", project=project),
        _rows("sandbox.Tenant", id=project.id),
        *(_rows(f"sandbox.{it}", tenant=project.id) for it in given),
        _rows("sandbox.Port", tenant=project.id, server=None),
        _rows("sandbox.Address", subnet__tenant=project.id, port__server=None),
    ]
    return Original(selections, [project.id, project.name])


def _stack(root: Any) -> tuple[Original, int]:
    """Its texts are its project's id, its name, its ports' IP and MAC addresses, and its ids.

    Also returns the number of ports.
    """
    tables = apps.get_app_config("orchestrator").get_models()
    owned = [it._base_manager.filter(root=root) for it in tables if hasattr(it, "root_id")]
    objects = list(_rows("orchestrator.Resource", root=root).values_list("physical_id", flat=True))
    servers = _rows("sandbox.Server", tenant=root.project_id, uuid__in=objects)
    ports = _rows("sandbox.Port", server__in=servers)
    addresses = _rows("sandbox.Address", port__in=ports)
    texts = [root.project_id, root.name]
    texts += [text for it in addresses for text in (it.ip, it.port.mac_address)]
    texts += sorted({it.pk for rows in owned for it in rows if isinstance(it.pk, str)})
    texts += [it.uuid for it in (*servers, *ports)]
    tags = _rows("orchestrator.Tag", stack=root)
    return Original([*owned, tags, servers, ports, addresses], texts), len(addresses)


def _make_room(project_id: str) -> None:
    from django.utils import timezone  # noqa: PLC0415

    from orchestrator.sandbox.neutron.subnets import SUBNETS, layout  # noqa: PLC0415 - needs apps
    from orchestrator.sandbox.tenants import open_tenant  # noqa: PLC0415

    with open_tenant(project_id, timezone.now()) as tenant:
        for quota in ("instances", "cores", "ram", "ports"):
            setattr(tenant, f"max_{quota}", 10**9)
        tenant.save()
        subnet = tenant.subnets.get(name="private-subnet")
        subnet.cidr = str(BLOCK)
        SUBNETS.store(subnet, layout(BLOCK, {}))


def main(stacks: int, projects: int) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "dashboard.site.settings"
    django.setup()
    demo, writer = _rows("orchestrator.Project", name="demo").get(), Writer()
    _make_room(demo.id)
    project, homes = _project(demo), [(demo.id, Keys())]
    for number in range(1, projects):
        keys = project.copy([new_id := uuid4().hex, f"project-{number}"], {}, writer)
        homes.append((new_id, keys))
    roots = _rows("orchestrator.Stack", parent=None, deleted_at=None)
    made = roots.filter(project=demo).exclude(name__startswith="copy-").order_by("created_at")
    originals = list(map(_stack, made))
    hosts = count(_rows("sandbox.Address").count() + 1024)
    for number in range(roots.count(), stacks):
        original, ports = originals[number // projects % len(originals)]
        project_id, keys = homes[number % projects]
        texts = [project_id, f"copy-{number}"]
        for host in (next(hosts) for _ in range(ports)):
            texts += [str(BLOCK[host]), f"fa:16:3f:{host.to_bytes(3).hex(':')}"]
        texts += [str(uuid4()) for _ in original.texts[len(texts) :]]
        original.copy(texts, keys, writer)
        if number % STACKS_PER_COMMIT == 0:
            writer.commit()
    writer.commit()
    with connections["default"].cursor() as cursor:
        if connections["default"].vendor == "postgresql":  # as autovacuum soon would
            cursor.execute("VACUUM ANALYZE")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
