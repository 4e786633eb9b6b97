import re
import subprocess
from pathlib import Path

import pytest

from orchestrator import commands
from orchestrator.datatypes.change_sets import Approval
from orchestrator.language.values import reveal
from orchestrator.models import ChangeSet, Stack
from tests.support.world import StackView, hot

pytestmark = pytest.mark.slow

MEMBER = hot("""
    parameters: {image: {type: string}}
    resources:
      server:
        type: OS::Nova::Server
        properties: {image: {get_param: image}, flavor: m1.tiny}
""")
SHOP = hot("""
    parameters:
      image: {type: string, default: cirros}
      size: {type: number, default: 2}
      password: {type: string, hidden: true, default: changeme}
    resources:
      login: {type: OS::Heat::Value, properties: {value: {get_param: password}}}
      web:
        type: OS::Heat::AutoScalingGroup
        properties:
          min_size: 1
          max_size: 50
          desired_capacity: {get_param: size}
          resource: {type: member.yaml, properties: {image: {get_param: image}}}
""")


@pytest.fixture
def shop(terminal, world):
    terminal.write(main=SHOP, member=MEMBER)
    assert "create of shop is complete" in terminal.deploy("--tags web")
    return StackView(
        world, Stack.objects.get(parent=None).id, SHOP, {"files": {"member.yaml": MEMBER}}
    )


def last_line(output):
    return output.splitlines()[-1]


def test_one_image_change_on_a_group_is_a_few_lines_that_point_at_the_files(terminal, shop):
    terminal.deploy("-P size=8")
    line = "plan shop main.yaml -P size=8 -P image=debian --detailed-exitcode"
    shown = terminal.run(line, 4)

    assert len(shown.splitlines()) <= 15
    assert shown.splitlines()[1] == "Data will be lost: this will erase 8 servers."
    assert "web > * > server × 8 (OS::Nova::Server, member.yaml:5)" in shown
    assert "image: cirros → debian" in shown
    assert "\x1b[31m" in terminal.run(line, 4, color=True)
    assert "\x1b" not in shown + terminal.run(
        line, 4, terminal.full | {"NO_COLOR": "1"}, color=True
    )

    applied = terminal.run(last_line(shown).partition("Run: hearth ")[2])
    assert re.search(r"UPDATE_COMPLETE web > \S+ > server", applied)
    assert "No changes." in terminal.run(line, 0)


def test_what_no_resource_shows_is_a_change_too_but_a_comment_is_not(terminal, shop):
    line = "plan shop main.yaml --detailed-exitcode"
    for option, said in {"--tags ''": "tags", "--timeout 5": "60 to 5", "--rollback": "on"}.items():
        assert said in terminal.run(f"{line} {option}", 3)
    terminal.write(main=SHOP + "outputs: {answer: {value: 42}}")
    assert "such as an output" in terminal.run(line, 3)
    terminal.write(main=f"# A comment\n{SHOP}")

    assert "no resource to change" in terminal.deploy()
    assert shop.row.latest_revision().number == 1


def test_a_restriction_that_would_guard_nothing_gets_a_warning(terminal, shop):
    def restricting(entry):
        return f"resource_registry:\n  resources:\n    {entry}"

    rule = "{restricted_actions: delete}"
    terminal.write(
        login=restricting(f"login: {rule}"),
        typo=restricting(f"logn: {rule}"),
        servers=restricting(f"web: {{'*': {{server: {rule}}}}}"),
    )

    def plan(*names):
        return terminal.run("plan shop main.yaml" + "".join(f" -e {it}.yaml" for it in names))

    assert re.search(r"typo.yaml:3: No resource matches 'logn'.* mean 'login'", plan("typo"))
    assert "an earlier file gives 'login'" in plan("login", "servers")
    assert "Warning" not in plan("servers")
    assert plan("login").splitlines()[2:4] == ["~ login becomes protected from deletion.", ""]


def test_a_hidden_value_and_the_tags_stay_but_other_values_and_sizes_go_back(terminal, shop, world):
    terminal.deploy("-P password=sesame-1 -P size=3")
    shop.resize("web", 4)
    world.settle()
    world.cloud.set(max_instances=4)

    shown = terminal.run("plan shop main.yaml")
    assert "size of web: 4 → 2. This undoes scaling" in shown
    assert "keep their values: password" in shown
    assert "Quota: this needs 2 servers" in terminal.run("plan shop main.yaml -P size=6")
    terminal.deploy("--keep-sizes")

    assert reveal(shop.row.parameters) == {"image": "cirros", "size": 2, "password": "sesame-1"}
    assert (len(shop.members("web")), shop.row.tags.get().name) == (4, "web")


def test_after_a_cancelled_delete_the_same_files_put_the_stack_back_in_use(terminal, shop, world):
    terminal.write(hooks="resource_registry: {resources: {'*': {hooks: pre-delete}}}")
    terminal.deploy("-e hooks.yaml")
    commands.delete_stack(world.runtime, shop.row, by="ada")
    world.wait(5)
    commands.cancel_stack(world.runtime, shop.row, by="ada")
    world.settle()
    assert (shop.status, len(world.cloud.servers)) == ("DELETE_FAILED", 2)

    terminal.deploy("-e hooks.yaml")
    assert shop.status == "UPDATE_COMPLETE"
    terminal.deploy()  # without the hooks, which would hold the test's cleanup


def test_repair_mends_drift_that_no_scan_has_seen(terminal, shop, world):
    world.api.compute.delete(f"/servers/{world.cloud.servers[0].uuid}")
    world.wait(60)

    assert not terminal.plan()["has_changes"]
    terminal.deploy("--repair")
    assert world.cloud.statuses == ["ACTIVE"] * 2


def test_a_plan_that_destroys_a_volume_offers_to_back_it_up(terminal, world):
    terminal.write(main=hot("resources: {data: {type: OS::Cinder::Volume, properties: {size: 1}}}"))
    terminal.deploy()
    terminal.write(main=hot(""))

    assert "plan with --back-up" in terminal.run("plan shop main.yaml")
    assert "is backed up first" in terminal.run("plan shop main.yaml --back-up")
    terminal.deploy("--back-up")
    assert len(world.api.volume.get("/backups")["backups"]) == 1


def test_markdown_keeps_a_templates_text_in_its_block_and_fits_in_a_comment(terminal):
    def template(text):
        value = f'{{type: OS::Heat::Value, properties: {{value: "{text}"}}}}'
        return hot("resources:\n") + "".join(f"  '@all{n}': {value}\n" for n in range(10))

    terminal.write(main=template("plain"))
    terminal.deploy()
    terminal.write(main=template(r"@everyone <img> \e[2J\n````\n" + ("é" * 300 + r"\n") * 20))

    comment = terminal.run("plan shop main.yaml --format markdown")

    before, block, after = re.split(r"(?m)^`{5}(?:diff)?$", comment)
    assert "@everyone" in block
    assert not re.search("[@<]", before + after)
    assert "\x1b[2J" not in comment + terminal.run("plan shop main.yaml", color=True)
    assert len(comment.encode()) < 65_536


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("shop nothing.yaml", "does not exist"),
        ("shop main.yaml -P size", "KEY=VALUE"),
        ("shop main.yaml -P size=many", "main.yaml:5: Parameter 'size' must be a number"),
        ("shop main.yaml -P image=gone", "member.yaml:7: The cloud has no image 'gone'"),
        ("shop main.yaml --commit HEAD", "rev-parse"),
        ("shop main.yaml --tags " + "x" * 300, "tags"),
        ("1shop main.yaml", "not a valid name for a stack. Start with a letter"),
    ],
)
def test_bad_input_is_one_line_and_stores_nothing(terminal, arguments, said):
    terminal.write(main=SHOP, member=MEMBER)

    (line,) = terminal.run(f"plan {arguments} --detailed-exitcode", 1).splitlines()

    assert said in line
    assert not ChangeSet.objects.exists()


def test_a_plan_is_applied_once_and_only_while_it_is_fresh_and_approved(terminal, shop, world):
    first, second = (terminal.plan(f"-P size={it}")["id"] for it in (3, 4))
    assert "nothing else" in terminal.run(f"apply {first}", 1, terminal.plan_only)
    read_only = terminal.credential("r", read_only=True)
    assert "credential 'r' acts as a reader" in terminal.run(f"apply {first}", 1, read_only)
    hint = last_line(terminal.run("plan shop main.yaml -P size=3", 0, terminal.plan_only))
    assert "Run, with a full credential: hearth apply" in hint
    terminal.run(f"apply {first}")
    assert "applied already" in terminal.run(f"apply {first}", 1)
    assert "stale" in terminal.run(f"apply {second}", 1)
    assert "could not be found" in terminal.run("apply nonsense", 1)

    commands.require_in_project(world.project, Approval.ALL)
    assert not terminal.plan("-P size=3")["needs_approval"]
    held = terminal.plan("-P size=5", terminal.plan_only)
    assert held["url"] in terminal.run(f"apply {held['id']}", 1)
    commands.reject(world.runtime, ChangeSet.objects.get(state="pending"), by="grace")
    assert "rejected" in terminal.run(f"apply {held['id']}", 1)
    assert len(world.cloud.servers) == 3

    approved = terminal.plan("-P size=5 --commit aaaa", terminal.plan_only)["id"]
    commands.approve(world.runtime, ChangeSet.objects.get(id=approved), by="grace")
    assert terminal.plan("-P size=6")["needs_approval"]
    terminal.deploy("-P size=5 --commit bbbb")
    assert (len(world.cloud.servers), shop.row.latest_revision().commit.id) == (5, "bbbb")


@pytest.mark.parametrize(
    ("option", "ending", "status"),
    [("", "failed:", "UPDATE_FAILED"), ("--rollback", "was rolled back:", "ROLLBACK_COMPLETE")],
)
def test_a_failure_ends_with_its_cause(terminal, shop, world, option, ending, status):
    world.cloud.fail("POST .*/servers$", lambda: (400, {"fault": {"message": "No \x1b[2J room"}}))

    shown = terminal.deploy(f"-P size=3 {option}", status=1)

    assert re.search(f"{ending} .*server.* room", last_line(shown))
    assert "\x1b" not in shown
    assert shop.status == status


def test_it_waits_for_its_own_command_and_for_the_rollback_of_a_cancel(terminal, shop, world):
    terminal.meanwhile = [lambda: (world.wait(0.5), shop.cancel(rollback=True))]
    assert "superseded: test cancelled it" in terminal.deploy("-P image=debian", status=1)
    assert shop.status == "ROLLBACK_COMPLETE"

    terminal.meanwhile = [lambda: shop.start_update(size=3)]
    assert "superseded: test updated the stack" in terminal.deploy("-P size=4", status=1)

    terminal.meanwhile = [lambda: (world.settle(), shop.start_update(image="debian"))]
    assert "is complete" in terminal.deploy("-P size=1")
    assert shop.status == "UPDATE_IN_PROGRESS"
    world.settle()


def test_it_outlasts_a_brief_outage_and_says_when_it_stops_waiting(terminal, shop, world):
    def press_ctrl_c():
        raise KeyboardInterrupt

    lost = iter([False, True, True, False, False, True, True])  # from the first read of the plan
    terminal.loses = lambda request: "/plans/" in request.url and next(lost, False)
    assert "is complete, at revision 2" in terminal.deploy("-P size=3")

    terminal.loses = lambda request: "after=" in request.url
    assert re.search("Cannot reach .* goes on", last_line(terminal.deploy("-P size=4", status=1)))

    terminal.loses, terminal.meanwhile = lambda request: False, [press_ctrl_c]
    assert "update of shop goes on" in terminal.deploy("-P size=5", status=130)
    world.settle()
    assert len(world.cloud.servers) == 5


def test_a_revision_and_its_plan_show_the_commit(terminal, shop, member):
    def git(*arguments):
        identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
        return subprocess.check_output(["git", *identity, *arguments], text=True).strip()

    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Grow <b>web</b>\n\nWhy.")
    Path("notes.txt").write_text("It is not sent.")
    plan = terminal.plan("-P size=3")
    terminal.run(f"apply {plan['id']}")

    for page in (plan["url"], f"/stacks/{shop.id}/revisions/"):
        text = member.get(page).text
        assert f"{git('rev-parse', 'HEAD')[:12]}</code> Grow &lt;b&gt;web&lt;/b&gt;</p>" in text
    terminal.write(member=f"{MEMBER}\n")
    assert "Mine <span" in member.get(terminal.plan("-m Mine")["url"]).text
