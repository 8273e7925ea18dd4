import json
import os
import subprocess
import time
from pathlib import Path

import pytest


class Grid:
    """A broker and a resource of two cores. The tests' client is an invited one."""

    def __init__(self, folder):
        self.state = folder / "state-broker"
        self.config = folder / "grid.toml"

    def run(self, verb, *words):
        command = ["gridq", verb, "--dir", self.state, *words]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    def up(self):
        self.run("up", self.config, "--detach")

    def kill_broker(self):
        agents = json.loads(self.run("status", "--json"))["agents"]
        pid = next(agent["pid"] for agent in agents if agent["role"] == "broker")
        os.kill(pid, 9)
        wait_until(lambda: not is_alive(pid))


def is_alive(pid):
    listed = subprocess.run(
        ["ps", "-Lo", "stat=", "-p", str(pid)], capture_output=True, check=False
    )
    return any(not state.startswith(b"Z") for state in listed.stdout.split())


def wait_until(condition):
    give_up = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def free_port():
    helpers = Path(__file__).parents[1] / "support/helpers.sh"
    return int(subprocess.check_output(["bash", "-c", 'source "$0"; free_port', helpers]))


@pytest.fixture
def until():
    return wait_until


@pytest.fixture
def grid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRIDQ_DIR", str(tmp_path / "state-client"))
    grid = Grid(tmp_path)
    grid.config.write_text(
        f'[broker.main]\naddress = "localhost:{free_port()}"\n[resource.r]\ncores = 2\n'
    )
    grid.up()
    grid.run("invite", "ann", "--role", "client", "--out", "ann.access")
    subprocess.run(["gridq", "join", "ann.access"], check=True)
    yield grid
    grid.run("down")


@pytest.fixture
def private_grid(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GRIDQ_DIR", str(tmp_path / "state"))
    yield
    subprocess.run(["gridq", "down"], check=True)


@pytest.fixture
def gate(tmp_path):
    """A function that runs until its `open` is called."""
    path = str(tmp_path / "open")

    def wait(value=None):
        while not os.path.exists(path):
            time.sleep(0.02)
        return value

    wait.open = Path(path).touch
    return wait
