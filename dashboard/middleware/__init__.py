"""What every HTTP request passes through. `MIDDLEWARE` in the settings gives the order."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]
