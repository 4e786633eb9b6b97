"""What an update applies to an object that was external, and that the stack is now to manage.

The row has no properties to compare with, so the plan reads the object. A difference that only a
replacement could remove is left as it is, as in an adoption.
"""

from dataclasses import dataclass, field
from typing import Any

from orchestrator.engine.eval.frame import Desired
from orchestrator.language.values import MASK, is_known, is_secret, reveal, same
from orchestrator.resources.base import CloudType, Properties
from orchestrator.resources.meaning import means_the_same


@dataclass
class Takeover:
    """Each property has the object's real value, or None if the cloud does not show that."""

    applied: dict[str, Any] = field(default_factory=dict)
    left: dict[str, Any] = field(default_factory=dict)


def compare(desired: Desired, actual: Properties) -> Takeover:
    """Compare a definition with the properties that its object was seen to have."""
    kind, wanted, found = desired.type, reveal(desired.properties), Takeover()
    for name in wanted.keys() & kind.properties.keys():
        spec, value = kind.properties[name], wanted[name]
        is_usual = is_known(value) and same(value, spec.default)
        if is_usual and isinstance(kind, CloudType):  # the template may not even mention it
            continue
        is_read = name in actual
        if (
            is_read
            and is_known(value)
            and means_the_same(spec, actual[name], value, None, desired.identify)
        ):
            continue
        real = MASK if is_read and is_secret(desired.properties[name]) else actual.get(name)
        is_fixed = name in kind.requires_replace(wanted, wanted, {name})
        # Without a reading, nothing shows that an erasing property has to be applied.
        is_left = is_fixed or (not is_read and name in kind.erases_data(wanted))
        (found.left if is_left else found.applied)[name] = real
    return found
