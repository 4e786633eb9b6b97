"""Horizon with only its project dashboard and heat-dashboard, signing in at Hearth."""

import os

import heat_dashboard.enabled
import openstack_dashboard.enabled
from openstack_dashboard.settings import *  # noqa: F403
from openstack_dashboard.settings import HORIZON_CONFIG, INSTALLED_APPS
from openstack_dashboard.utils.settings import update_dashboards

OPENSTACK_KEYSTONE_URL = os.environ["KEYSTONE_URL"]
ALLOWED_HOSTS, DEBUG = ["127.0.0.1"], False
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
COMPRESS_ENABLED, COMPRESS_PRECOMPILERS = False, ()  # no one fetches its styles

INSTALLED_APPS = list(INSTALLED_APPS)
update_dashboards(
    [openstack_dashboard.enabled, heat_dashboard.enabled], HORIZON_CONFIG, INSTALLED_APPS
)
INSTALLED_APPS = list(dict.fromkeys(INSTALLED_APPS))
