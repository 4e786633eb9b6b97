"""Brings one resource of a stack towards its definition: keep, change, add or replace."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from msgspec import structs

from orchestrator.cloud.errors import CloudError
from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.stages import Stage
from orchestrator.datatypes.status import Action, Protection, Role, State
from orchestrator.engine.coroutines.loop import Promise, all_succeed
from orchestrator.engine.eval.frame import Desired, Frame
from orchestrator.engine.groups.members import note_stable_definition
from orchestrator.engine.plan.claims import Renames
from orchestrator.engine.plan.comparison import note_new_properties, outgrown
from orchestrator.engine.plan.decisions import Decision, decide, goes_first, restriction
from orchestrator.engine.plan.plans import Work
from orchestrator.engine.state import identities
from orchestrator.engine.state.records import ResourceRecord, StackRecord
from orchestrator.engine.state.stale_attributes import is_out_of_date
from orchestrator.language.values import taint, texts_in
from orchestrator.language.versions import FACADE_KEYS
from orchestrator.resources.base import Phase
from orchestrator.resources.contract.protocols import AttachesToServer

from .objects.hooks import note_hooks, pass_hook
from .objects.lifecycle import Lifecycle
from .objects.throttling import lacks_room
from .operations.failures import Failure
from .traversal import Traversal


@dataclass
class ResourceApplier:
    """Applies the definitions of one stack to its resources."""

    lifecycle: Lifecycle
    traversal: Traversal
    stack: StackRecord
    frame: Frame
    revision: int
    converge_nested: Callable[[ResourceRecord, Desired], Awaitable[bool]]
    work_for: Callable[[str], Work]

    def __post_init__(self) -> None:
        self._op = self.lifecycle.op
        self._graph, self._journal = self._op.graph, self._op.journal
        self._renames = Renames(self._removed_rows, self.frame.identify)

    async def apply_all(self, names: Iterable[str]) -> bool:
        """Apply these resources in parallel, each once its dependencies are done."""
        applied: dict[str, Promise[bool]] = {}
        for name in self.frame.order(names):
            needs = self.frame.needs(name)
            for row in self._rows(name):
                if row.needs != needs:
                    row.needs = needs
                    self._journal.save(row)
            applied[name] = self._op.loop.spawn(self._apply(name, [applied[it] for it in needs]))
        return await all_succeed(applied.values())

    async def _apply(self, name: str, needs: Sequence[Promise[bool]]) -> bool:
        """Apply one resource after its dependencies. Returns True once others may use it."""
        if not (await all_succeed(needs) and await self._converge(name)):
            return False
        row = self._graph.current(self.stack.id, name)
        if not (row.hooks and self._op.owns(row)):
            return True
        return await pass_hook(self._op, row, f"post-{row.action.lower()}")

    async def apply_again(self, name: str) -> bool:
        """Update a nested stack that this operation has just created."""
        if not (row := self._graph.current(self.stack.id, name)).is_nested:
            return True
        self._op.begin(row, Action.UPDATE)
        return await self.converge_nested(row, self.frame.desired(name))

    @property
    def _is_held_back(self) -> bool:
        return self._op.holds_back(self.stack.id)

    def _rows(self, name: str) -> list[ResourceRecord]:
        return self._graph.named(self.stack.id, name)

    def _removed_rows(self) -> list[ResourceRecord]:
        rows = self._graph.rows(self.stack) if self.stack.has_template else []
        return [row for row in rows if row.name not in self.frame.definitions]

    async def _converge(self, name: str) -> bool:
        op = self._op
        try:
            is_new = all(row.is_unstarted for row in self._rows(name)) and not self._is_held_back
            if is_new and (former := self._renames.take(self.frame.desired(name))):
                self._journal.rename(self.stack, former, name)
            if not await self._await_earlier_work(name):
                return False
            rows = self._rows(name)
            ours = next((it for it in rows if op.owns(it) and it.action != Action.DELETE), None)
            if ours and not ours.is_busy:  # done before a change of worker
                return ours.state == State.COMPLETE
            decision = Decision(Verb.CHANGE, ours) if ours else await self._decide(name)
            uses = [self._graph.current(self.stack.id, it).id for it in self.frame.needs(name)]
            desired = self.frame.desired(name)
        except Exception as error:
            existing = (row for row in self._rows(name)[:1] if row.exists)
            row = next(existing, None) or self._new_row(name)
            op.begin(row, op.making if row.is_unstarted else Action.UPDATE)
            op.fail(row, op.failures.explain(row, error))
            return False
        if decision is None:
            return False
        if decision.kept:
            return await self._keep(decision.kept, decision, desired, uses)
        return await self._make(name, decision, desired, uses)

    async def _await_earlier_work(self, name: str) -> bool:
        """Wait for a superseded command's work on this resource.

        An unfinished create that is now outdated is deleted, and a delete of something that is
        desired again is called off.
        """
        for row in self._rows(name):
            is_inherited = row.is_busy and not (row.is_nested or self._op.owns(row))
            if is_inherited and row.was_never_finished and not self._is_held_back:
                is_outdated = not decide(self.frame.desired(name), [row], self._graph).kept
                if is_outdated:
                    self._new_row(name)  # first, so that the name never lacks a row
                    if not await self.traversal.remove(row):
                        return False
            elif is_inherited and row.action == Action.DELETE and not self._is_held_back:
                spared = replace(row, state=State.FAILED, stage=Stage.DELETE_FAILED)
                if decide(self.frame.desired(name), [spared], self._graph).kept:
                    await self.lifecycle.call_off_delete(row)
            await self.lifecycle.settled(row)
        return True

    async def _decide(self, name: str) -> Decision | None:
        """Decide what to do with a resource. None if a halt, hook or restriction prevents it."""
        op, frame = self._op, self.frame
        desired = frame.desired(name)
        for row in self._rows(name) if not self._is_held_back else ():
            await self._identify(row, desired)
        decision = decide(desired, self._rows(name), self._graph)
        if decision.verb is not Verb.KEEP and not self._is_held_back:
            for row in filter(lambda row: row.is_broken, self._rows(name)):
                await self.lifecycle.observe_again(row)
            decision = decide(desired, self._rows(name), self._graph)
        if (old := decision.row) is None:
            return None if self._is_held_back else decision
        if old.exists and not self._is_held_back:
            note_hooks(self._journal, old, frame.listed(name, "hooks"))
            if not await pass_hook(op, old, "pre-update"):
                return None
        if self._is_held_back and (decision.verb is not Verb.KEEP or old.is_nested):
            return None
        if old.needs_reading and not desired.external_id:
            decision = await self._decide_after_reading(old, desired)
        restricted = () if op.command.is_rolling_back else frame.listed(name, "restricted_actions")
        refusal = restriction(decision, restricted)
        if refusal and (decision.verb is not Verb.KEEP or self.work_for(name)):
            op.refuse(old, Action.UPDATE, refusal)
            return None
        # Ask now, so that no replacement is made for an object that may not be deleted.
        return op.allowed_part(decision, desired)

    async def _identify(self, row: ResourceRecord, desired: Desired) -> None:
        """Resolve names that the plan could not, for lack of a value or because the cloud was
        down.
        """
        op, region = self._op, self._graph.region(row)

        def look_up(kind: str, name: str) -> str:
            return op.caller.cloud(row).id_of(kind, name)

        if not row.exists or row.type is not desired.type or row.external:
            return
        for key in identities.unidentified(row, desired.properties, desired.identify):
            attempt = partial(op.caller.submit, row, partial(look_up, *key))
            with suppress(CloudError):  # an unresolved name counts as a difference
                self.frame.bundle.identities[region, *key] = await op.caller.retry(row, attempt)

    async def _decide_after_reading(self, row: ResourceRecord, desired: Desired) -> Decision:
        """Decide again about a row whose last action failed, after reading its object."""
        seen = await self.lifecycle.observe_again(row)
        decision = decide(desired, self._rows(row.name), self._graph)
        if decision.row is not row or (seen and seen.phase is not Phase.FAILED):
            return decision
        if seen is None or not row.is_irreplaceable or row.survived_delete or row.tainted:
            return replace(decision, verb=Verb.REPLACE, is_broken=True)
        if decision.kept and not decision.changed:
            self._op.remark(row, "It is in error, and is kept. A mark would have it replaced.")
            return replace(decision, verb=Verb.KEEP)
        return decision

    async def _keep(
        self, row: ResourceRecord, decision: Decision, desired: Desired, uses: list[str]
    ) -> bool:
        has_work = decision.verb is Verb.CHANGE and not row.is_nested
        if row.is_broken and not (
            decision.changed or row.is_busy or row.has_failed or row.may_be_released
        ):
            has_work = False  # only its record changes, as for a new deletion policy
        if has_work and not await self.lifecycle.may_start(row):
            return False
        members = self._graph.nested(row)
        if members and row.state == State.COMPLETE and "stable" not in row.provenance:
            note_stable_definition(row, members)  # the first release stored none
        if has_work:
            applied = row.applied_properties
            row.provenance["before_update"] = {name: applied.get(name) for name in decision.changed}
        if row.external and desired.external_id is None and row.is_in_cloud:
            row.provenance["is_unclaimed"] = True
        self._describe(row, desired, uses, decision)
        self._journal.promote(row)
        for remark in decision.skipped.values():
            self._op.remark(row, remark)
        if row.is_nested:
            self._op.begin(row, row.action if self._op.owns(row) else Action.UPDATE)
            return await self.converge_nested(row, desired)
        if not has_work:
            return await self._refresh(row)
        row.unapplied, row.revision = sorted(decision.changed), self.revision
        changed_by = dict.fromkeys(decision.changed, self._op.command.id)
        row.provenance["changed_by"] = row.provenance.get("changed_by", {}) | changed_by
        return await self.lifecycle.perform(row, Action.UPDATE)

    async def _refresh(self, row: ResourceRecord) -> bool:
        """Read the row's attributes again if they are stale, before its dependents use them."""
        op = self._op
        if is_out_of_date(row, self._graph, op.command.id) and not row.is_broken:
            try:
                await self.lifecycle.observe_again(row)
            except Exception as error:
                op.refuse(row, Action.UPDATE, op.failures.explain(row, error))
                return False
            row.provenance["refreshed_by"] = op.command.id
            self._journal.save(row)
        return True

    async def _make(self, name: str, decision: Decision, desired: Desired, uses: list[str]) -> bool:
        broken_member = decision.row if self.frame.blueprint.member and decision.is_broken else None
        in_the_way = [it for it in self._rows(name) if goes_first(it, desired, it is broken_member)]
        replaces = self._ids_to_replace(name) if decision.is_broken else []
        row = self._new_row(name)
        if replaces:
            row.provenance["replaces"] = replaces
        if decision.row and decision.row.protection & Protection.BY_HAND:  # its object is gone
            self._journal.set_protection(row, Protection.BY_HAND, True)
        note_hooks(self._journal, row, self.frame.listed(name, "hooks"))
        if not await pass_hook(self._op, row, "pre-create"):
            return False
        if not in_the_way:
            in_the_way = await self._dead_server_in_the_way(decision, desired)
        if all(it in in_the_way or it is row or it.role != Role.CURRENT for it in self._rows(name)):
            self._journal.promote(row)
        if not await all_succeed([self.traversal.remove(old) for old in in_the_way]):
            return False
        try:
            is_free = await self._delete_broken_hosts(desired)
        except Failure as failure:  # the cloud did not answer in time
            self._op.refuse(row, self._op.making, str(failure))
            return False
        if not (is_free and await self.lifecycle.may_start(row)):
            return False
        self._describe(row, desired, uses, decision)
        row.revision = row.provenance["made_in"] = self.revision
        if desired.backup:
            row.provenance["restored_from"] = desired.backup
        if not row.is_nested:
            return await self.lifecycle.perform(row, self._op.making)
        self._journal.add_stack(row, (self._op.export_entry(row) or {}).get("name"))
        self._journal.promote(row)
        self._op.begin(row, self._op.making)
        return await self.converge_nested(row, desired)

    async def _dead_server_in_the_way(
        self, decision: Decision, desired: Desired
    ) -> list[ResourceRecord]:
        """Return the dead server of a member's template, if its replacement needs its quota.

        While there is room, it stays until the new one is built, since it may yet recover.
        """
        old, graph = decision.row, self._graph
        if not old or old.is_irreplaceable or old.is_kept_in_cloud:
            return []
        is_dead = old.id in desired.dead_servers or (old.is_lost and old.type.is_server)
        is_in_member = any(not graph.stacks[it.stack_id].has_template for it in graph.lineage(old))
        is_in_the_way = is_dead and is_in_member and await lacks_room(self._op, [old])
        return [old] if is_in_the_way and not self._is_held_back else []

    async def _delete_broken_hosts(self, desired: Desired) -> bool:
        """Before a volume is attached to a server's replacement, delete the old one if in error.

        Nova detaches nothing from such a server, so the volume comes free only when it is deleted.
        """
        if not isinstance(desired.type, AttachesToServer):
            return True
        ids = texts_in(desired.properties)
        hosts = [it for it in map(self._graph.in_cloud.get, ids) if it and it.type.is_server]
        for old in (it for host in hosts for it in self._graph.named(host.stack_id, host.name)):
            is_expendable = old.exists and not (old.is_irreplaceable or old.is_kept_in_cloud)
            if old.role == Role.RETIRED and is_expendable and not self._is_held_back:
                seen = await self.lifecycle.observe_again(old)
                if seen and seen.phase is Phase.FAILED and not await self.traversal.remove(old):
                    return False
        return True

    def _ids_to_replace(self, name: str) -> list[Any]:
        rows = [it for it in self._rows(name) if it.is_in_cloud]
        own = [it.secret_id or it.physical_id for it in rows if not it.was_never_finished]
        earlier = [each for it in rows for each in it.provenance.get("replaces", [])]
        return list(dict.fromkeys(earlier + own))

    def _new_row(self, name: str) -> ResourceRecord:
        """Return a suitable unstarted row, from `_lay_out` or an earlier attempt, or add one."""
        kind, _ = self.frame.type_of(name)
        for row in self._rows(name):
            if row.is_unstarted:
                if row.type is kind and row.role != Role.RETIRED:
                    return row
                self._journal.forget(row)
        return self._journal.add_resource(self.stack, name, self.frame.definitions[name].type, kind)

    def _describe(
        self, row: ResourceRecord, desired: Desired, uses: list[str], decision: Decision
    ) -> None:
        """Store the desired definition on the row.

        A property whose change is skipped keeps its old value, so that later plans still see the
        difference.
        """
        skipped = {
            name: row.properties[name] for name in decision.skipped if name in row.properties
        }
        skipped |= outgrown(desired, row, decision.skipped)
        properties = desired.properties | skipped if skipped else desired.properties
        described = {
            "type_name": desired.definition.type,
            "uses": uses,
            "external": desired.external_id is not None,
            **{key: getattr(desired, key) for key in FACADE_KEYS},
        }
        secret_id = row.secret_id
        is_changed = any(getattr(row, key) != value for key, value in described.items())
        if is_changed := is_changed or row.properties != properties:
            if row.uses != uses and not row.is_unstarted:
                row.former_uses = list(dict.fromkeys(row.former_uses + row.uses))
            if not row.is_unstarted and not row.is_nested:
                identities.record(row, properties, desired.identify)
            if row.is_in_cloud:
                note_new_properties(desired, row, decision.changed)
        self._journal.set_properties(row, properties)
        for key, value in described.items():
            setattr(row, key, value)
        self._describe_id(row, desired)
        if "delete" in self.frame.listed(row.name, "restricted_actions"):
            self._journal.set_protection(row, Protection.BY_ENVIRONMENT, True)
        if (zone := self.frame.blueprint.zones.get(row.name, "")) != row.as_member.zone:
            row.member_state, is_changed = structs.replace(row.as_member, zone=zone), True
        if is_changed or row.secret_id != secret_id:  # a value may be newly hidden
            row.attributes = taint(row.attributes, [row.properties, row.secret_id])
            self._journal.save(row)

    def _describe_id(self, row: ResourceRecord, desired: Desired) -> None:
        if row.external:
            row.set_physical_id(desired.marked_external_id)
            self._journal.set_mark(row, False)
            self._op.workspace.external_ids.add(self._graph.regional_id(row))
        elif row.is_unstarted:
            row.set_physical_id("")
        else:
            row.set_physical_id(row.physical_id)
            self._op.workspace.external_ids.discard(self._graph.regional_id(row))
