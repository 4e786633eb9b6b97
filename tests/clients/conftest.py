"""The stories that one process runs share a server, so each has stack names of its own."""

import shutil
from pathlib import Path

import openstack as sdk
import pytest
from django.conf import settings

from tests.browser.conftest import browser, open_tab  # noqa: F401
from tests.support.command_line import CommandLine
from tests.support.identity import downloads
from tests.support.prometheus import prometheus  # noqa: F401
from tests.support.served import Served, User


@pytest.fixture(scope="session")
def served(first_started, tmp_path_factory):
    server = Served(tmp_path_factory.mktemp("served"))
    shutil.copytree(first_started, server.environment["HEARTH_DATA_DIR"])
    try:
        server.start()
        yield server
    finally:
        server.stop()
    assert "Traceback" not in server.output


@pytest.fixture(scope="session")
def clouds_yaml(served):
    user = User(served)
    return downloads(user.post(f"{user.project}api/", name="clients"))[0]


@pytest.fixture
def folder(tmp_path, clouds_yaml):
    """A user's working folder: the examples, a stack of many files, and a way to sign in."""
    shutil.copytree(settings.HEARTH_EXAMPLES, tmp_path / "examples")
    shutil.copytree(Path(__file__).with_name("shop"), tmp_path / "shop")
    (tmp_path / "clouds.yaml").write_text(clouds_yaml)
    return tmp_path


@pytest.fixture
def openstack(folder):
    return CommandLine(folder)


@pytest.fixture
def cloud(folder):
    files = [str(folder / "clouds.yaml")]
    config = sdk.config.OpenStackConfig(config_files=files, load_envvars=False)
    with sdk.connection.Connection(config=config.get_one("hearth")) as cloud:
        cloud.session.session.trust_env = False
        yield cloud
