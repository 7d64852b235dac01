"""TCP and MPI between hosts whose network is slow, loses packets or is cut for a while."""

import math
import random
import subprocess

import pytest
from network import Network

SEARCH = ["align", "queries.fa", "targets.fa", "--top", "3", "-q"]
HEAT = ["heat", "--size", "20x20x30", "--contour", "4", "--steps", "40", "-q", "-o"]
CONDITIONS = pytest.mark.parametrize(("delay", "loss"), [(0.001, 0), (0.02, 0), (0.001, 0.02)])


@pytest.fixture
def network():
    try:
        made = Network(3)
    except (OSError, subprocess.CalledProcessError) as error:
        pytest.skip(f"there is no test network: {error}")
    yield made
    made.close()


@pytest.fixture
def yoke(prefix, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    chance = random.Random(1)
    targets = ["".join(chance.choices("ACDEFGHIKLMNPQRSTVWY", k=300)) for _ in range(1000)]
    for name, sequences in ("targets", targets), ("queries", [target[50:250] for target in targets[:30]]):
        (tmp_path / f"{name}.fa").write_text("".join(f">s{index}\n{each}\n" for index, each in enumerate(sequences)))
    return prefix / "bin/yoke"


@pytest.fixture
def devices(network, yoke):
    flags = []
    for host in network.hosts[1:]:
        address = f"tcp://{host.address}:7000"
        server = host.start(yoke, "serve", "--listen", address, "--threads", 1, stderr=subprocess.PIPE)
        assert server.stderr.readline().startswith("listening on")
        flags += ["--device", address]
    return flags


def output_of(process):
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 0
    return output


def expect_local_results(network, yoke, launcher, flags):
    def run(*command):
        return output_of(network.hosts[0].start(*command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE))

    expected = run(yoke, *SEARCH)
    assert expected.count("\n") > 30
    assert run(*launcher, yoke, *SEARCH, *flags) == expected
    run(yoke, *HEAT, "local.npy")
    run(*launcher, yoke, *HEAT, "spread.npy", *flags)
    run("cmp", "local.npy", "spread.npy")
    assert network.bytes_passed > 100_000


@CONDITIONS
def test_servers_give_the_local_results(network, yoke, devices, delay, loss):
    network.delay, network.loss = delay, loss
    expect_local_results(network, yoke, [], devices)


@CONDITIONS
def test_ranks_give_the_local_results(network, yoke, has_mpi, tmp_path, delay, loss):
    if not has_mpi:
        pytest.skip("this build has no MPI")
    network.delay, network.loss = delay, loss
    expect_local_results(network, yoke, network.mpirun(tmp_path), [])


def test_a_search_outlasts_a_partition(network, yoke, devices):
    network.byte_limit = 100_000
    client = network.hosts[0].start(yoke, *SEARCH, *devices, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert "tcp://" in client.stderr.readline()
    network.byte_limit = math.inf
    assert output_of(client) == subprocess.check_output([yoke, *SEARCH], text=True)
