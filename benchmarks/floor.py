"""Prints the seconds that Django takes to write a database's resources and events again, in bulk.

They go in one transaction, and their objects are built beforehand. Use it on throwaway data.
"""

import os
import time

import django
from django.apps import apps
from django.db import transaction


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "dashboard.site.settings"
    django.setup()
    models = [apps.get_model("orchestrator", name) for name in ("Resource", "Event")]
    rows = {model: list(model.objects.all()) for model in models}
    for model in models:
        model.objects.all().delete()
    started = time.perf_counter()
    with transaction.atomic():
        for model in models:
            model.objects.bulk_create(rows[model])
    print(time.perf_counter() - started)


if __name__ == "__main__":
    main()
