"""These tests use what scripts/check-install has installed and built."""

import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def source():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["YOKE_BUILD"])


@pytest.fixture(scope="session")
def scratch():
    return Path(os.environ["YOKE_SCRATCH"])


@pytest.fixture(scope="session")
def prefix(scratch):
    return scratch / "prefix"


@pytest.fixture(scope="session")
def package(scratch):
    """The folder that pip has made of the wheel."""
    [folder] = scratch.glob("venv/lib/python*/site-packages/yoke")
    return folder


@pytest.fixture(scope="session")
def has_mpi(prefix):
    return any(prefix.glob("lib*/**/libyoke-mpi-*"))


# `serve` returns once the server listens, and the server ends with the script.
PRELUDE = r"""
set -euo pipefail
servers=()
trap '((${#servers[@]} == 0)) || { kill -KILL "${servers[@]}"; wait; } 2> /dev/null' EXIT
serve() {
  local log
  log=$(mktemp -p .)
  yoke serve "$@" > /dev/null 2> "$log" &
  servers+=($!)
  until (($(grep -c 'listening on' "$log") == $(grep -o -e --listen <<< "$*" | wc -l))); do
    kill -0 $! || { cat "$log" >&2; return 1; }
    sleep 0.02
  done
  address=$(sed -n '1s/^listening on //p' "$log")
}
"""


@pytest.fixture
def bash(tmp_path, source, scratch, prefix):
    """Runs a script that must succeed in the test's own folder, which is also its home, and returns its output."""
    environment = os.environ | {
        "PATH": f"{tmp_path}/bin:{prefix}/bin:{scratch}/venv/bin:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "XDG_CONFIG_HOME": f"{tmp_path}/config",
        "SOURCE": str(source),
        "EXAMPLES": f"{scratch}/examples",
        "PREFIX": str(prefix),
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    }

    def run(script):
        command = ["bash", "-c", PRELUDE + script]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True, "timeout": 300}
        finished = subprocess.run(command, cwd=tmp_path, env=environment, **options)
        assert finished.returncode == 0, f"{script}\n{finished.stdout[-2000:]}\n{finished.stderr[-4000:]}"
        return finished.stdout

    return run
