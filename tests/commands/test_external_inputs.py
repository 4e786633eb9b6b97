"""What a plan takes from the web and from the cloud."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from orchestrator.language.problems import TemplateError
from tests.support.world import hot


class Site:
    def __init__(self, folder):
        self.folder, self.requests, self.redirect = folder, [], ""
        site = self

        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self):
                site.requests.append(self.path)
                if not site.redirect:
                    return super().do_GET()
                self.send_response(302)
                self.send_header("Location", site.redirect)
                return self.end_headers()

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.host = f"127.0.0.1:{self.server.server_port}"
        Thread(target=self.server.serve_forever, args=[0.01]).start()


@pytest.fixture
def sites(tmp_path, settings, monkeypatch):
    """One that is allowed and one that is not."""
    monkeypatch.setenv("no_proxy", "*")
    (tmp_path / "note.txt").write_text("fetched")
    (tmp_path / "child.yaml").write_text(hot("outputs: {note: {value: {get_file: note.txt}}}"))
    both = Site(tmp_path), Site(tmp_path)
    settings.HEARTH_FETCH_HOSTS = [both[0].host]
    yield both
    for site in both:
        site.server.shutdown()
        site.server.server_close()


def parent(child):
    return hot(f"""
        resources: {{child: {{type: "{child}"}}}}
        outputs: {{note: {{value: {{get_attr: [child, note]}}}}}}
    """)


def test_a_child_and_its_files_come_from_an_allowed_host_once_for_each_revision(world, sites):
    site, _ = sites

    stack = world.create(parent(f"http://{site.host}/child.yaml"))

    assert (stack.outputs, site.requests) == ({"note": "fetched"}, ["/child.yaml", "/note.txt"])
    (site.folder / "note.txt").write_text("changed")
    stack.update()
    assert stack.outputs == {"note": "changed"}


def test_a_base_url_is_put_before_the_registrys_files(world, sites):
    registry = f"resource_registry: {{base_url: 'http://{sites[0].host}', My::Child: child.yaml}}"

    assert world.create(parent("My::Child"), environment=registry).outputs == {"note": "fetched"}


@pytest.mark.parametrize("address", ["{other}", "{allowed}@{other}", "{allowed}"])
def test_no_other_host_is_asked_even_by_a_redirect(world, sites, address):
    allowed, other = sites
    allowed.redirect = f"http://{other.host}/child.yaml"
    host = address.format(allowed=allowed.host, other=other.host)

    with pytest.raises(
        TemplateError, match=f"may not fetch from '{other.host}'.*HEARTH_FETCH_HOSTS"
    ):
        world.start(parent(f"http://{host}/child.yaml"))

    assert other.requests == []


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_the_server_opens_no_path(world, sites, scheme):
    with pytest.raises(TemplateError, match="is missing"):
        world.start(parent(f"{scheme}{sites[0].folder}/child.yaml"))


@pytest.mark.parametrize(("name", "words"), [("absent", "File not found"), ("huge", "larger than")])
def test_a_file_that_cannot_be_had_says_why(world, sites, name, words):
    (sites[0].folder / "huge.yaml").write_text("#" * 5 * 2**20)

    with pytest.raises(TemplateError, match=words):
        world.start(parent(f"http://{sites[0].host}/{name}.yaml"))


def test_a_custom_constraint_is_looked_up_before_anything_is_made(world):
    with pytest.raises(TemplateError, match=r"line 5: .*'m1.huge', which names no nova flavor"):
        world.start("rolling.yaml", flavor="m1.huge")


def test_a_cloud_that_is_down_only_leaves_a_constraint_unchecked(world):
    stack = world.create("rolling.yaml")
    world.cloud.fail("GET /compute/flavors", 503, times=99)

    assert stack.plan().problems == []
    assert {it.code for it in stack.plan(flavor="m1.small").problems} == {"unchecked"}


def test_the_zones_are_the_clouds(world):
    stack = world.create(hot("outputs: {zones: {value: {'Fn::GetAZs': ''}}}", "2013-05-23"))

    assert stack.outputs == {"zones": ["nova", "az1", "az2", "az3"]}
