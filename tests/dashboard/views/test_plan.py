"""What the plan's page tells, and that the update then does just that."""

import re
from html import unescape

import pytest
from django.utils.html import strip_tags

from dashboard.models import Draft
from orchestrator.language.values import MASK
from orchestrator.models import Stack
from tests.support.forms import address, approve, submit
from tests.support.heat import Heat
from tests.support.world import example, hot, source_of

pytestmark = pytest.mark.slow


@pytest.fixture
def plan_for(member):
    def plan_for(stack, template, **inputs):
        path = member.post(f"/stacks/{stack.id}/retry/").url
        draft = Draft.objects.latest("saved_at")
        draft.source = source_of(template, **inputs)
        draft.save()
        return member.get(path)

    return plan_for


def words(page):
    return re.sub(r"\s+", " ", unescape(strip_tags(page.text)))


def entries(page):
    return {(it.path, str(it.change.verb)): it for it in page.context["report"].entries}


def values(entry):
    return {it.difference.name: (it.old, it.new) for it in entry.rows}


def needs(page):
    return {it.what.removesuffix("s"): it.possible for it in page.context["quota_check"].needs}


SHOP = hot("""
    parameters:
      seed: {type: string, default: ""}
      size: {type: number, default: 1}
      image: {type: string, default: cirros}
      script: {type: string, default: "a\\nb\\nc"}
    resources:
      label: {type: OS::Heat::Value, properties: {value: {get_param: size}}}
      disk:
        type: OS::Cinder::Volume
        properties: {size: {get_param: size}, image: {get_param: seed}}
      vm:
        type: OS::Nova::Server
        properties:
          image: {get_param: image}
          flavor: m1.tiny
          user_data: {get_param: script}
          metadata: {tier: web, size: {get_param: size}}
      mount:
        type: OS::Cinder::VolumeAttachment
        depends_on: label
        properties: {volume_id: {get_resource: disk}, instance_uuid: fixed}
""").replace("fixed", "{get_resource: vm}")


def test_it_gives_old_and_new_values_and_the_one_that_forces_a_replacement(plan_for, world):
    stack = world.create(SHOP)

    page = plan_for(stack, SHOP, seed="cirros", size=2)

    found = entries(page)
    disk, mount = found["disk", "replace"], found["mount", "replace"]
    assert values(disk) == {"image": ('""', "cirros"), "size": ("1", "2")}
    assert [it.difference.forces_replacement for it in disk.rows] == [True, False]
    assert values(found["vm", "change"]) == {"metadata.size": ("1", "2")}
    assert f"volume_id {stack['disk'].physical_id} known after apply" in words(page)
    assert (mount.cause, disk.effects) == (disk, [mount])
    assert "Data will be lost This destroys 1 volume." in words(page)
    assert "Needs 1 more volume, 9 left" in words(page)
    assert "Needs 2 more GiB of volumes, 999 left" in words(page)


def test_long_text_is_a_diff_and_a_rebuild_counts_as_a_loss(plan_for, world):
    stack = world.create(SHOP)

    [row] = entries(plan_for(stack, SHOP, script="a\nB\nc"))["vm", "replace"].rows

    assert [(it.kind, it.text) for it in row.diff.lines] == [
        ("same", "a"),
        ("removed", "b"),
        ("added", "B"),
        ("same", "c"),
    ]
    assert "This erases 1 server." in words(plan_for(stack, SHOP, image="debian"))


def test_what_is_retained_is_no_loss(plan_for, world):
    kept = """
        resources:
          it: {type: OS::Cinder::Volume, deletion_policy: Retain, properties: {size: 1}}
    """
    stack = world.create(hot(kept))

    page = plan_for(stack, hot("resources: {}"))

    assert "Stays in the cloud" in words(page)
    assert page.context["report"].losses == []
    stack.update(hot(kept.replace("Retain", "Delete")))


def test_a_create_lists_the_properties_that_are_given(start):
    found = entries(submit(start(text=SHOP)))

    assert values(found["disk", "add"]) == {"size": (None, "1"), "image": (None, '""')}
    assert [it.difference.is_unknown for it in found["mount", "add"].rows] == [True, True]


HOLDER = """
    parameters: {word: {type: string, hidden: %s}}
    resources: {it: {type: OS::Heat::Value, properties: {value: %s}}}
"""
WORD = "{get_param: word}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (("true", WORD), ("true", WORD)),
        (("false", WORD), ("true", WORD)),
        (("true", WORD), ("false", WORD)),
        (("false", f"[{WORD}]"), ("true", f"[x, {WORD}]")),
        (("false", f"{{a: {WORD}}}"), ("true", "{a: plain}")),
    ],
)
def test_a_value_is_masked_if_either_side_is_secret(plan_for, world, before, after):
    stack = world.create(hot(HOLDER % before), word="Zq7-old")

    page = plan_for(stack, hot(HOLDER % after), word="Zq7-new")

    assert list(values(entries(page)["it", "change"]).values()) == [(MASK, MASK)]
    assert "Zq7" not in page.text


def test_a_hidden_default_stays_out_of_a_template_that_is_a_value(plan_for, world):
    main = hot("resources: {it: {type: OS::Heat::Stack, properties: {template: {get_file: c}}}}")
    child = hot("parameters: {key: {type: string, hidden: true, default: Zq7-old}}")
    stack = world.create(main, files={"c": child})

    page = plan_for(stack, main, files={"c": child.replace("old", "new") + "\n# remark"})

    assert "# remark" in page.text
    assert "Zq7" not in page.text


def test_members_that_change_alike_are_one_entry_tied_to_their_cause(plan_for, world):
    stack = world.create("rolling.yaml")

    page = plan_for(stack, "rolling.yaml", release="2")

    found = entries(page)
    members = found["nodes > *", "replace"]
    assert (members.copies, members.varies, members.cause) == (4, False, found["boot", "replace"])
    assert [it.path for it in members.members] == [f"nodes > {n}" for n in range(4)]
    assert "This may destroy 4 servers." in words(page)


def test_a_cause_is_followed_into_children_and_out_but_new_members_have_none(plan_for, world):
    main = hot("""
        parameters: {length: {type: number, default: 8}, size: {type: number, default: 1}}
        resources:
          key: {type: OS::Heat::RandomString, properties: {length: {get_param: length}}}
          web:
            type: OS::Heat::ResourceGroup
            properties:
              count: {get_param: size}
              resource_def: {type: child.yaml, properties: {word: {get_resource: key}}}
          after:
            type: OS::Heat::TestResource
            properties: {value: {get_attr: [web, resource.0.echo]}}
    """)
    child = hot("""
        parameters: {word: {type: string}}
        resources: {it: {type: OS::Heat::TestResource, properties: {value: {get_param: word}}}}
        outputs: {echo: {value: {get_attr: [it, output]}}}
    """)
    stack = world.create(main, files={"child.yaml": child})

    found = entries(plan_for(stack, main, files={"child.yaml": child}, length=9, size=2))

    effects = {it.path for it in found["key", "replace"].effects}
    assert effects == {"web", "web > 0", "web > 0 > it", "after"}


def test_members_with_values_of_their_own_say_so(plan_for, world):
    stack = world.create("rolling.yaml")

    page = plan_for(stack, example("rolling.yaml").replace("node-%", "host-%"))

    assert values(entries(page)["nodes > *", "change"]) == {"name": ("node-0", "host-0")}
    assert "The values differ by member. These are of nodes > 0." in words(page)


def test_members_that_leave_are_folded_with_what_they_hold(plan_for, world):
    stack = world.create("web_tier.yaml", size=4)

    found = entries(plan_for(stack, "web_tier.yaml", size=1))

    assert found["web > * > server", "delete"].copies == 3
    assert found["web > *", "delete"].change.because == "the group shrinks"


SERVER = """{type: OS::Nova::Server, properties:
      {image: cirros, flavor: {get_param: flavor}, user_data: {get_param: text}}}"""
GROUP = """
parameters:
  size: {type: number, default: 4}
  text: {type: string, default: a}
  flavor: {type: string, default: m1.tiny}
resources:
  web: %s
"""
NUMBERED = """{type: OS::Heat::ResourceGroup, update_policy: {%s},
    properties: {count: {get_param: size}, resource_def: @}}"""
SCALING = """{type: OS::Heat::AutoScalingGroup, properties: {min_size: 1, max_size: 9,
    desired_capacity: {get_param: size}, rolling_updates: {%s}, resource: @}}"""


@pytest.mark.parametrize(
    ("group", "change", "servers"),
    [
        (NUMBERED % "", {"text": "b"}, 4),
        (NUMBERED % "", {"size": 6}, 2),
        (NUMBERED % "rolling_update: {max_batch_size: 2}", {"text": "b"}, 2),
        (NUMBERED % "rolling_update: {max_batch_size: 2, min_in_service: 3}", {"text": "b"}, 3),
        (SCALING % "", {"text": "b"}, 1),
        (SCALING % "", {"text": "b", "size": 6}, 3),
        (SCALING % "max_batch_size: 2, min_in_service: 4", {"text": "b"}, 4),
        (SCALING % "max_batch_size: 2", {"text": "b", "size": 3}, 2),
    ],
    ids=range(8),
)
def test_the_need_is_the_peak_that_the_update_then_reaches(plan_for, world, group, change, servers):
    template = hot(GROUP % group.replace("@", SERVER))
    stack = world.create(template)

    page = plan_for(stack, template, **change)
    approve(page)
    counts = []
    while stack.status == "UPDATE_IN_PROGRESS":
        world.wait(0.5)
        counts.append(len(world.cloud.servers))

    assert needs(page) == {"server": servers, "core": servers, "MiB of RAM": 512 * servers}
    assert (stack.status, max(counts)) == ("UPDATE_COMPLETE", 4 + servers)


def test_a_resize_needs_only_the_difference(plan_for, world):
    template = hot(GROUP % SERVER)

    page = plan_for(world.create(template), template, flavor="m1.medium")

    assert needs(page) == {"core": 1, "MiB of RAM": 4096 - 512}


def test_volumes_that_nova_makes_count_and_what_is_unknown_is_said_to_be_left_out(start):
    template = hot("""
        resources:
          size: {type: OS::Heat::RandomString}
          vm:
            type: OS::Nova::Server
            properties:
              flavor: {get_attr: [size, value]}
              block_device_mapping_v2: [{image: cirros, volume_size: 7}]
    """)

    page = submit(start(text=template))

    assert needs(page) == {"server": 1, "volume": 1, "GiB of volume": 7}
    assert "This leaves out what is known only after apply" in words(page)


def test_a_repair_shows_what_was_found_and_a_server_that_is_gone_is_no_loss(member, world):
    stack = world.create(hot(GROUP % (NUMBERED % "").replace("@", SERVER)), size=2)
    gone, stopped = (it.physical_id for it in stack.members("web"))
    world.api.compute.delete(f"/servers/{gone}")
    world.api.compute.post(f"/servers/{stopped}/action", {"os-stop": None})
    world.wait(5)
    stack.scan()

    page = member.post(f"/stacks/{stack.id}/repair/", follow=True)

    found = entries(page)
    assert values(found["web > 0", "replace"]) == {"existence, as found": ("missing", "present")}
    assert list(values(found["web > 1", "change"]).values()) == [("SHUTOFF", "ACTIVE")]
    assert page.context["report"].losses == []
    assert "Needs 1 more server, 9 left" in words(page)


def test_a_short_quota_warns_and_does_not_block(plan_for, world):
    stack = world.create("quota.yaml", size=7)

    page = plan_for(stack, "quota.yaml", size=11)

    assert "Needs 4 more servers, 3 left Too few" in words(page)
    approve(page)
    assert stack.status == "UPDATE_IN_PROGRESS"


def test_a_cloud_that_does_not_answer_is_said_to_be_silent(start, world):
    world.cloud.fail("GET .*/limits", 503, times=100)

    page = submit(start(text=example("quota.yaml")), size="2")

    assert "Needs 2 more servers Needs" in words(page)
    assert "The cloud did not say what is left: The cloud answered 503." in words(page)
    assert approve(page).status_code == 302
    world.cloud.heal()


def test_a_plan_still_applies_after_scaling_if_it_destroys_no_more(plan_for, world):
    stack = world.create(template := hot(GROUP % (SCALING % "").replace("@", SERVER)))
    page = plan_for(stack, template, size=6)
    stack.resize("web", 2)
    world.settle()

    assert approve(page).status_code == 302
    world.settle()

    assert world.cloud.statuses == ["ACTIVE"] * 6


def test_a_busy_stack_can_be_updated_though_its_plan_moves(plan_for, world):
    stack = world.start("rolling.yaml")
    page = plan_for(stack, "rolling.yaml")
    world.settle()

    assert "The stack is busy" in words(page)
    assert approve(page).status_code == 302


def test_a_draft_that_was_edited_in_another_tab_is_planned_again(start):
    form = start(text=example("quota.yaml"))
    page = submit(form, size="1")
    assert address(submit(form, size="9")) == address(page)

    again = approve(page)

    assert "were edited after that plan was made" in words(again)
    assert needs(again)["server"] == 9
    assert not Stack.objects.exists()


def test_the_apis_dry_run_has_the_same_facts(world):
    stack = world.create(SHOP)
    body = {"template": SHOP, "parameters": {"seed": "cirros"}}

    answer = Heat(world).ask("PUT", f"/stacks/shop/{stack.id}/preview", body)

    disk, mount = answer["resource_changes"]["replaced"]
    [image] = disk["differences"]
    assert (image["old"], image["new"], image["forces_replacement"]) == ("", "cirros", True)
    assert mount["follows_from"] == "disk"
    assert [(it["possible"], it["left"]) for it in answer["quota"]["needs"]] == [(1, 9), (1, 999)]


def test_retry_after_a_failed_scale_out_repeats_the_scale_out(member, world):
    stack = world.create("web_tier.yaml")
    world.cloud.set(max_instances=len(world.cloud.servers))
    stack.signal("scale_out")
    world.settle()

    page = member.post(f"/stacks/{stack.id}/retry/", follow=True)

    (size,) = page.context["report"].plan.sizes
    assert size.before == size.after == len(world.cloud.servers) + 1
