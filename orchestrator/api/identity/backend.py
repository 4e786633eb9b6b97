"""Dashboard sign-in for Keystone mode. A session lasts as long as its Keystone token."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

from django.contrib.auth.backends import BaseBackend
from django.contrib.auth.models import User
from django.core.cache import cache
from django.http import HttpRequest

from orchestrator.cloud.keystone import Access
from orchestrator.commands import clouds, memberships
from orchestrator.concurrency.work_pool import waiting
from orchestrator.models import CloudUser, Project, ServedCloud
from orchestrator.ops.tracing import Via, tracing

from .keystone_mode import CACHE_SECONDS, KEYSTONE, asking_keystone, delegate, role_of, user_for

PROJECTS_AT_ONCE = 8


class CloudBackend(BaseBackend):
    def authenticate(self, request: HttpRequest | None, **given: Any) -> User | None:
        """Sign in with Keystone.

        It ignores `username` and `password`, so that a local user's password never reaches the
        cloud.
        """
        if "cloud_password" not in given or (served := ServedCloud.objects.first()) is None:
            return None
        with asking_keystone():
            proof = given["cloud_name"], given["cloud_domain"], given["cloud_password"]
            access = clouds.keystone(served.entry).sign_in_as(*proof)
            cloud_user = user_for(access.user)
            if not _has_valid_token(served, cloud_user):
                # ends the sessions that relied on the old token
                cloud_user.user.set_unusable_password()
                cloud_user.user.save(update_fields=["password"])
            cloud_user.sign_in = {"token": access.token}
            cloud_user.save()
            cache.delete(_key(cloud_user))
            return self.get_user(cloud_user.user.pk)
        return None

    def get_user(self, user_id: int) -> User | None:
        """Load a session's user, refreshing their roles if due.

        Runs for every page and live feed.
        """
        active = CloudUser.objects.filter(user=user_id, user__is_active=True)
        if (cloud_user := active.select_related("user").first()) is None:
            return None
        if not cache.get(_key(cloud_user)):
            if not _copy_roles(ServedCloud.objects.get(), cloud_user):
                return None
            cache.set(_key(cloud_user), True, CACHE_SECONDS)
        return cloud_user.user


def is_of_cloud(user: Any) -> bool:
    return hasattr(user, "in_cloud")


def delegate_signed_in(user: Any, project: Project) -> None:
    if project.is_served and is_of_cloud(user):
        served = ServedCloud.objects.get()
        if access := _scoped(served, user.in_cloud, project.id):
            delegate(served, access, user, project)


def _key(cloud_user: CloudUser) -> str:
    return f"roles:{cloud_user.id}"


def _has_valid_token(served: ServedCloud, cloud_user: CloudUser) -> bool:
    with asking_keystone():
        token = cloud_user.sign_in.get("token")
        return bool(token and clouds.keystone(served.entry).validate(token))
    return False


def _scoped(served: ServedCloud, cloud_user: CloudUser, project_id: str) -> Access | None:
    with asking_keystone():
        return clouds.keystone(served.entry).scope(cloud_user.sign_in["token"], project_id)
    return None


@tracing(via=Via.SIGN_IN, author=KEYSTONE)
def _copy_roles(served: ServedCloud, cloud_user: CloudUser) -> bool:
    """Copy the user's Keystone roles to memberships. Returns False if their token is invalid."""
    ids = None
    with asking_keystone():
        if token := cloud_user.sign_in.get("token"):
            ids = clouds.keystone(served.entry).project_ids(token)
    with waiting(), ThreadPoolExecutor(PROJECTS_AT_ONCE) as pool:  # only a scoped token shows roles
        accesses = list(pool.map(partial(_scoped, served, cloud_user), ids or ()))
    roles = {
        project.id: role
        for access in accesses
        if access and access.project and (role := role_of(access))
        if (project := clouds.served_project(served, access.project))
    }
    memberships.replace_roles(cloud_user.user, roles)
    return ids is not None
