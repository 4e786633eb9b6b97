"""The Celery task. It only tells a worker to check a stack."""

from datetime import datetime
from typing import Any

from celery import shared_task
from django.utils import timezone


@shared_task(bind=True)
def run_stack(task: Any, root_id: str) -> None:
    task.app.scheduler.queue_new_command(root_id)


def enqueue_stack(root_id: str, at: datetime | None) -> None:
    if at and at > timezone.now():
        run_stack.apply_async((root_id,), eta=at)
    else:
        run_stack.delay(root_id)
