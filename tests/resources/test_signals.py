"""Wait conditions and software deployments, signalled through their real route."""

import json
import shlex

import pytest

from orchestrator import commands
from orchestrator.language.problems import TemplateError
from orchestrator.language.values import reveal
from orchestrator.models import Event
from tests.support.world import hot

WAITING = hot("""
    resources:
      handle: {type: OS::Heat::WaitConditionHandle}
      command: {type: OS::Heat::Value, properties: {value: {get_attr: [handle, curl_cli]}}}
      ready:
        type: OS::Heat::WaitCondition
        properties: {handle: {get_resource: handle}, count: 2, timeout: 300}
    outputs:
      data: {value: {get_attr: [ready, data]}}
""")


@pytest.fixture
def curl(client, world):
    def send(stack, body="", token=None):
        *words, url = shlex.split(reveal(stack["command"].properties["value"]))
        headers = dict(word.split(": ") for word in words if ": " in word)
        headers["X-Auth-Token"] = token or headers["X-Auth-Token"]
        answer = client.post(url, body, headers.pop("Content-Type"), headers=headers)
        world.wait(1)
        return answer.status_code

    return send


def started(world, template=WAITING, **inputs):
    stack = world.start(template, **inputs)
    world.wait(5)
    return stack


def test_a_wait_condition_completes_once_it_has_its_signals(world, curl):
    stack = started(world)

    curl(stack, '{"id": "a", "data": "old"}')
    curl(stack, '{"id": "a", "data": "héllo"}')
    assert stack["ready"].reason == "Waiting for signals to 'handle': 1 of 2 received"
    world.restart_worker()
    curl(stack, "anything that is not JSON")

    assert stack.status == "CREATE_COMPLETE"
    assert json.loads(stack.outputs["data"]) == {"a": "héllo", "2": None}
    curl(stack, '{"id": "late", "data": 3}')
    assert json.loads(stack.outputs["data"])["late"] == 3


def test_a_swift_signal_hears_whatever_is_put_without_a_token(world, client):
    def put(stack, body):
        *words, url = shlex.split(reveal(stack["command"].properties["value"]))
        assert words == ["curl", "-i", "-X", "PUT"]
        assert url == reveal(stack["ready"].properties["handle"])
        assert client.put(url, body, "application/x-www-form-urlencoded").status_code == 200
        world.wait(1)

    template = WAITING.replace("WaitCondition", "SwiftSignal")
    good, bad = (started(world, template, name=name) for name in ("good", "bad"))
    put(good, "")
    put(good, '{"id": "db", "data": {"port": 5432}, "host": "db-0"}')
    put(bad, '{"status": "BROKEN", "reason": "no disk"}')

    assert json.loads(good.outputs["data"]) == {"1": None, "db": {"port": 5432}}
    assert (good.status, bad.status) == ("CREATE_COMPLETE", "CREATE_FAILED")
    assert "no disk" in bad.reason


def test_a_wait_condition_that_times_out_fails_and_says_what_it_waited_for(world, curl):
    stack = started(world)
    curl(stack, '{"reason": "db is up"}')

    world.settle()

    assert (stack["ready"].status, stack.row.health) == (
        "CREATE_FAILED",
        {"complete": 2, "failed": 1},
    )
    assert stack.reason == (
        "ready: Timed out after 300 s waiting for signals to 'handle': 1 of 2 received - db is up"
    )


def test_a_failure_fails_it_at_once_but_does_not_doom_the_retry(world, curl):
    stack = started(world)

    curl(stack, '{"status": "FAILURE", "reason": "no disk"}')
    assert stack.reason == "ready: 'handle' got FAILURE: no disk"

    stack.start_update()
    world.wait(1)
    curl(stack), curl(stack)
    assert stack.status == "UPDATE_COMPLETE"


@pytest.mark.parametrize("body", ['{"status": "fine"}', '{"colour": 1}', "{oops", '{"data": NaN}'])
def test_a_bad_signal_is_refused_and_does_not_count(world, curl, body):
    stack = started(world)

    assert (curl(stack, body), curl(stack, token="wrong")) == (400, 404)
    assert "0 of 2" in stack["ready"].reason


def test_a_wait_for_a_server_that_failed_does_not_hold_the_stack_until_its_timeout(world):
    world.cloud.set(builds_fail=True)
    server = "  server: {type: OS::Nova::Server, properties: {image: cirros, flavor: m1.tiny}}\n"
    start = world.time

    stack = world.create(WAITING.replace("300", "3000").replace("outputs:", f"{server}outputs:"))

    assert (world.time - start).seconds < 300
    assert stack["ready"].reason.startswith("Stopped waiting, because server failed.")


def test_a_delete_does_not_wait_for_signals(world):
    stack, start = started(world), world.time

    stack.delete()
    world.settle()

    assert (stack.status, (world.time - start).seconds) == ("DELETE_COMPLETE", 0)


def test_a_handle_for_updates_makes_its_condition_wait_again(world, client):
    template = hot("""
        resources:
          handle: {type: OS::Heat::UpdateWaitConditionHandle}
          ready:
            type: AWS::CloudFormation::WaitCondition
            properties: {Handle: {get_resource: handle}, Timeout: 60}
    """)
    body = {"Status": "SUCCESS", "Reason": "", "Data": "", "UniqueId": "1"}
    stack = started(world, template)
    first = reveal(stack["ready"].properties["Handle"])
    client.put(first, body, "application/json")
    world.settle()
    assert stack.status == "CREATE_COMPLETE"

    stack.update()

    assert "0 of 1 received" in stack.reason


DEPLOYED = hot("""
    parameters:
      word: {type: string, default: hi, hidden: true}
      disk: {type: string, default: a}
      actions: {type: comma_delimited_list, default: "CREATE,UPDATE"}
    resources:
      config:
        type: OS::Heat::StructuredConfig
        properties:
          group: script
          inputs: [{name: word}, {name: disk, replace_on_change: true}, {name: port, default: 80}]
          outputs: [{name: result}, {name: trouble, error_output: true}]
          config: {say: {get_input: word}, at: [{get_input: port}]}
      deploy:
        type: OS::Heat::StructuredDeployment
        properties:
          config: {get_resource: config}
          server: some-server
          actions: {get_param: actions}
          input_values: {word: {get_param: word}, disk: {get_param: disk}}
    outputs:
      result: {value: {get_attr: [deploy, result]}}
      stdout: {value: {get_attr: [deploy, deploy_stdout]}}
""")


@pytest.fixture
def agent(client, world):
    """Reads what a deployment offers, as a server's agent would, and reports."""

    def report(deployment, **body):
        offer = reveal(deployment.attributes["offer"])
        inputs = {each["name"]: each["value"] for each in offer["inputs"]}
        assert client.post(inputs["deploy_signal_id"], body, "application/json").status_code == 200
        world.wait(1)
        return offer["config"], inputs["deploy_action"]

    return report


def test_a_deployment_offers_its_config_and_takes_the_agents_report(world, agent):
    stack = started(world, DEPLOYED, word="sesame")
    assert stack["deploy"].reason == "Waiting for the agent on server some-server"

    offered = agent(stack["deploy"], result="ok", deploy_stdout="said sesame", deploy_status_code=0)

    assert offered == ({"say": "sesame", "at": [80]}, "CREATE")
    assert stack.outputs == {"result": "ok", "stdout": "said sesame"}
    assert "sesame" not in repr(stack.row.outputs) + str(Event.objects.values("reason"))


def test_a_new_input_runs_a_deployment_again_unless_it_is_marked_to_replace(world, agent):
    stack = started(world, DEPLOYED)
    agent(first := stack["deploy"])

    assert [it.verb for it in stack.plan(disk="b").changes] == ["replace"]
    stack.start_update(word="again")
    world.wait(1)

    assert agent(stack["deploy"], result="second") == ({"say": "again", "at": [80]}, "UPDATE")
    assert (stack["deploy"], stack.outputs["result"]) == (first, "second")
    agent(stack["deploy"], result="too late")
    assert stack.outputs["result"] == "second"


@pytest.mark.parametrize(
    ("report", "cause"),
    [({"deploy_status_code": 2}, "non-zero status code: 2"), ({"trouble": "hot"}, "trouble: hot")],
)
def test_a_bad_report_fails_the_deployment(world, agent, report, cause):
    stack = started(world, DEPLOYED)

    agent(stack["deploy"], **report)

    assert (stack.status, stack.reason.endswith(cause)) == ("CREATE_FAILED", True)


def test_an_agent_is_heard_during_a_suspend_and_a_silent_one_fails_only_one_delete(world, agent):
    stack = world.create(DEPLOYED, actions="SUSPEND,DELETE")
    stack.suspend()
    world.wait(1)
    assert (agent(stack["deploy"])[1], stack.status) == ("SUSPEND", "SUSPEND_COMPLETE")

    for status in ("DELETE_FAILED", "DELETE_COMPLETE"):
        stack.delete()
        world.settle()
        assert stack.status == status


def test_a_group_deploys_to_its_servers_in_batches_and_gathers_their_output(world, agent):
    template = hot("""
        resources:
          all:
            type: OS::Heat::SoftwareDeployments
            update_policy: {batch_create: {max_batch_size: 1}}
            properties: {servers: {db: id-1, web: id-2}}
        outputs: {said: {value: {get_attr: [all, deploy_stdouts]}}}
    """)
    stack = started(world, template)
    assert [it.status for it in stack.members("all")] == ["CREATE_IN_PROGRESS", "INIT_COMPLETE"]

    for name in ("db", "web"):
        agent(stack[f"all/{name}"], deploy_stdout=name)

    assert stack.outputs == {"said": {"db": "db", "web": "web"}}
    assert "SoftwareDeploymentGroup" in stack.plan().problems[0].advice


COMPONENT = hot("""
    resources:
      box: {type: OS::Heat::DeployedServer}
      app:
        type: OS::Heat::SoftwareComponent
        properties:
          configs:
            - {tool: script, config: install}
            - {tool: script, config: stop, actions: [SUSPEND]}
      deploy:
        type: OS::Heat::SoftwareDeployment
        properties:
          config: {get_resource: app}
          server: {get_resource: box}
          signal_transport: NO_SIGNAL
    outputs:
      url: {value: {get_attr: [box, os_collect_config, request, metadata_url]}}
      tool: {value: {get_attr: [app, configs, 0, tool]}}
""")


def test_a_machine_that_exists_gets_a_component_on_the_components_own_actions(world, client):
    stack = started(world, COMPONENT)
    stack.suspend()
    world.settle()

    (offered,) = client.get(stack.outputs["url"]).json()["deployments"]
    inputs = {it["name"]: it["value"] for it in offered["inputs"]}
    assert (offered["group"], inputs["deploy_action"]) == ("component", "SUSPEND")
    assert [it["config"] for it in offered["config"]["configs"]] == ["install", "stop"]
    assert stack.outputs["tool"] == "script"
    with pytest.raises(TemplateError, match="More than one config is for the action UPDATE"):
        stack.plan(COMPONENT.replace("SUSPEND", "UPDATE"))


def test_a_report_that_echoes_its_configs_secret_is_masked(world, agent):
    secretive = DEPLOYED.replace("{get_input: word}", "{get_param: word}")
    stack = started(
        world, secretive.replace("word: {get_param: word}, disk", "disk"), word="sesame"
    )

    agent(stack["deploy"], trouble="sesame is wrong")

    assert stack.reason.endswith("trouble: ****** is wrong")


def test_a_signal_during_other_work_reaches_the_outputs_when_that_ends(world):
    parent = hot("""
        resources:
          child: {type: child.yaml}
          slow: {type: OS::Heat::Delay, properties: {min_wait: 100}}
        outputs: {data: {value: {get_attr: [child, data]}}}
    """)
    stack = started(world, parent, files={"child.yaml": WAITING})

    for number in range(3):
        commands.report_to_resource(
            world.runtime, stack["child/handle"], {"data": number}, by="test"
        )
        world.wait(5)
    world.settle()

    assert json.loads(stack.outputs["data"]) == {"1": 0, "2": 1, "3": 2}
