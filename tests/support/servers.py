"""A PostgreSQL and a Redis of a test's own, on loopback."""

import os
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from .programs import need
from .served import PATIENCE, eventually, free_port


class Server:
    def __init__(self):
        self.port, self.password, self.process = free_port(), secrets.token_hex(), None
        # Not under pytest's folder, which is closed to other users.
        self.directory = Path(tempfile.mkdtemp(prefix="hearth-server-"))
        self.options = {"cwd": self.directory}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.directory)

    def start(self):
        log = self.directory / "log"
        with log.open("w") as output:
            self.process = subprocess.Popen(
                self.command, stdout=output, stderr=output, **self.options
            )
        eventually(lambda: self.process.poll() is not None or self.answers())
        assert self.process.poll() is None, log.read_text()

    def stop(self):
        """Stop the server as abruptly as possible."""
        self.process.send_signal(self.fatal_signal)
        self.process.wait(PATIENCE)


class Postgres(Server):
    fatal_signal = signal.SIGQUIT  # SIGKILL would leave its children and shared memory

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        found = debian[-1] if debian else shutil.which("initdb")
        initdb = Path(need(found, "PostgreSQL: sudo apt-get install postgresql")).resolve()
        super().__init__()
        (self.directory / "password").write_text(self.password)
        if os.geteuid() == 0:  # it refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self.options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            for path in (self.directory, self.directory / "password"):
                os.chown(path, nobody.pw_uid, nobody.pw_gid)
        flags = "-D data -U hearth --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync"
        subprocess.run([initdb, *flags.split()], check=True, capture_output=True, **self.options)
        flags = f"-D data -h 127.0.0.1 -p {self.port} --unix_socket_directories= --fsync=off"
        self.command = [initdb.with_name("postgres"), *flags.split()]
        self.url = f"postgresql://hearth:{self.password}@127.0.0.1:{self.port}/postgres"
        self.programs = initdb.parent

    def answers(self):
        try:
            return self.ask("SELECT 1")
        except psycopg.OperationalError:
            return False

    def ask(self, query):
        with psycopg.connect(self.url) as connection:
            return connection.execute(query).fetchall()


class Redis(Server):
    fatal_signal = signal.SIGKILL

    def __init__(self, certificate=None):
        """With a `Certificate`, it speaks only TLS."""
        program = need(shutil.which("redis-server"), "Redis: sudo apt-get install redis-server")
        super().__init__()
        flags = f"--bind 127.0.0.1 --port {self.port} --requirepass {self.password}"
        self.command = [program, *flags.split(), "--save", ""]
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"
        self._trust = {}
        if certificate:
            self.command += [
                "--port",
                "0",
                "--tls-port",
                str(self.port),
                "--tls-auth-clients",
                "no",
            ]
            self.command += ["--tls-cert-file", certificate.path, "--tls-key-file", certificate.key]
            self.url = self.url.replace("redis:", "rediss:")
            self._trust = {"ssl_ca_certs": certificate.path}

    def answers(self):
        try:
            return self.ask("PING")
        except redis.ConnectionError:
            return False

    def ask(self, command):
        with redis.Redis.from_url(self.url, **self._trust) as client:
            return client.execute_command(*command.split())
