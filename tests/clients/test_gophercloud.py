"""gophercloud, on which Terraform is built, fails on any reply that does not fit its structs."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from tests.support.programs import need, run

SOURCE = Path(__file__).with_name("gophercloud")
GOPATH = Path("/usr/share/gocode")
AS_TEXT = {
    "text": "hello",
    "count": "2",
    "ratio": "0.5",
    "switch": "True",
    "names": "a,b",
    "settings": '{"depth": 1}',
    "rows": '[1, "two"]',
    "password": "******",
}


@pytest.fixture
def program(tmp_path):
    need(
        shutil.which("go") and (GOPATH / "src/github.com/gophercloud/gophercloud").exists(),
        "gophercloud: sudo apt-get install golang-go golang-github-gophercloud-gophercloud-dev",
    )
    offline = {"GOPATH": str(GOPATH), "GO111MODULE": "off", "CGO_ENABLED": "0"}
    run("go", "build", "-o", tmp_path / "gopher", SOURCE / "main.go", **offline)
    return tmp_path / "gopher"


def given(stack):
    return {key: it for key, it in stack["parameters"].items() if not key.startswith("OS::")}


def test_a_go_program_can_read_every_reply_in_a_stacks_life(program, clouds_yaml):
    auth = yaml.safe_load(clouds_yaml)["clouds"]["hearth"]["auth"]
    variables = {f"OS_{key.upper()}": value for key, value in auth.items()}

    seen = json.loads(run(program, SOURCE / "every_type.yaml", **variables))

    assert seen["build"]["engine"]["revision"]
    assert sorted(seen["schemas"]) == sorted(seen["types"])
    assert seen["schemas"]["OS::Nova::Server"]["properties"]["flavor"]["required"]
    assert seen["validated"]["Parameters"].keys() == AS_TEXT.keys()
    assert given(seen["previewed"]) == AS_TEXT
    assert len(seen["previewed"]["resources"]) == 2

    created = seen["created"]
    assert (created["stack_status"], given(created)) == ("CREATE_COMPLETE", AS_TEXT)
    assert (created["timeout_mins"], created["tags"]) == (7, ["go", "strict"])
    assert created["outputs"][0]["output_value"] == {"depth": 1}
    assert seen["found"] == created
    assert [it["id"] for it in seen["listed"]] == [created["id"]]
    assert seen["template"]["resources"].keys() == {"note", "keys"}

    parents = {it["resource_name"]: it["parent_resource"] for it in seen["resources"]}
    assert parents == {"note": "", "keys": "", "0": "keys", "1": "keys"}
    assert len(seen["found resources"]) == 2
    assert seen["resource"]["required_by"] == ["keys"]
    assert seen["metadata"] == {"purpose": "to be read"}
    assert seen["events"] == seen["found events"]
    assert seen["events"][0]["resource_name"] == "gopher"
    assert seen["event"]["resource_status"] == "CREATE_COMPLETE"

    assert seen["updated"]["stack_status"] == seen["patched"]["stack_status"] == "UPDATE_COMPLETE"
    assert given(seen["updated"]) == AS_TEXT | {"count": "3"}
    assert given(seen["patched"]) == AS_TEXT | {"count": "3", "switch": "False"}
    assert seen["deleted"]["stack_status"] == "DELETE_COMPLETE"
    assert seen["missing"] == "gophercloud.ErrDefault404"
