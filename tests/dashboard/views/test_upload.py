"""Dropped files and folders, what the editor is told, and the choices that the cloud offers."""

import pytest

from dashboard.forms.examples import examples
from orchestrator import commands
from orchestrator.cloud.lookups import LISTINGS
from orchestrator.models import Stack
from tests.support.forms import address, apply, submit, upload
from tests.support.troubles import SERVER
from tests.support.world import example, hot

pytestmark = pytest.mark.slow

MAIN = hot("""
    # openstack stack create -t shop.yaml -e env/prod.yaml
    parameters: {size: {type: number, default: 1}, word: {type: string, default: a}}
    resources: {web: {type: lib/web.yaml}}
""")
WEB = hot("""
    description: A child of shop.yaml  # see: ../shop.yaml
    resources:
      boot: {type: OS::Heat::Value, properties: {value: {get_file: "../scripts/set up.sh"}}}
""")
SHOP = {"shop.yaml": MAIN, "lib/web.yaml": WEB, "scripts/set up.sh": "echo hi\n"}


def fields_of(page):
    main, *others = page.context["form"].files
    columns = {
        f"file_{key}": [getattr(it, key) for it in others] for key in ("path", "text", "role")
    }
    return {"name": main.path, "text": main.text, **columns}


def drop(page, files, folder=""):
    dropped = {
        "dropped": [upload(path.rpartition("/")[2], text) for path, text in files.items()],
        "dropped_path": [folder + path for path in files],
    }
    return page.client.post(address(page), fields_of(page) | dropped | {"arrange": ""}, follow=True)


def go_on(page):
    return page.client.post(address(page), fields_of(page), follow=True)


def roles(page):
    return {it.path: it.role for it in page.context["form"].files}


@pytest.fixture
def blank(member, world):
    return member.get(f"/projects/{world.project.id}/new/")


def test_a_folder_becomes_a_stack_and_what_nothing_names_is_left_out(blank, world):
    clutter = {"README.md": "heat_template_version: x", "logo.png": b"\x89\xff", "id_rsa": "key"}
    clutter["saved badly.yaml"] = ""

    page = drop(blank, SHOP | clutter | {"env/prod.yaml": "parameters: {size: 3}"}, "shop/")

    assert roles(page) == {
        "shop.yaml": "template",
        "env/prod.yaml": "environment",
        "lib/web.yaml": "file",
        "scripts/set up.sh": "file",
    }
    assert "no template names them: README.md, id_rsa, logo.png." in page.text
    assert "they are empty: saved badly.yaml." in page.text
    assert page.context["errors"] == []
    stack = apply(world, submit(go_on(page)))
    assert (stack.name, stack.status, stack.parameters["size"]) == ("shop", "CREATE_COMPLETE", 3)


def test_no_guess_is_made_between_environments_that_set_the_same_value(blank):
    environments = {
        "prod.yaml": "parameters: {size: 3}",
        "test.yaml": "parameters: {size: 1}",
        "words.json": '{"parameter_defaults": {"word": "b"}}',
        "other.yaml": "parameters: {colour: red}",
    }

    page = drop(blank, SHOP | environments, "shop/")

    assert [path for path, role in roles(page).items() if role == "environment"] == ["words.json"]
    assert "another sets the same values: prod.yaml, test.yaml." in page.text


def test_files_without_their_folders_go_where_the_template_looks_for_them(blank):
    page = drop(blank, {"web.yaml": WEB, "shop.yaml": MAIN})
    page = drop(page, {"set up.sh": "echo hi\n"})

    assert list(roles(page)) == list(SHOP)


@pytest.mark.parametrize(
    ("folder", "path"), [("", "web.yaml"), ("lib/", "web.yaml"), ("shop-2/", "lib/web.yaml")]
)
def test_a_new_version_takes_the_place_of_the_old(blank, folder, path):
    page = drop(drop(blank, SHOP, "shop/"), {path: WEB + "# new"}, folder)

    files = {it.path: it.text for it in page.context["form"].files}
    assert files == SHOP | {"lib/web.yaml": WEB + "# new"}


def test_a_wrong_guess_is_owned_up_to_and_can_be_put_right(blank):
    page = drop(blank, SHOP | {"main.yaml": hot("")}, "shop/")
    assert "main.yaml is the main template. It could also be shop.yaml." in page.text

    fields = fields_of(page) | {"arrange": ""}
    fields["file_role"][fields["file_path"].index("shop.yaml")] = "template"
    page = page.client.post(address(page), fields, follow=True)

    assert list(roles(page).items())[:2] == [("shop.yaml", "template"), ("main.yaml", "file")]


def test_a_broken_template_is_still_found_and_a_needed_file_that_is_no_text_is_named(blank):
    files = SHOP | {"shop.yaml": MAIN.replace("{size", "[size"), "scripts/set up.sh": b"\xff"}

    page = drop(blank, files, "shop/")

    assert roles(page) == {"shop.yaml": "template", "lib/web.yaml": "file"}
    assert [str(it) for it in page.context["errors"]] == [
        "shop/scripts/set up.sh, line 1: This file is not UTF-8 text. Save it as UTF-8."
    ]


def test_a_drop_without_a_template_says_so_and_keeps_the_files(blank):
    page = drop(blank, {"notes.txt": "hello", "empty.txt": ""})

    assert "None of the files is a template" in page.text
    assert list(roles(page)) == ["template.yaml", "empty.txt", "notes.txt"]


@pytest.mark.parametrize("name", examples())
def test_each_example_is_understood_as_a_folder(blank, name):
    source = examples()[name].source

    main, *others = drop(blank, source.files, "it/").context["form"].files

    assert (main.path, len(others)) == (source.template, len(source.files) - 1)


def test_the_editor_is_told_each_problem_with_its_file_and_line(member, world):
    def problems(main, child):
        fields = {
            "text": main,
            "file_path": "lib/web.yaml",
            "file_text": child,
            "file_role": "file",
        }
        answer = member.post(f"/projects/{world.project.id}/editor/problems/", fields).json()
        return [(it["file"], it["line"]) for it in answer["problems"] if it["severity"] == "error"]

    assert problems(MAIN, hot("\nresources:\n  a: {type: Nope}")) == [("lib/web.yaml", 4)]
    assert problems(MAIN, hot("")) == []
    assert problems(MAIN.replace("lib/web", "https://example.invalid/web"), hot("")) == []


def test_the_cloud_offers_choices_and_one_that_is_down_offers_none(start, world):
    world.create(hot("resources: {it: {type: OS::Nova::KeyPair, properties: {name: laptop}}}"))
    twins = [world.api.network.post("/networks", {"network": {"name": "twin"}}) for _ in "ab"]
    form = start(text=example("rolling.yaml"))

    def choices(constraint):
        path = address(form).replace("parameters", "choices")
        return form.client.get(path, {"constraint": constraint}).json()["choices"]

    assert form.text.count("data-constraint") == form.text.count('="nova.flavor"') == 1
    offered = {constraint: choices(constraint) for constraint in LISTINGS}
    assert offered["glance.image"] == ["cirros", "debian"]
    assert offered["nova.keypair"] == ["laptop"]
    assert "m1.small" in offered["nova.flavor"]
    assert "ssd" in offered["cinder.vtype"]
    ids = [it["network"]["id"] for it in twins]
    assert set(offered["neutron.network"]) == {"private", "public", *ids}

    world.cloud.fail("GET .*/flavors", 503)
    assert choices("nova.flavor") == choices("no.such") == []


@pytest.mark.parametrize("name", ["bob's.sh", "a,b.sh", ".config/app.ini", "x #1 [a]: {b}.sh"])
def test_a_file_of_any_name_is_kept_if_a_template_names_it(blank, world, name):
    main = "\ufeff" + hot(f'outputs:\r\n  it: {{value: {{get_file: "{name}"}}}}')

    stack = apply(world, submit(go_on(drop(blank, {"main.yaml": main, name: "text"}, "shop/"))))

    assert stack.outputs["it"]["value"] == "text"


def test_no_stack_is_made_while_an_output_lacks_its_file(start):
    page = start(text=hot("outputs: {it: {value: {get_file: gone.txt}}}"))

    assert [it.code for it in page.context["errors"]] == ["missing-file"]


@pytest.mark.parametrize("main", ["shop.yaml", "renamed.yaml"])
def test_choosing_the_folder_again_removes_what_was_deleted_from_it(blank, main):
    page = drop(blank, SHOP | {"env/prod.yaml": "parameters: {size: 3}"}, "shop/")
    files = {main if path == "shop.yaml" else path: text for path, text in SHOP.items()}

    page = drop(page, files, "shop/")

    assert list(roles(page)) == list(files)
    assert "the folder does not hold them: env/prod.yaml" in page.text


def test_a_subfolder_replaces_only_its_own_files(blank):
    first, second = {"env/a.yaml": "parameters: {size: 3}"}, {"env/b.yaml": "parameters: {word: b}"}

    page = drop(drop(blank, SHOP | first | second, "shop/"), second)

    assert set(roles(page)) == {*SHOP, *second}


def test_servers_that_no_stack_has_are_imported_through_a_draft(world, member):
    old = world.create(SERVER, name="old")
    server = old["server"].physical_id
    page = f"/projects/{world.project.id}/import/"
    assert server not in member.get(page).text
    commands.abandon_stack(world.runtime, old.row, lambda graph: None, by="test")
    world.settle()
    assert server in member.get(page).text
    assert "Give from 1 to 50 servers" in member.post(page, follow=True).text

    files = member.post(page, {"server": server}, follow=True)
    assert f"external_id: {server}" in files.text
    plan = files.request["PATH_INFO"].replace("/files/", "/plan/")
    assert "it exists already, and is only read" in member.get(plan).text
    member.post(plan)
    world.settle()
    assert Stack.objects.get(name="imported").status == "CREATE_COMPLETE"
    assert [it.uuid for it in world.cloud.servers] == [server]
