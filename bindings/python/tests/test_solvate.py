import json
import subprocess

import mdtraj
import numpy as np
import pytest
from numpy.testing import assert_allclose

import yoke


@pytest.fixture
def butanol(demo):
    return demo / "simulated_butanol.prmtop", demo / "simulated_butanol.pdb"


def test_energies_and_forces_are_the_references(data):
    rows = [line.split() for line in (data / "solvate/ref/caffeine.txt").read_text().splitlines()]
    [energy] = yoke.solvation_energies(data / "solvate/caffeine.prmtop", data / "solvate/caffeine.inpcrd")
    for _, term, value in (row for row in rows if row[:1] == ["energy"]):
        assert (energy.terms | {"total": energy.total})[term] == pytest.approx(float(value), abs=1e-6)
    assert_allclose(energy.forces, np.array([row[2:] for row in rows if row[:1] == ["force"]], float), atol=1e-6)


def test_coordinates_may_be_an_array(butanol):
    prmtop, pdb = butanol
    expected = [energy.total for energy in yoke.solvation_energies(prmtop, pdb)]
    angstroms = 10 * mdtraj.load(pdb).xyz
    assert [energy.total for energy in yoke.solvation_energies(prmtop, angstroms)] == pytest.approx(expected, abs=1e-3)
    for wrong in angstroms[0, :5], angstroms[0, :, :2], np.zeros_like(angstroms), angstroms * np.nan:
        for call in yoke.solvation_energies, yoke.solvate:
            with pytest.raises(yoke.InvalidArgument):
                call(prmtop, wrong)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("unrestrained", [False, True])
def test_chains_stay_in_their_conformers_unless_unrestrained(butanol, unrestrained):
    run = yoke.solvate(*butanol, waters=0, temperature=1000, steps=10_000, frame_every=1, unrestrained=unrestrained)
    conformers = mdtraj.load(butanol[1])
    rotors = [[0, 1, 2, 3], [1, 2, 3, 4], [2, 3, 4, 14]]
    starts = mdtraj.compute_dihedrals(conformers, rotors)
    for chain, frames in enumerate(run.frames):
        angles = mdtraj.compute_dihedrals(mdtraj.Trajectory(frames / 10, conformers.topology), rotors)
        assert (np.cos(angles - starts[chain % 2]).min() < 0.499) == unrestrained
    assert (run.outside_moves == 0) == unrestrained


def test_a_run_is_the_commands_and_mdtraj_loads_its_frames(butanol, command, tmp_path, server):
    options = {"waters": 10, "chains": 2, "steps": 1000, "warm_up": 500, "seed": 3, "frame_every": 2}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    report = json.loads(
        subprocess.check_output([command, "solvate", "run", *butanol, "-o", tmp_path, "--json", *flags])
    )
    with pytest.warns(RuntimeWarning, match="not converged"):
        run = yoke.solvate(*butanol, **options, devices=server.address)

    assert (run.converged, run.warnings) == (False, report["warnings"])
    assert run.acceptance == pytest.approx(report["acceptance"])
    assert run.solute_water_energy.mean == pytest.approx(report["solute_water_energy"]["mean"])
    assert run.conformers[1].strain.mean == pytest.approx(report["conformers"][1]["strain"]["mean"])
    for frames, dcd in zip(run.frames, sorted(tmp_path.glob("*.dcd")), strict=True):
        trajectory = mdtraj.load(dcd, top=next(tmp_path.glob("*.pdb")))
        assert trajectory.topology.select("water").size == 30
        assert_allclose(frames, 10 * trajectory.xyz, atol=1e-4)
