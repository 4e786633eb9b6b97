"""Notifies pages that a stack has changed. A notification carries no data, and may be lost."""

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer


def stack_group(root_id: str) -> str:
    return f"stack.{root_id}"


def project_group(project_id: str) -> str:
    return f"project.{project_id}"


async def notify_async(root_id: str, project_id: str) -> None:
    layer = get_channel_layer()
    assert layer is not None
    for group in (stack_group(root_id), project_group(project_id)):
        await layer.group_send(group, {"type": "changed"})


def notify(root_id: str, project_id: str) -> None:
    async_to_sync(notify_async)(root_id, project_id)
