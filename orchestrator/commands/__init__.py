"""The only way in for a change to a stack. Pages, the API and the admin all call these."""

from .approval import NeedsApproval, require_in_project, require_in_stack
from .change_sets import apply_change_set, approve, current_plan, needs_approval, propose, reject
from .consoles import console_url
from .containers import files_in_container
from .creation import STACK_NAME, NameTaken, check_name, create_stack, preview_create
from .drift import accept_difference, ignore_property, scan_stack, set_self_healing
from .members import NoSuchMember, protect_member, remove_member, replace_member, resize_group
from .preconditions import Busy, PlanChanged, Protected, Refused
from .project_limits import OverLimit
from .proposals import Proposal, changed_settings, guesses_a_secret, propose_files
from .protection import protect_resource, protect_stack
from .service import (
    abandon_stack,
    cancel_stack,
    check_stack,
    clear_hook,
    delete_stack,
    mark_resource,
    report_to_resource,
    resume_stack,
    rotate_webhook,
    signal_resource,
    suspend_stack,
    webhook_of,
)
from .snapshots import (
    TooManySnapshots,
    delete_snapshot,
    preview_restore,
    restore_snapshot,
    take_snapshot,
)
from .updates import preview_update, update_stack

__all__ = [
    "STACK_NAME",
    "Busy",
    "NameTaken",
    "NeedsApproval",
    "NoSuchMember",
    "OverLimit",
    "PlanChanged",
    "Proposal",
    "Protected",
    "Refused",
    "TooManySnapshots",
    "abandon_stack",
    "accept_difference",
    "apply_change_set",
    "approve",
    "cancel_stack",
    "changed_settings",
    "check_name",
    "check_stack",
    "clear_hook",
    "console_url",
    "create_stack",
    "current_plan",
    "delete_snapshot",
    "delete_stack",
    "files_in_container",
    "guesses_a_secret",
    "ignore_property",
    "mark_resource",
    "needs_approval",
    "preview_create",
    "preview_restore",
    "preview_update",
    "propose",
    "propose_files",
    "protect_member",
    "protect_resource",
    "protect_stack",
    "reject",
    "remove_member",
    "replace_member",
    "report_to_resource",
    "require_in_project",
    "require_in_stack",
    "resize_group",
    "restore_snapshot",
    "resume_stack",
    "rotate_webhook",
    "scan_stack",
    "set_self_healing",
    "signal_resource",
    "suspend_stack",
    "take_snapshot",
    "update_stack",
    "webhook_of",
]
