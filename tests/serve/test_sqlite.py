import resource
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.support.programs import need
from tests.support.remote import SERVERS, STRINGS, Remote
from tests.support.served import eventually

FULL = "the disk is full or failing. Work resumes when there is room."


def test_twenty_busy_stacks_and_writes_to_the_api_all_get_their_turn(served):
    api = Remote(served.url)
    configs = api.stacks.replace("stacks", "software_configs")

    def keep_busy(number):
        stack = api.start(f"stack{number}", STRINGS, size=30)
        api.ask("POST", configs, {"name": f"config{number}"})
        api.ask("POST", "/sandbox/network/v2.0/networks", {"network": {}})
        api.resize(stack, 40)
        return stack

    with ThreadPoolExecutor(20) as pool:
        stacks = list(pool.map(keep_busy, range(20)))

    assert set(api.settled().values()) == {"UPDATE_COMPLETE"}
    assert [api.output(stack, "size") for stack in stacks] == [40] * 20
    assert "locked" not in served.output


def test_a_full_disk_is_named_everywhere_and_work_resumes_when_there_is_room(served, user):
    need(hasattr(resource, "prlimit"), "Linux, to limit a running process's files")
    api = Remote(served.url)

    def limit_files(most):
        """The kernel refuses any write past that point in a file."""
        for process in (psutil.Process(served.process.pid), *served.children):
            resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (most, resource.RLIM_INFINITY))

    api.start("shop", SERVERS, size=3)
    eventually(api.servers)
    limit_files(4096)  # enough for the log, and for no page of a database

    heat = api.send("POST", api.stacks, {"stack_name": "late", "template": STRINGS})
    page = user.session.post(
        f"{served.url}{user.project}examples/capacity/",
        {"csrfmiddlewaretoken": user.session.cookies["csrftoken"]},
        headers={"Accept": "text/html"},
    )
    eventually(lambda: served.output.count(FULL) == 2)  # once for each process
    limit_files(resource.RLIM_INFINITY)

    assert [it.status_code for it in (heat, page)] == [503] * 2
    assert FULL in heat.json()["error"]["message"]
    assert FULL in page.text
    assert api.settled() == {"shop": "CREATE_COMPLETE"}
    assert list(api.servers().values()) == ["ACTIVE"] * 3
    assert served.output.count("ERROR") == 2
