"""What a page asks before each action that destroys something."""

from dataclasses import dataclass

from django.template.defaultfilters import pluralize

from orchestrator.datatypes.groups import APPROVAL
from orchestrator.language.values import is_secret
from orchestrator.models import Resource, Stack
from orchestrator.resources.registry import implementation
from orchestrator.resources.scaling import ScalingPolicy


@dataclass(frozen=True)
class Question:
    title: str
    text: str
    """What will be destroyed."""
    verb: str
    """The label of the button that goes ahead."""


def before_delete(stack: Stack) -> Question:
    count = Resource.objects.filter(root=stack, deleted_at=None).count()
    text = f"This destroys its {count:,} resource{pluralize(count)}, and cannot be undone."
    return Question(f"Delete {stack.name}?", text, "Delete the stack")


def before_rollback(stack: Stack) -> Question:
    if not stack.good_revision:
        text = "This destroys everything that has been created so far."
        return Question(f"Roll back the create of {stack.name}?", text, "Roll back")
    text = f"The stack returns to revision {stack.good_revision}."
    if group := Resource.objects.filter(root=stack, paused_at=APPROVAL, deleted_at=None).first():
        text = f"The canary is destroyed, with all else that the update added. {text}"
        return Question(f"Reject the canary of {group.name}?", text, "Reject and roll back")
    text = f"This destroys what the update has added. {text}"
    return Question(f"Roll back the update of {stack.name}?", text, "Roll back")


def before_resize(group: Resource, size: int) -> Question | None:
    if not (group.sizing and group.sizing.min <= size < group.sizing.size):
        return None
    lost = group.sizing.size - size
    text = f"This destroys {lost:,} member{pluralize(lost)}: failed ones first, then the oldest."
    return Question(f"Shrink {group.name} to {size:,}?", text, "Shrink the group")


def before_signal(policy: Resource) -> Question | None:
    kind = implementation(policy.implementation)
    if not (isinstance(kind, ScalingPolicy) and policy.physical_id):
        return None
    if not (adjustment := kind.adjustment(policy.properties)).may_shrink:
        return None
    effect = "Resizes its group" if is_secret(policy.properties) else adjustment
    text = f"{effect}. Any members that it removes are destroyed."
    return Question(f"Signal {policy.name}?", text, "Send the signal")


def before_mark(resource: Resource) -> Question:
    text = (
        "The next update destroys it, with any data on it, and makes a new one. "
        "So does the next resize of a group that it is in."
    )
    return Question(f"Mark {resource.name} unhealthy?", text, "Mark it")


def before_replace(member: Resource) -> Question:
    text = "It is destroyed and a new member is made. So is any other member that has failed."
    return Question(f"Replace {member.name}?", text, "Replace it")


def before_remove(group: Resource, name: str) -> Question:
    members = Resource.objects.filter(stack_id=group.physical_id, name=name, deleted_at=None)
    is_protected = members.filter(member_state__is_protected=True).exists()
    text = f"It is drained and destroyed{', although it is protected' * is_protected}."
    if group.sizing and group.sizing.size > group.sizing.min:
        text += f" The group shrinks to {group.sizing.size - 1:,}, until a rule needs more."
    else:
        text += " The group is at its minimum, so it gets a new member."
    return Question(f"Remove {name}?", text, "Remove it")
