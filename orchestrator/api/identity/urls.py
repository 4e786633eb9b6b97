from django.urls import re_path

from . import views
from .views import endpoint

urlpatterns = [
    re_path(r"^identity/?$", endpoint(GET=views.versions)),
    re_path(r"^identity/v3/?$", endpoint(GET=views.version)),
    re_path(r"^identity/v3/auth/tokens/?$", endpoint(POST=views.issue, GET=views.validate)),
    re_path(r"^identity/v3/auth/catalog/?$", endpoint(GET=views.catalog)),
    re_path(r"^identity/v3/auth/projects/?$", endpoint(GET=views.projects)),
    re_path(r"^identity/v3/projects/?$", endpoint(GET=views.projects)),
    re_path(r"^identity/v3/projects/(?P<project_id>[^/]+)/?$", endpoint(GET=views.project)),
    re_path(r"^identity/v3/users/(?P<user_id>[^/]+)/projects/?$", endpoint(GET=views.projects)),
    re_path(r"^identity/.", endpoint()),
]
