from django.apps import AppConfig


class SandboxConfig(AppConfig):
    name = "orchestrator.sandbox"
