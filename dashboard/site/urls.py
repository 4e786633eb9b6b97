from django.contrib import admin
from django.urls import include, path

from ..forms.accounts import AdminSignInForm

admin.site.login_form = AdminSignInForm

urlpatterns = [
    path("admin/", admin.site.urls),
    path("", include("orchestrator.api.urls")),
    path("", include("dashboard.urls")),
]
