"""What ties the apps into one site: settings, URLs, ASGI and Celery."""
