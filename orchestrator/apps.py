from django.apps import AppConfig
from django.db.backends.signals import connection_created

from orchestrator.ops.outages import tell_outages_apart


class OrchestratorConfig(AppConfig):
    name = "orchestrator"
    verbose_name = "Orchestration"

    def ready(self) -> None:
        connection_created.connect(tell_outages_apart)
