"""Works out a group's stable definition for data from the first release, which stored none."""

from contextlib import suppress
from dataclasses import replace

from orchestrator.engine.groups.members import note_stable_definition
from orchestrator.engine.plan.blueprints import with_names
from orchestrator.engine.state.records import ResourceRecord
from orchestrator.language.problems import TemplateError
from orchestrator.resources.nesting import Blueprint

from .converge import Convergence
from .objects.lifecycle import Lifecycle
from .traversal import Traversal


def recover_stable_definition(
    group: ResourceRecord, lifecycle: Lifecycle, traversal: Traversal
) -> None:
    """If an unfinished update has overwritten the group's definition, take the good revision's.

    A group that the good revision lacks keeps the only definition that it has had.
    """
    op, graph = lifecycle.op, lifecycle.op.graph
    good = graph.root.good_revision
    if "stable" in group.provenance or not 0 < good < group.revision:
        return
    convergence = Convergence(lifecycle, traversal, good, keep_sizes=True)
    blueprint = Blueprint.main(convergence.bundle)
    with suppress(TemplateError, LookupError):
        for row in reversed(graph.lineage(group)):
            if blueprint.group:
                blueprint = with_names(blueprint, [row.name], {row.name: row.as_member.zone}, ())
            frame = op.workspace.frame(graph.stacks[row.stack_id], convergence.bundle, blueprint)
            desired = frame.desired(row.name)
            if desired.type is not row.type:
                return
            earlier = replace(row, properties=desired.properties, revision=good, provenance={})
            where = desired.definition.at("properties")
            blueprint = convergence.blueprint(earlier, where, desired.template)
        members = replace(graph.stacks[group.physical_id], file=blueprint.where.file)
        note_stable_definition(earlier, members)
        group.provenance["stable"] = earlier.provenance["stable"]
        op.journal.save(group)
