"""Shared fixtures. scripts/check-install runs these tests with the package installed and yoke visible to pkg-config."""

import os
import subprocess
from pathlib import Path

import pytest

import yoke

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def demo():
    return HERE.parents[2] / "demo"


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("YOKE_TEST_DATA", HERE.parents[3] / "shared/data"))
    if not folder.is_dir():
        pytest.skip(f"{folder} is missing; YOKE_TEST_DATA says where it is")
    return folder


@pytest.fixture(scope="session")
def command():
    """The `yoke` executable that was installed with the package."""
    return Path(os.environ["YOKE_SCRATCH"]) / "venv/bin/yoke"


@pytest.fixture(scope="session")
def plugin(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugin") / "kernels.so"
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "yoke"], text=True).split()
    subprocess.check_call([os.environ["CC"], "-shared", "-fPIC", HERE / "kernels.c", "-o", path, *flags])
    return path


@pytest.fixture
def server(command, plugin, tmp_path_factory):
    address = f"unix:{tmp_path_factory.mktemp('server')}/socket"
    with subprocess.Popen(
        [command, "serve", "--listen", address, "--plugin", plugin], stderr=subprocess.PIPE
    ) as process:
        assert process.stderr.readline().startswith(b"listening on")
        process.address = address
        yield process
        process.kill()


@pytest.fixture(params=["cpu", "server"])
def device(request, plugin):
    if request.param == "cpu":
        return yoke.open(plugins=[plugin])
    return yoke.open(request.getfixturevalue("server").address)


class Gate:
    """Keeps tasks running until the test calls `open`, so that no test depends on timing."""

    def __init__(self, path):
        self.path = path

    def hold(self, queue):
        return queue.submit("test.hold", bytes(self.path) + b"\0")

    def open(self):
        self.path.touch()


@pytest.fixture
def gate(tmp_path, device):
    made = Gate(tmp_path / "open")
    yield made
    made.open()
