import pytest
from django.contrib.auth.models import User
from django.test import Client

from orchestrator.language.values import masked
from orchestrator.sandbox.aodh import service
from orchestrator.sandbox.dispatch import answer

from ..support.stories import template

pytestmark = pytest.mark.needs("alarming")

WATCHED = """
    web:
      type: OS::Heat::AutoScalingGroup
      properties: {min_size: 1, max_size: 5, resource: {type: OS::Heat::None}}
    grow:
      type: OS::Heat::ScalingPolicy
      properties:
        auto_scaling_group_id: {get_resource: web}
        adjustment_type: change_in_capacity
        scaling_adjustment: 1
    busy:
      type: OS::Aodh::PrometheusAlarm
      properties: {query: load, threshold: 4, alarm_actions: [{get_attr: [grow, alarm_url]}]}
"""
OLD = """
    cpu:
      type: OS::Ceilometer::Alarm
      properties: {meter_name: cpu_util, threshold: 50, matching_metadata: {metering.stack: a}}
"""
SIGNAL_URL = {"get_attr": ["grow", "signal_url"]}
TRUSTED = {"list_join": ["", ["trust+", SIGNAL_URL]]}


def signed_in(world, role):
    user, client = User.objects.create_user(role), Client()
    world.project.memberships.create(user=user, role=role)
    client.force_login(user)
    return client


@pytest.fixture
def press(world):
    """A button of the sandbox's page. Returns the page that follows."""
    member = signed_in(world, "member")

    def press(button, alarm, client=member):
        url = f"/projects/{world.project.id}/sandbox/alarms/{alarm.physical_id}/{button}/"
        page = client.post(url, follow=True)
        world.settle()
        return page

    return press


def alarm(world, row):
    return world.api.alarming.get(f"/alarms/{row.physical_id}")


@pytest.mark.needs("sandbox")
@pytest.mark.sample
def test_firing_an_alarm_scales_its_group_behind_the_load_balancer(world, press):
    stack = world.create("balanced.yaml")

    page = press("fire", stack["busy"])

    pool = world.api.find("pool", stack["pool"].physical_id)
    assert (len(stack.members("web")), len(pool["members"])) == (3, 3)
    assert "It signalled scale_out." in page.text
    assert stack.outputs["address"] in page.text
    assert "v1/signal" not in page.text
    press("fire", stack["idle"])
    assert len(stack.members("web")) == 2


@pytest.mark.needs("sandbox")
def test_a_trusted_signal_is_delivered_and_the_page_says_what_was_not(world, press):
    elsewhere, stale = "https://chat.example/hooks/s3cret", "http://testserver/v1/signal/x/y"
    actions = {"alarm_actions": [TRUSTED, SIGNAL_URL, elsewhere, stale], "alarm_queues": ["q"]}
    stack = world.create(template(world, WATCHED, busy=actions))

    page = press("fire", stack["busy"]).text

    assert len(stack.members("web")) == 2
    assert "Action 2 of 5 was not called: a signal_url needs a token" in page
    assert "Action 3 of 5 was not called: it leads to chat.example" in page
    assert (page.count("was not called"), "s3cret" in page) == (4, False)


@pytest.mark.needs("sandbox")
def test_an_alarm_that_does_not_repeat_must_clear_before_it_fires_again(world, press):
    stack = world.create(template(world, WATCHED, busy={"repeat_actions": False}))
    press("fire", stack["busy"])
    stack.update(template(world, WATCHED, busy={"repeat_actions": False, "threshold": 5}))

    assert "does not repeat its actions" in press("fire", stack["busy"]).text
    press("clear", stack["busy"])
    press("fire", stack["busy"])

    assert len(stack.members("web")) == 3


@pytest.mark.needs("sandbox")
def test_a_reader_can_neither_fire_an_alarm_nor_learn_its_webhook(world, press):
    stack = world.create(template(world, WATCHED))

    assert press("fire", stack["busy"], signed_in(world, "reader")).status_code == 403
    request = (world.project.id, world.time, "GET", "/v2/alarms", "", None)
    assert "v1/signal" in str(answer(service, *request))
    assert "v1/signal" not in str(answer(service, *request, may_change=False))
    assert "v1/signal" not in str(masked(stack["busy"].attributes))


def test_an_alarm_is_disabled_while_its_stack_is_suspended(world):
    stack = world.create(template(world, WATCHED))

    for action, is_enabled in ((stack.suspend, False), (stack.resume, True)):
        action()
        world.settle()
        assert alarm(world, stack["busy"])["enabled"] is is_enabled


def test_an_alarm_is_still_evaluated_after_an_update_and_after_a_resume(world):
    stack = world.create(template(world, WATCHED))

    stack.update(template(world, WATCHED, busy={"threshold": 5}))
    assert alarm(world, stack["busy"])["evaluate_timestamp"]
    for action in (stack.suspend, stack.resume):
        action()
        world.settle()
    assert alarm(world, stack["busy"])["evaluate_timestamp"]


def test_a_trusted_signal_to_its_own_stack_needs_no_trust_and_follows_the_policy(world):
    outputs = {"webhook": {"get_attr": ["grow", "alarm_url"]}}
    stack = world.create(template(world, WATCHED, outputs, busy={"alarm_actions": [TRUSTED]}))
    first = stack.outputs["webhook"]
    assert (alarm(world, stack["busy"])["alarm_actions"], stack.plan().changes) == ([first], [])

    stack.mark("grow")
    stack.update()

    assert alarm(world, stack["busy"])["alarm_actions"] == [stack.outputs["webhook"]] != [first]
    assert first not in str(masked(stack["busy"].properties))


def test_an_action_that_only_an_administrator_may_use_is_refused_in_aodhs_words(world):
    stack = world.create(template(world, WATCHED, busy={"alarm_actions": ["log://"]}))

    assert stack["busy"].reason == "You are not authorized to create action: log://"


@pytest.mark.needs("sandbox")
def test_a_trust_that_keystone_refuses_aodh_fails_the_alarm_at_once(world, proxy):
    fault = "You are not authorized to perform the requested action. (HTTP 403)"
    proxy.answer("POST /alarming/alarms", (500, {"error_message": {"faultstring": fault}}))

    stack = world.create(template(world, WATCHED, busy={"alarm_queues": ["news"]}))

    assert stack["busy"].reason == fault


@pytest.mark.needs("sandbox")
def test_a_threshold_alarm_needs_an_old_aodh(world):
    stack = world.create(template(world, OLD))
    assert "Invalid input for field/attribute type. Value: 'threshold'" in stack.reason

    world.cloud.set(is_permissive=True)
    stack.update()

    condition = {"field": "metadata.user_metadata.stack", "op": "eq", "value": "a"}
    assert alarm(world, stack["cpu"])["threshold_rule"]["query"] == [condition]
