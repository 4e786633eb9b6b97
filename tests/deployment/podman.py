"""A Podman of the tests' own, with stand-ins for the images that a registry would supply."""

import os
import resource
import shutil
import ssl
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from threading import Thread

from tests.support.programs import need, run
from tests.support.served import PATIENCE, eventually

PYTHON = """
FROM localhost/debian-with-python
COPY certificates.pem /etc/ssl/builder.pem
RUN python3 -m venv /opt/python
ENV PATH=/opt/python/bin:/usr/sbin:/usr/bin PIP_CERT=/etc/ssl/builder.pem
"""
SERVERS = """
FROM localhost/debian-with-python
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-15 redis-server
ENV PATH=/usr/lib/postgresql/15/bin:/usr/sbin:/usr/bin PGDATA=/var/lib/postgresql/data
RUN install --directory --owner postgres --mode 700 $PGDATA
COPY postgres.sh /
USER postgres
CMD ["bash", "-e", "/postgres.sh"]
"""
START_POSTGRES = """
if [ ! -e $PGDATA/PG_VERSION ]; then
  initdb -U $POSTGRES_USER --pwfile <(echo $POSTGRES_PASSWORD) -A scram-sha-256 -E UTF8 --no-sync
  echo 'host all all all scram-sha-256' >> $PGDATA/pg_hba.conf
  echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres
fi
exec postgres -h '*'
"""


class Podman:
    """Keeps its images, volumes and networks in `folder`, apart from the user's own."""

    def __init__(self, folder):
        advice = "Podman: sudo apt-get install podman runc catatonit debootstrap"
        need(all(map(shutil.which, ("podman", "runc", "catatonit", "debootstrap"))), advice)
        need(os.geteuid() == 0, "root, for debootstrap")
        self._folder = folder
        # By default Podman raises these limits, which is refused inside another container.
        files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        (folder / "containers.conf").write_text(
            f'[containers]\ndefault_ulimits = ["nofile={files}:{files}", "nproc=4096:4096"]\n'
            f'[engine]\nruntime = "runc"\ntmp_dir = "{folder}/state"\n'
            f'[network]\nnetwork_config_dir = "{folder}/networks"\n'
        )
        (folder / "storage.conf").write_text(
            f'[storage]\ndriver = "overlay"\n'
            f'graphroot = "{folder}/images"\nrunroot = "{folder}/run"\n'
        )
        self.environment = {
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
        }

    def __call__(self, *arguments):
        return run("podman", *arguments, **self.environment).strip()

    def build(self, tag, context):
        """It downloads packages, so it has no time limit."""
        command = ["podman", "build", "--pull-never", "--network=host", f"--tag={tag}", context]
        subprocess.run(command, env=os.environ | self.environment, check=True)

    def make_python_image(self):
        """Debian and its Python, from this machine's mirror, trusting what this machine trusts."""
        root, packed = (
            os.environ.get("TEST_DEBIAN_ROOT", self._folder / "root"),
            self._folder / "tar",
        )
        if not Path(root).exists():
            options = "--variant=minbase --include=python3,python3-venv bookworm"
            subprocess.run(["debootstrap", *options.split(), root, _debian_mirror()], check=True)
        run("tar", f"--directory={root}", "--exclude=*.deb", "-cf", packed, ".")
        self("import", packed, "localhost/debian-with-python")
        trusted = Path(ssl.get_default_verify_paths().cafile).read_text()
        files = {"Containerfile": PYTHON, "certificates.pem": trusted}
        self._build_from("python:3.11-slim-bookworm", files)

    def make_server_images(self):
        self._build_from("postgres:15", {"Containerfile": SERVERS, "postgres.sh": START_POSTGRES})
        self("tag", "postgres:15", "redis:7")  # compose.yaml gives that one its command

    @contextmanager
    def as_docker(self):
        """Yields the variables with which Docker's clients reach this Podman."""
        socket = self._folder / "api.sock"
        command = ["podman", "system", "service", "--time=0", f"unix://{socket}"]
        with subprocess.Popen(command, env=os.environ | self.environment) as service:
            checker = Thread(target=self._check_health, args=(service,))
            try:
                eventually(socket.exists)
                checker.start()
                yield {"DOCKER_HOST": f"unix://{socket}"}
            finally:
                service.terminate()
                service.wait(PATIENCE)
                checker.join()

    def _check_health(self, service):
        """Podman leaves health checks to systemd, which may not be running."""
        while service.poll() is None:
            for container in self("ps", "--quiet", "--filter=health=starting").split():
                check = ["podman", "healthcheck", "run", container]
                subprocess.run(check, env=os.environ | self.environment, check=False)
            time.sleep(2)

    def _build_from(self, tag, files):
        (context := self._folder / tag.partition(":")[0]).mkdir()
        for name, text in files.items():
            (context / name).write_text(text)
        self.build(tag, context)


def _debian_mirror():
    return run("apt-get", "indextargets", "--format=$(REPO_URI)", "Label: Debian").split()[0]
