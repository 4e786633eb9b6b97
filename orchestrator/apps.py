from importlib import import_module

from django.apps import AppConfig
from django.db.backends.signals import connection_created

from orchestrator.ops.outages import classify_database_errors


class OrchestratorConfig(AppConfig):
    name = "orchestrator"
    verbose_name = "Orchestration"

    def ready(self) -> None:
        connection_created.connect(classify_database_errors)
        import_module("orchestrator.ops.audit_receivers")
