from collections import Counter

from tests.support.served import eventually
from tests.support.templates import template, volume
from tests.support.world import hot

SHOP = "-t shop/shop.yaml -e shop/env/base.yaml -e shop/env/paris.yaml"
SLOW = hot("""
    parameters:
      word: {type: string, default: before}
      seconds: {type: number, default: 0}
    resources:
      slow:
        type: OS::Heat::TestResource
        properties:
          value: {get_param: word}
          action_wait_secs: {update: {get_param: seconds}}
    outputs:
      word: {value: {get_attr: [slow, output]}}
""")


def test_a_stack_of_many_files_is_created_looked_into_and_deleted(openstack):
    progress = openstack(f"stack create --wait {SHOP} --parameter tills=2 shop")

    assert "[shop]: CREATE_COMPLETE" in progress
    assert openstack.output("shop", "sign") == "Bonjour from the café of Ada"
    assert openstack.output("shop", "currencies") == ["EUR", "EUR"]
    resources = openstack.read("stack resource list -n 5 shop")
    names = sorted(it["resource_name"] for it in resources)
    assert names == ["0", "1", "checkout", "door", "pin", "pin", "sign"]
    assert {it["resource_status"] for it in resources} == {"CREATE_COMPLETE"}
    assert len({it["stack_name"] for it in resources}) == 5
    events = openstack.read("stack event list --nested-depth 5 shop")
    story = [(it["resource_name"], it["resource_status"]) for it in events]
    assert (story[0], story[-1]) == (("shop", "CREATE_IN_PROGRESS"), ("shop", "CREATE_COMPLETE"))
    assert story.count(("pin", "CREATE_COMPLETE")) == 2

    openstack("stack delete --yes --wait shop")

    assert "Stack not found: shop" in openstack("stack show shop", fails=True)


def test_a_dry_run_changes_nothing_and_an_update_keeps_what_it_does_not_name(openstack):
    openstack(f"stack create --wait {SHOP} growing")
    change = "--existing --parameter tills=2 --parameter owner=Grace growing"

    plan = openstack.read(f"stack update --dry-run --show-nested {change}")

    names = {change: {it["resource_name"] for it in listed} for change, listed in plan.items()}
    assert names["added"] == {"1", "pin"}
    assert "sign" in names["unchanged"]
    assert names["deleted"] == names["replaced"] == set()
    assert openstack.settled("growing")["stack_status"] == "CREATE_COMPLETE"

    assert "[growing]: UPDATE_COMPLETE" in openstack(f"stack update --wait {change}")

    assert openstack.output("growing", "sign") == "Bonjour from the café of Grace"
    assert openstack.output("growing", "currencies") == ["EUR", "EUR"]


def test_a_group_outgrows_its_quota_and_the_stack_agrees_with_the_cloud(openstack):
    """The only story that boots servers, so the whole quota is its own."""
    openstack("stack create --wait -t examples/quota.yaml quota")
    first_seven = set(openstack.column("server list", "ID"))

    progress = openstack("stack update --wait --existing --parameter size=11 quota", fails=True)

    assert "[quota]: UPDATE_FAILED" in progress
    servers = {it["ID"]: it["Status"] for it in openstack.read("server list")}
    assert list(servers.values()) == ["ACTIVE"] * 10
    assert len(first_seven & servers.keys()) == 7
    resources = openstack.read("stack resource list -n 5 quota")
    members = [it for it in resources if it["resource_type"] == "OS::Nova::Server"]
    statuses = Counter(it["resource_status"] for it in members)
    assert statuses == {"CREATE_COMPLETE": 10, "CREATE_FAILED": 1}
    [failed] = [it for it in members if it["physical_resource_id"] not in servers]
    assert failed["resource_status"] == "CREATE_FAILED"
    failures = openstack("stack failures list quota")
    assert f"quota.servers.{failed['resource_name']}:" in failures
    assert failures.count("resource_type:") == 1
    assert "Quota exceeded for instances" in failures

    openstack("stack delete --yes --wait quota")

    assert openstack.read("server list") == []


def test_a_suspended_stack_takes_no_signal_until_it_is_resumed(openstack):
    def statuses():
        return Counter(openstack.column("stack resource list -n 5 resting", "resource_status"))

    openstack("stack create --wait -t examples/capacity.yaml resting")

    openstack("stack suspend --wait resting")
    assert statuses() == {"SUSPEND_COMPLETE": 6}
    refusal = openstack("stack resource signal resting grow", fails=True)
    assert "Signal resource during SUSPEND is not supported" in refusal

    openstack("stack resume --wait resting")
    assert statuses() == {"RESUME_COMPLETE": 6}


def test_an_update_that_would_never_end_is_cancelled_and_rolled_back(openstack):
    (openstack.folder / "slow.yaml").write_text(SLOW)
    openstack("stack create --wait -t slow.yaml stuck")
    openstack("stack update --existing --parameter word=after --parameter seconds=-1 stuck")

    openstack("stack cancel --wait stuck")

    stack = openstack.settled("stuck")
    assert (stack["stack_status"], stack["parameters"]["word"]) == ("ROLLBACK_COMPLETE", "before")
    assert openstack.output("stuck", "word") == "before"


def test_a_snapshot_is_taken_shown_restored_and_deleted(openstack):
    (openstack.folder / "disk.yaml").write_text(template(disk=volume()))
    openstack("stack create --wait -t disk.yaml saved")

    made = openstack.read("stack snapshot create saved --name monday")

    assert openstack.settled("saved")["stack_status"] == "SNAPSHOT_COMPLETE"
    (listed,) = openstack.read("stack snapshot list saved")
    assert (listed["name"], listed["status"]) == (made["name"], "COMPLETE")
    shown = openstack.read(f"stack snapshot show saved {listed['id']}")
    disk = shown["snapshot"]["data"]["resources"]["disk"]
    assert openstack.column("volume backup list", "ID") == [disk["resource_data"]["backup_id"]]

    openstack(f"stack snapshot restore saved {listed['id']}")
    assert openstack.settled("saved")["stack_status"] == "RESTORE_COMPLETE"
    restored = openstack.read("stack resource show saved disk")
    assert restored["physical_resource_id"] != disk["resource_id"]

    openstack(f"stack snapshot delete --yes saved {listed['id']}")
    eventually(lambda: openstack.read("stack snapshot list saved") == [])
