"""One project's silent cloud or hung plug-in, beside another project, in a real process."""

import os
from concurrent.futures import ThreadPoolExecutor

from benchmarks.isolation import PLAN_THAT_ASKS_THE_CLOUD
from benchmarks.silent_cloud import PROJECT, silent_project
from orchestrator.runtime.scheduler import STACKS_AT_ONCE
from tests.support import faulty_plugin
from tests.support.remote import SERVERS, STRINGS, Remote
from tests.support.served import eventually
from tests.support.world import hot

NETWORK = hot("resources: {it: {type: OS::Neutron::Net}}")
MANY = 3 * STACKS_AT_ONCE


def reaches(api, stack, status):
    return eventually(lambda: api.show(stack)["stack_status"] == status)


def statuses(api, stacks):
    return {api.show(it)["stack_status"] for it in stacks}


def test_a_silent_cloud_holds_up_no_other_project_and_no_plan(unstarted):
    unstarted.environment["HEARTH_CALL_TIMEOUT"] = "300"  # no call ends during the test
    unstarted.start()
    with silent_project(unstarted.environment) as cloud, ThreadPoolExecutor(MANY) as pool:
        api, silent = Remote(unstarted.url), Remote(unstarted.url, PROJECT)
        stuck = list(pool.map(lambda n: silent.start(f"stuck{n}", NETWORK), range(MANY)))
        eventually(lambda: len(cloud.unanswered) >= MANY)
        plans = [
            pool.submit(silent.send, "POST", f"{silent.stacks}/preview", PLAN_THAT_ASKS_THE_CLOUD)
            for _ in range(MANY)
        ]

        assert reaches(api, api.start("shop", SERVERS), "CREATE_COMPLETE")
        assert reaches(silent, silent.start("cloudless", STRINGS), "CREATE_COMPLETE")
        assert {it.result().status_code for it in plans} == {200}
        assert any(path.startswith("/compute") for path in cloud.unanswered)
        assert statuses(silent, stuck) == {"CREATE_IN_PROGRESS"}
        assert api.send("GET", "/readyz").status_code == 200
    assert "Traceback" not in unstarted.output


def test_hung_plugins_stop_no_other_stack_no_delete_and_no_sigterm(unstarted, tmp_path):
    faulty_plugin.install(plugins := tmp_path / "plugins")
    paths = [str(plugins), *filter(None, [os.environ.get("PYTHONPATH")])]
    unstarted.environment["PYTHONPATH"] = os.pathsep.join(paths)
    unstarted.start()
    api = Remote(unstarted.url)
    hung = [
        api.start(f"hung{n}", faulty_plugin.template(("Plain", "InCloud")[n % 2], "create"))
        for n in range(MANY)
    ]

    assert reaches(api, api.start("shop", SERVERS), "CREATE_COMPLETE")
    assert statuses(api, hung) == {"CREATE_IN_PROGRESS"}

    for stack in hung[:2]:
        api.ask("DELETE", stack)
    eventually(lambda: statuses(api, hung[:2]) == {"DELETE_COMPLETE"})

    unstarted.stop()
    assert unstarted.process.returncode == 0
    assert "Traceback" not in unstarted.output
