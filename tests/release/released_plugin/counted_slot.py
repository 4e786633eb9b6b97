"""A plug-in that defines the optional members which the first release's manual lists.

Like `image_slot.py`, that release's example, it must keep working without a change.
"""

from image_slot import ImageSlot

from orchestrator.resources.base import Allowance, adding
from orchestrator.resources.differences import Audit, broken

SLOTS = Allowance("slot", "slots", lambda cloud: {"slots": 0}, "slots")


class CountedSlot(ImageSlot):
    name = "Example::Glance::CountedSlot"
    attributes = {**ImageSlot.attributes, "key": "What the pipeline signs in with."}
    audited_in = "Glance"

    def footprint(self, properties, find):
        return {SLOTS: 1}

    def prepare(self, target):
        return {"key": "prepared"}

    def adopt(self, target, data):
        return adding(super().adopt(target, data), **self.prepare(target))

    def audit(self, targets) -> Audit:
        return {it.id: [broken("never uploaded")] for it in targets}


TYPES = [ImageSlot, CountedSlot]
