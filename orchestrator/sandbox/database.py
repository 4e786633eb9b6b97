"""The sandbox has a database of its own, so that no transaction of the engine can cover it."""

from typing import Any

from django.db.models import Model

ALIAS = "sandbox"


class Router:
    def db_for_read(self, model: type[Model], **hints: Any) -> str | None:
        return ALIAS if model._meta.app_label == ALIAS else None

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, **hints: Any) -> bool:
        return (db == ALIAS) == (app_label == ALIAS)
