import shutil
from pathlib import Path

from tests.support.programs import OTHER_CLIENTS, need, run


def test_a_playbook_creates_updates_finds_and_deletes_a_stack(folder, cloud):
    need(OTHER_CLIENTS.exists(), "Ansible: make test-clients")
    shutil.copy(Path(__file__).parent / "ansible/playbook.yaml", folder)
    settings = {"ANSIBLE_HOME": str(folder), "LC_ALL": "C.UTF-8"}

    output = run(OTHER_CLIENTS / "ansible-playbook", "playbook.yaml", folder=folder, **settings)

    assert "All assertions passed" in output
    assert cloud.get_stack("played") is None
