import os
import sys

from django.core.management.base import BaseCommand


class Command(BaseCommand):
    help = "Runs pytest. Django's own runner would find no tests, and pass."

    def run_from_argv(self, argv: list[str]) -> None:
        os.environ.pop("DJANGO_SETTINGS_MODULE", None)  # the tests have their own
        os.execv(sys.executable, [sys.executable, "-m", "pytest", *argv[2:]])
