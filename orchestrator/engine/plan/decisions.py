"""What to do about one resource. The plan and the update both ask here, so they agree."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from orchestrator.datatypes.change_sets import Verb
from orchestrator.datatypes.status import MAKING, RepairScope, Role
from orchestrator.engine.eval.frame import Desired
from orchestrator.engine.state.graph import Graph
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.values import is_known, reveal, same
from orchestrator.language.versions import FACADE_KEYS
from orchestrator.resources.base import Properties

from . import takeovers
from .comparison import differing_properties, erases_data, follows_a_repair, must_go_first, outgrown


@dataclass(frozen=True)
class Decision:
    verb: Verb
    row: ResourceRecord | None = None
    changed: frozenset[str] = frozenset()
    because: str = ""
    certain: bool = True
    """False if the decision depends on an unknown value."""
    is_broken: bool = False
    refusal: str = ""
    """Why the decision must not be carried out, regardless of `restricted_actions`."""
    forcing: Collection[str] = ()
    """The properties that force the replacement."""
    skipped: Mapping[str, str] = field(default_factory=dict)
    """The properties that differ but will not take effect, each with what the user is told."""

    @property
    def kept(self) -> ResourceRecord | None:
        return self.row if self.verb in (Verb.KEEP, Verb.CHANGE) else None

    @property
    def is_repair(self) -> bool:
        """Whether this is a repair: it follows from the object's state, not a new definition."""
        if (row := self.row) is None or self.verb is Verb.KEEP or self.changed:
            return False
        return bool(self.is_broken or row.drift or row.may_be_released or not row.is_settled)


def decide(desired: Desired, rows: Sequence[ResourceRecord], graph: Graph) -> Decision:
    """Decide whether to add, keep, change or replace a resource.

    `rows` are those with its name, the current one first. An older row may be reused.
    """
    # A replacement under way will be the current row by the time it matters.
    rows = sorted(rows, key=lambda row: not (row.role == Role.INCOMING and row.is_busy))
    if desired.external_id:  # an external object must be left alone, whatever its state
        rows = sorted(rows, key=lambda row: row.physical_id != desired.external_id)
    present = (it for it in rows if it.exists or it.survived_delete)
    usable = (it for it in present if desired.external_id or _is_usable(it, desired))
    options = [(row, _compare(desired, row, graph)) for row in usable]
    viable = [(row, it) for row, it in options if it.verb is not Verb.REPLACE or not it.certain]
    if len(viable) > 1 and not is_known(desired.properties):
        return Decision(Verb.REPLACE, viable[0][0], because="if an older one suits", certain=False)
    if viable:  # in a rollback, prefer the original to its replacement
        return min(
            viable, key=lambda it: (not desired.restores(it[0].revision), len(it[1].changed))
        )[1]
    if options:
        return options[0][1]
    if old := next((row for row in rows if not row.is_unstarted), None):
        because = "it failed" if old.has_failed else "it is being deleted"
        because = "it is unhealthy" if old.tainted else because
        because = drift_of(old) if old.is_lost else because
        return Decision(Verb.REPLACE, old, because=because, is_broken=True)
    if desired.backup:
        return Decision(Verb.ADD, because=f"it is restored from the backup {desired.backup}")
    is_external = desired.external_id is not None
    return Decision(Verb.ADD, because="it exists already, and is only read" if is_external else "")


def without_destruction(decision: Decision, desired: Desired, remark: str) -> Decision:
    """Return the decision without the changes that would replace or erase the object."""
    if decision.verb is Verb.REPLACE and not decision.forcing:
        return decision
    row = decision.row
    erasing = (it for it in decision.changed if row and erases_data(row, desired.properties, {it}))
    left = {*decision.forcing, *erasing}
    changed, skipped = decision.changed - left, {**decision.skipped, **dict.fromkeys(left, remark)}
    return Decision(Verb.CHANGE if changed else Verb.KEEP, row, changed, skipped=skipped)


def goes_first(old: ResourceRecord, desired: Desired, is_broken_member: bool) -> bool:
    """Whether the old object is deleted before its replacement is created."""
    # A broken object still holds its quota, so it goes first if nothing can be using it.
    is_broken = (
        old.has_failed or old.is_lost or old.id in desired.dead_servers
    ) and not old.is_nested
    if is_broken and (old.was_never_finished or is_broken_member):
        return True
    return bool(old.physical_id) and must_go_first(old, desired)


def _is_usable(row: ResourceRecord, desired: Desired) -> bool:
    """Whether the row may be kept. A lost object is kept until a repair is requested."""
    if row.id in desired.dead_servers:
        return False
    is_left = row.role == Role.CURRENT and not desired.repair_scope
    # A rollback restores a marked object that holds data, undoing its replacement. It stays marked.
    is_spared = desired.restores(row.revision) and (row.is_irreplaceable or row.is_nested)
    return (is_spared or not row.tainted) and (is_left or not row.is_lost)


def _compare(desired: Desired, row: ResourceRecord, graph: Graph) -> Decision:
    kind, new = desired.type, desired.properties
    if row.implementation != kind.name:
        return Decision(Verb.REPLACE, row, because=f"it is now {desired.definition.type}")
    if desired.external_id is not None or row.external:
        return _compare_external(desired, row, graph)
    if desired.backup and row.provenance.get("made_in", 0) != desired.restored_in:
        return Decision(
            Verb.REPLACE, row, because=f"it is restored from the backup {desired.backup}"
        )
    is_restored = desired.restores(row.revision)
    if kind.is_always_replaced and not is_restored:
        return Decision(Verb.REPLACE, row, because="every update renews it")
    old = {name: spec.default for name, spec in kind.properties.items()} | row.properties
    unknown = {name for name, value in new.items() if not is_known(value)}
    differing = differing_properties(desired, row).union(row.unapplied)
    skipped = _skipped_changes(desired, row, differing | unknown, graph)
    differing, unknown = differing - skipped.keys(), unknown - skipped.keys()
    changed, before, plain = frozenset(differing | unknown), reveal(old), reveal(new)
    excused = _excused_in_rollback(row, before, plain, changed) if desired.rollback_to else set()
    if forcing := kind.requires_replace(before, plain, changed) - excused:
        known = {name: value for name, value in plain.items() if name not in unknown}
        certain = kind.requires_replace(before, known, differing) & forcing
        order = "; the old one is deleted first" if must_go_first(row, desired) else ""
        because = _why(certain, forcing) + order
        return Decision(Verb.REPLACE, row, changed, because, bool(certain), forcing=forcing)
    if row.is_gone and changed:  # a missing object cannot be updated, and has nothing to lose
        because = f"{_why(differing, unknown)}, and {drift_of(row)}"
        return Decision(Verb.REPLACE, row, changed, because, bool(differing), is_broken=True)
    for key in FACADE_KEYS:  # these change only the row, not the cloud
        if (value := getattr(desired, key)) or getattr(row, key):
            if not is_known(value):
                unknown.add(key)
            elif value != getattr(row, key) and not same(value, getattr(row, key)):
                differing.add(key)
    change = Decision(Verb.CHANGE, row, changed, skipped=skipped)
    if desired.repair_scope is RepairScope.ALL and row.drifted and not row.is_broken:
        also = f"; {_why(differing, unknown)}" if differing or unknown else ""
        return replace(change, because=drift_of(row) + also)
    if differing or unknown:
        return replace(change, because=_why(differing, unknown), certain=bool(differing))
    if row.suspended or row.may_be_released or (row.has_failed and not row.is_nested):
        return replace(change, because="it is out of service")
    return replace(change, verb=Verb.KEEP)


def _skipped_changes(
    desired: Desired, row: ResourceRecord, names: set[str], graph: Graph
) -> dict[str, str]:
    """Return the changes to skip because they would lose data, each with a message for the user."""
    skipped = {
        name: f"'{name}' stays {actual}, since it cannot be lowered."
        for name, actual in outgrown(desired, row, names).items()
    }
    kind = desired.type
    if names and not row.is_gone and (row.is_irreplaceable or names.intersection(kind.made_from)):
        before, after = reveal([row.properties, desired.properties])
        costly = kind.requires_replace(before, after, names)
        at_risk = (costly | kind.erases_data(after)) & names.intersection(kind.made_from)
        for name in sorted(at_risk | costly if row.is_irreplaceable else at_risk):
            if follows_a_repair(name, desired, row, graph):
                skipped[name] = f"It is kept, though what '{name}' named was lost and made anew."
    return skipped


def _excused_in_rollback(
    row: ResourceRecord, failed: Properties, good: Properties, changed: frozenset[str]
) -> set[str]:
    """Return the properties that must not force a replacement during a rollback.

    No plan shows a rollback's replacements, so the good template's replacement policies are
    ignored.
    """
    kind = row.type
    at_every_update = kind.requires_replace(good, good, ())
    if row.action in MAKING:
        return at_every_update
    changed_in_place = changed - kind.requires_replace(good, failed, changed)
    return at_every_update | changed_in_place


def _compare_external(desired: Desired, row: ResourceRecord, graph: Graph) -> Decision:
    if desired.external_id is None:
        if (applied := graph.takeovers.get(row.id)) is None:  # it has not been read
            applied = takeovers.compare(desired, {}).applied
        what = _why(set(applied), set()) if applied else "nothing in it changes"
        return Decision(Verb.CHANGE, row, frozenset(applied), f"the stack takes it over; {what}")
    if desired.external_id != row.physical_id:
        certain = is_known(desired.external_id)
        because = f"{'' if certain else 'if '}external_id differs"
        # A typo in the id would delete the very object that the user meant to keep.
        refusal = "" if row.external else f"external_id is not its own id, {row.shown_id}."
        return Decision(Verb.REPLACE, row, because=because, certain=certain, refusal=refusal)
    if not row.external or row.has_failed:
        return Decision(Verb.CHANGE, row, because="it is external")
    return Decision(Verb.KEEP, row)


def restriction(decision: Decision, restricted: Collection[str]) -> str:
    """Return why the change is forbidden, in Heat's words, or "". Retrying a create is allowed."""
    if decision.row is None or decision.row.was_never_finished:
        return ""
    action = "replace" if decision.verb is Verb.REPLACE else "update"
    return f"{action} is restricted for resource." if action in restricted else decision.refusal


def drift_of(row: ResourceRecord) -> str:
    assert row.drift is not None
    return f"it was found {row.drift.phrase}"


def _why(certain: set[str], possible: set[str]) -> str:
    names = sorted(certain or possible)
    claim = f"{', '.join(names)} {'differ' if len(names) > 1 else 'differs'}"
    return claim if certain else f"if {claim}"
