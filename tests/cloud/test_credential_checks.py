"""The checks of a project's credentials, with a real Keystone."""

import secrets
from datetime import timedelta

import openstack
import pytest
from django.utils import timezone

from orchestrator.cloud.entries import entry_from
from orchestrator.commands import clouds, credential_checks
from orchestrator.models import CredentialCheck

pytestmark = [pytest.mark.needs("identity"), pytest.mark.django_db]

State = CredentialCheck.State


@pytest.fixture
def cloud(request):
    return openstack.connect(cloud=request.config.getoption("--cloud"))


@pytest.fixture
def connect(cloud):
    """Binds a project to a new application credential, and returns both."""
    made = []

    def connect(**traits):
        name = f"test-{secrets.token_hex(4)}"
        credential = cloud.identity.create_application_credential(
            cloud.current_user_id, name=name, **traits
        )
        made.append(credential)
        auth = {
            "auth_url": cloud.auth["auth_url"],
            "application_credential_id": credential.id,
            "application_credential_secret": credential.secret,
        }
        entry = entry_from({"auth_type": "v3applicationcredential", "auth": auth})
        return clouds.connect(name, entry, None)[0], credential

    yield connect
    for credential in made:
        cloud.identity.delete_application_credential(cloud.current_user_id, credential)


def test_a_credential_works_until_it_is_deleted_and_its_expiry_is_known(cloud, connect):
    expiry = timezone.now().replace(microsecond=0) + timedelta(days=2)
    project, credential = connect(expires_at=f"{expiry:%Y-%m-%dT%H:%M:%S}")

    checked = credential_checks.check(project, timeout=60)
    assert (checked.state, checked.expires_at) == (State.WORKING, expiry)

    cloud.identity.delete_application_credential(cloud.current_user_id, credential)
    checked = credential_checks.check(project, timeout=60)
    assert checked.state == State.REFUSED
    assert credential.secret not in checked.message


def test_a_readers_credential_is_found_to_change_nothing(connect):
    project, _ = connect(roles=[{"name": "reader"}])

    assert credential_checks.check(project, timeout=60).state == State.READ_ONLY
