"""The real `openstack` command, run in a folder that holds a clouds.yaml."""

import json
import shlex
import subprocess

from .programs import need, plain_environment
from .served import HEARTH, PATIENCE, eventually

OPENSTACK = HEARTH.with_name("openstack")


class CommandLine:
    def __init__(self, folder):
        need(OPENSTACK.exists(), "python-openstackclient: make test-clients")
        self.folder = folder

    def __call__(self, line, *, fails=False):
        """Run a command and return its stdout, plus its stderr if it is expected to fail."""
        done = subprocess.run(
            [OPENSTACK, "--os-cloud", "hearth", *shlex.split(line)],
            cwd=self.folder,
            env=plain_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE,
        )
        assert bool(done.returncode) == fails, done.stdout + done.stderr
        return done.stdout + done.stderr if fails else done.stdout

    def read(self, line):
        return json.loads(self(f"{line} -f json"))

    def column(self, line, name):
        return [row[name] for row in self.read(line)]

    def output(self, stack, key):
        return self.read(f"stack output show {stack} {key}")["output_value"]

    def settled(self, stack):
        def at_rest():
            shown = self.read(f"stack show {stack}")
            return not shown["stack_status"].endswith("IN_PROGRESS") and shown

        return eventually(at_rest)
