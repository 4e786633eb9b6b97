"""Sends the signals that guests would send, in a permissive sandbox, where no server boots."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from orchestrator import commands
from orchestrator.datatypes.status import Kind, Progress, State
from orchestrator.engine.runtime import Runtime
from orchestrator.language.values import reveal
from orchestrator.models import Command, Resource
from orchestrator.ops.tracing import Via, tracing
from orchestrator.resources.heat.deployments import SoftwareDeployment
from orchestrator.resources.heat.waiting import Handle, WaitCondition, handle_id
from orchestrator.resources.registry import implementation, names_of
from orchestrator.sandbox.models import Tenant
from orchestrator.sandbox.tenants import open_tenant

AUTHOR = "simulated guest"
SAMPLE = "rehearsal"
_SAMPLES = {"Number": 1, "Boolean": True, "CommaDelimitedList": [SAMPLE], "Json": {}}


def answer_for_guests(runtime: Runtime) -> bool:
    """Signal success to waiting wait conditions and deployments. Returns True if there were any."""
    answered = False
    for row in _waiting():
        for listener, report in _reports(row):
            with tracing(via=Via.GUEST):
                commands.report_to_resource(runtime, listener, report, by=AUTHOR)
            with open_tenant(row.root.project_id, runtime.now()) as tenant:
                tenant.assume(f"a guest that reports success to '{row.name}'")
            answered = True
    return answered


def _waiting() -> QuerySet[Resource]:
    permissive = list(Tenant.objects.filter(is_permissive=True).values_list("id", flat=True))
    unheard = Command.objects.filter(kind=Kind.REPORT).exclude(progress=Progress.DONE)
    return Resource.objects.filter(
        root__project__in=permissive,
        root__project__cloud__isnull=True,
        state=State.IN_PROGRESS,
        implementation__in=[*names_of(WaitCondition), *names_of(SoftwareDeployment)],
    ).exclude(root__in=unheard.values("root"))


def _reports(row: Resource) -> Iterator[tuple[Resource, dict[str, Any]]]:
    kind, known = implementation(row.implementation), reveal(row.attributes)
    if isinstance(kind, WaitCondition):
        reference, _, wanted = (reveal(row.properties[key]) for key in kind.keys)
        for handle in Resource.objects.filter(root=row.root_id, id=handle_id(reference)):
            if isinstance(listener := implementation(handle.implementation), Handle):
                for number in range(len(handle.attributes.get("signals", ())), wanted):
                    values = ("SUCCESS", "Simulated", SAMPLE, str(number + 1))
                    yield handle, dict(zip(listener.keys, values, strict=True))
    elif known.get("failure", "") is None:
        declared = (it for it in known["offer"]["outputs"] if not it["error_output"])
        outputs = {it["name"]: _SAMPLES.get(it["type"], SAMPLE) for it in declared}
        yield row, {"deploy_stdout": "", "deploy_stderr": "", "deploy_status_code": 0, **outputs}
