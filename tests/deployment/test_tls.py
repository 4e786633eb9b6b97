"""The manual's cluster behind the manual's nginx, with a Redis that speaks only TLS."""

import json
import os
import shutil
import signal
import socket
import ssl

import pytest
from websockets import ConnectionClosedOK

from tests.support.cluster import Cluster
from tests.support.programs import need, run
from tests.support.remote import SERVERS, Remote
from tests.support.served import HEARTH, PASSWORD, PATIENCE, User, eventually
from tests.support.servers import Postgres, Redis, Server

from .manual import adapt, code_block

AROUND_THE_SITE = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi; access_log off;
    include site.conf;
}
"""


class Certificate:
    def __init__(self, folder):
        self.path, self.key = str(folder / "certificate.pem"), str(folder / "key.pem")
        request = (
            "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        )
        run("openssl", *request.split(), "-out", self.path, "-keyout", self.key)


class Nginx(Server):
    fatal_signal = signal.SIGTERM

    def __init__(self, certificate):
        found = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
        program = need(found, "nginx: sudo apt-get install nginx-light")
        super().__init__()
        self.url, self._certificate = f"https://127.0.0.1:{self.port}", certificate
        self.command = [program, "-p", self.directory, "-c", "nginx.conf", "-e", "stderr"]

    def in_front_of(self, webs):
        own = {
            "listen 443": f"listen 127.0.0.1:{self.port}",
            "/etc/ssl/hearth/fullchain.pem": self._certificate.path,
            "/etc/ssl/hearth/key.pem": self._certificate.key,
            ":8001": f":{webs[0].port}",
            ":8002": f":{webs[1].port}",
        }
        site = adapt(code_block("deploying.md", "proxy_pass"), own)
        (self.directory / "site.conf").write_text(site)
        (self.directory / "nginx.conf").write_text(AROUND_THE_SITE)
        return self

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture
def certificate(tmp_path):
    return Certificate(tmp_path)


@pytest.fixture
def cluster(tmp_path, certificate):
    with (
        Postgres() as postgres,
        Redis(certificate) as redis,
        Cluster(tmp_path, postgres, redis) as cluster,
    ):
        cluster.nginx = Nginx(certificate)
        cluster.settings["HEARTH_PUBLIC_URL"] = cluster.nginx.url
        cluster.settings["SSL_CERT_FILE"] = certificate.path
        cluster.start(workers=1)
        with cluster.nginx.in_front_of(cluster.webs):
            yield cluster


def test_pages_websockets_the_client_and_webhooks_work_through_the_proxy(
    cluster, certificate, tmp_path
):
    url, trusted = cluster.nginx.url, certificate.path
    user, api = User(cluster.nginx, verify=trusted), Remote(url, verify=trusted)
    assert all(cookie.secure for cookie in user.session.cookies)
    assert "max-age" in user.get("/").headers["Strict-Transport-Security"]

    (tmp_path / "shop.yaml").write_text(SERVERS)
    created = run(
        need(shutil.which("openstack", path=HEARTH.parent), "the client: make test-deployment"),
        *["stack", "create", "--template", "shop.yaml", "--format", "json", "shop"],
        folder=tmp_path,
        OS_AUTH_URL=f"{url}/identity/v3",
        OS_CACERT=trusted,
        OS_PROJECT_NAME="demo",
        OS_USERNAME="admin",
        OS_PASSWORD=PASSWORD,
    )
    stack_id = json.loads(created)["id"]
    stack, page = f"{api.stacks}/shop/{stack_id}", f"/stacks/{stack_id}/"
    assert api.settled() == {"shop": "CREATE_COMPLETE"}
    webhook = api.output(stack, "alarm_url")
    assert webhook.startswith(url)

    def signal_and_watch(feed, outcome):
        feed.recv(PATIENCE)
        eventually(lambda: cluster.redis.ask("PUBSUB CHANNELS *stack*"))
        api.ask("POST", webhook.removeprefix(url))
        eventually(lambda: outcome in feed.recv(PATIENCE))
        cluster.finish_commands()

    tls = ssl.create_default_context(cafile=trusted)
    cluster.webs[0].stop()  # so that the websocket is surely on the other
    with user.watch(page, ssl=tls, max_queue=None) as feed:
        signal_and_watch(feed, "Applied: from 1 to 2")
        cluster.run(cluster.webs[0])
        cluster.webs[1].stop()
        with pytest.raises(ConnectionClosedOK, match="going away"):
            list(iter(feed.recv, None))
    with user.watch(page, ssl=tls) as feed:
        signal_and_watch(feed, "Applied: from 2 to 3")

    assert list(api.servers().values()) == ["ACTIVE"] * 3
    large = {"template": SERVERS, "files": {"unused": "x" * 2_000_000}}
    assert "nginx" not in api.send("POST", api.stacks.replace("stacks", "validate"), large).text
    eventually(lambda: cluster.redis.ask("INFO clients")["blocked_clients"])  # the worker listens
    assert not any("insecure" in process.output for process in cluster.processes)
