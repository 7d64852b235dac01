"""A whole hydration run of methane gives FreeSolv's free energy, pymbar's estimates and the density of TIP3P."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy
import pymbar
import pytest

import yoke

DATA = Path(os.environ.get("YOKE_TEST_DATA", Path(__file__).parents[3] / "shared/data")) / "hydration"
KT = 0.0019872042586 * 298.15

pytestmark = [pytest.mark.skipif(not DATA.is_dir(), reason=f"{DATA} is missing"), pytest.mark.timeout(900)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hydration") / "methane"


@pytest.fixture(scope="module")
def command(folder):
    return ["yoke", "solvate", "hydration", DATA / "methane.prmtop", DATA / "methane.inpcrd", "-o", folder]


@pytest.fixture(scope="module")
def summary(folder, command):
    """Stops a run once its checkpoint has grown, and then lets the same command complete it."""
    checkpoint = folder / "checkpoint.bin"
    with subprocess.Popen([*command, "--checkpoint-seconds", "0.2"], stderr=subprocess.PIPE, text=True) as first:
        while first.poll() is None and not (checkpoint.exists() and checkpoint.stat().st_size > 100_000):
            time.sleep(0.1)
        first.send_signal(signal.SIGTERM)
        assert "the same command goes on" in first.stderr.read()
    second = subprocess.run([*command, "--json"], capture_output=True, text=True, check=True)
    assert "going on from the checkpoint" in second.stderr
    return json.loads(second.stdout)


def samples_in(checkpoint):
    """Reads each chain's samples, from the format that docs/solvate-formats.md describes."""
    with checkpoint.open("rb") as file:

        def read_list(dtype):
            return numpy.fromfile(file, dtype, int.from_bytes(file.read(8), "little"))

        file.seek(12 + 7 * 8 + 4)
        read_list("<i8")
        file.seek(2 * 8 + 4, os.SEEK_CUR)
        while file.read(2 * 8):
            read_list("<f8")
            yield read_list(("<f4", 17))
            file.read(4)


@pytest.mark.parametrize(("part", "expected"), [("free_energy", 2.446), ("charging", 0.003), ("vdw", 2.443)])
def test_the_free_energy_is_freesolvs(summary, part, expected):
    assert summary["converged"]
    assert summary["warnings"] == []
    assert summary[part]["error"] <= 0.1
    assert summary[part]["mean"] == pytest.approx(expected, abs=0.2 + 3 * summary[part]["error"])


def test_the_estimates_are_pymbars(folder, summary):
    chains = [chain[int(0.05 * len(chain)) :].astype(float) for chain in samples_in(folder / "checkpoint.bin")]
    counts = numpy.reshape([len(chain) for chain in chains], (16, 3)).sum(axis=1)
    mbar = pymbar.MBAR(numpy.concatenate(chains)[:, :16].T, counts)
    free_energies = KT * mbar.f_k
    density = numpy.mean(300 / numpy.concatenate(chains[-3:])[:, 16])
    assert summary["charging"]["mean"] == pytest.approx(free_energies[0] - free_energies[4], abs=1e-6)
    assert summary["overlap"] == pytest.approx(mbar.compute_overlap()["matrix"], abs=1e-6)
    # The rest is the tail, which is that of a sharp cutoff in the middle of the switch.
    pairs = [(3.39967, 0.1094), *4 * [(2.64953, 0.0157)]]
    dispersion = sum(4 * (epsilon * 0.152) ** 0.5 * ((sigma + 3.15075) / 2) ** 6 for sigma, epsilon in pairs)
    tail = -4 * numpy.pi * density * dispersion / (3 * 9.5**3)
    assert summary["vdw"]["mean"] == pytest.approx(free_energies[4] - free_energies[15] + tail, abs=2e-3)


def test_water_has_its_density(summary):
    """GROMACS gives 0.987 ± 0.002 g/cm³ for TIP3P with the same reaction field, at a time step of 2 fs."""
    assert summary["water_density"]["mean"] == pytest.approx(0.987, abs=0.01)


def test_the_folder_has_the_results(folder, command, summary):
    stored = json.loads((folder / "summary.json").read_text())
    assert stored == {key: value for key, value in summary.items() if key not in ("seconds", "nanoseconds_per_day")}
    assert [(each["share_in_vacuum"], each["share_in_water"]) for each in stored["conformers"]] == [(1, 1)]
    assert ElementTree.parse(folder / "convergence.svg").getroot().tag.endswith("svg")
    # A complete run only prints its results again, and a goal that it may not reach ends it unconverged.
    text = subprocess.check_output([*command, "--quiet"], text=True)
    assert text.startswith(f"Hydration free energy {summary['free_energy']['mean']:7.2f} +- ")
    short = subprocess.run(
        [*command, "--error", "0.01", "--max-nanoseconds", "1"], capture_output=True, text=True, check=True
    )
    assert "Not converged" in short.stdout
    assert "have not reached the error" in short.stderr


def test_python_gives_the_same_quantities():
    result = yoke.hydration(DATA / "methane.prmtop", DATA / "methane.inpcrd", error=0.5, seed=2, replicas=2)
    assert result.converged
    assert result.free_energy.mean == pytest.approx(2.446, abs=0.2 + 3 * result.free_energy.error)
    assert result.free_energy.mean == pytest.approx(result.charging.mean + result.vdw.mean)
    assert result.overlap.sum(axis=1) == pytest.approx(numpy.ones(16))
    assert [each.share_in_water for each in result.conformers] == [1]
    with pytest.raises(yoke.InvalidArgument):
        yoke.hydration(DATA / "methane.prmtop", numpy.zeros((4, 3)))
