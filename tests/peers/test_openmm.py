"""`yoke solvate energy` gives OpenMM's energy and forces, for a molecule alone and in a droplet."""

import itertools
import math
from pathlib import Path

import numpy
import openmm
import pytest
from openmm import app
from openmm.unit import angstrom, kilocalorie_per_mole

DEMO = Path(__file__).parents[2] / "demo"
PRMTOP = DEMO / "simulated_butanol.prmtop"
WALL_RADIUS = 6.0
KCAL = kilocalorie_per_mole


def add_droplet(system, waters):
    """Adds the droplet of docs/solvate.md. OpenMM has a factor of one half in its harmonic terms."""
    solute = list(range(system.getNumParticles()))
    [pairs] = [force for force in system.getForces() if isinstance(force, openmm.NonbondedForce)]
    bonds, angles = openmm.HarmonicBondForce(), openmm.HarmonicAngleForce()
    stiffness = 10 * 4.184 * 100  # 10 kcal/mol/Å² in OpenMM's kJ/mol/nm²
    wall = openmm.CustomExternalForce(f"{stiffness} * max(0, sqrt(x*x + y*y + z*z) - {WALL_RADIUS / 10})^2")
    tether = openmm.CustomCentroidBondForce(1, f"{stiffness} * (x1*x1 + y1*y1 + z1*z1)")
    tether.addBond([tether.addGroup(solute)])
    for _ in range(waters):
        oxygen, *hydrogens = (system.addParticle(mass) for mass in (16, 1, 1))
        pairs.addParticle(-0.834, 3.150752406575 * angstrom, 0.152 * KCAL)
        wall.addParticle(oxygen)
        for hydrogen in hydrogens:
            pairs.addParticle(0.417, 1, 0)
            bonds.addBond(oxygen, hydrogen, 0.9572 * angstrom, 2 * 553 * KCAL / angstrom**2)
        angles.addAngle(hydrogens[0], oxygen, hydrogens[1], math.radians(104.52), 2 * 100 * 4.184)
        for first, second in itertools.combinations([oxygen, *hydrogens], 2):
            pairs.addException(first, second, 0, 1, 0)
    for force in bonds, angles, wall, tether:
        system.addForce(force)


def simulated_positions(waters):
    """Butanol, and waters on the nearest free points of a lattice. All atoms are then moved a little at random."""
    random = numpy.random.default_rng(1)
    solute = app.PDBFile(str(DEMO / "simulated_butanol.pdb")).getPositions(asNumpy=True).value_in_unit(angstrom)
    lattice = sorted(3.1 * numpy.array(list(itertools.product(range(-4, 5), repeat=3))), key=numpy.linalg.norm)
    free = [point for point in lattice if numpy.linalg.norm(solute - point, axis=1).min() > 2.8]
    water = numpy.array([[0, 0, 0], [0.96, 0, 0], [-0.24, 0.93, 0]])
    turned = [point + water @ numpy.linalg.qr(random.normal(size=(3, 3))).Q for point in free[:waters]]
    positions = numpy.concatenate([solute, *turned])
    return (positions + random.normal(scale=0.03, size=positions.shape)).round(7)


def write_inpcrd(path, positions):
    fields = [f"{number:12.7f}" for number in positions.flat]
    lines = ["".join(fields[start : start + 6]) for start in range(0, len(fields), 6)]
    path.write_text("\n".join(["simulated", f"{len(positions):5}", *lines, ""]))


@pytest.mark.parametrize("waters", [0, 1, 33, 101])
def test_energy_and_forces(yoke, tmp_path, waters):
    positions = simulated_positions(waters)
    system = app.AmberPrmtopFile(str(PRMTOP)).createSystem(nonbondedMethod=app.NoCutoff, removeCMMotion=False)
    if waters:
        add_droplet(system, waters)
    context = openmm.Context(system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatformByName("Reference"))
    context.setPositions(positions * angstrom)
    state = context.getState(getEnergy=True, getForces=True)

    write_inpcrd(tmp_path / "droplet.inpcrd", positions)
    wall = ["--wall-radius", WALL_RADIUS] if waters else []
    lines = [line.split() for line in yoke("solvate", "energy", PRMTOP, "droplet.inpcrd", *wall).splitlines()]
    [total] = [float(words[2]) for words in lines if words[:2] == ["energy", "total"]]
    forces = numpy.array([words[2:] for words in lines if words[0] == "force"], dtype=float)
    assert total == pytest.approx(state.getPotentialEnergy().value_in_unit(KCAL), abs=1e-5)
    assert forces == pytest.approx(state.getForces(asNumpy=True).value_in_unit(KCAL / angstrom), abs=1e-5)
