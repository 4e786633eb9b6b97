import os

import click


def load_django() -> None:
    import django  # noqa: PLC0415

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "dashboard.site.settings")
    try:
        django.setup()
    except OSError as error:
        raise click.ClickException(f"{error}. Set HEARTH_DATA_DIR to a folder of yours.") from None
