from importlib import import_module

from django.apps import AppConfig

from dashboard.processes.log_redaction import keep_secrets_out_of_logs


class DashboardConfig(AppConfig):
    name = "dashboard"

    def ready(self) -> None:
        import_module("dashboard.site.celery")  # binds the tasks to our Celery app
        import_module("dashboard.sessions")  # connects its receiver
        keep_secrets_out_of_logs()
