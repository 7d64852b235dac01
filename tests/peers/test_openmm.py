"""`yoke solvate energy` gives OpenMM's energy and forces, for a molecule alone, in a droplet and in a box."""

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
EDGE = 21.7
COULOMB = 138.93545764438198  # in kJ nm/mol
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


def simulated_positions(waters, reach=4):
    """Butanol, and waters on the nearest free points of a lattice. All atoms are then moved a little at random."""
    random = numpy.random.default_rng(1)
    solute = app.PDBFile(str(DEMO / "simulated_butanol.pdb")).getPositions(asNumpy=True).value_in_unit(angstrom)
    steps = itertools.product(range(-reach, reach + 1), repeat=3)
    lattice = sorted(3.1 * numpy.array(list(steps)), key=numpy.linalg.norm)
    free = [point for point in lattice if numpy.linalg.norm(solute - point, axis=1).min() > 2.8]
    water = numpy.array([[0, 0, 0], [0.96, 0, 0], [-0.24, 0.93, 0]])
    turned = [point + water @ numpy.linalg.qr(random.normal(size=(3, 3))).Q for point in free[:waters]]
    positions = numpy.concatenate([solute, *turned])
    return (positions + random.normal(scale=0.03, size=positions.shape)).round(7)


def write_inpcrd(path, positions):
    fields = [f"{number:12.7f}" for number in positions.flat]
    lines = ["".join(fields[start : start + 6]) for start in range(0, len(fields), 6)]
    path.write_text("\n".join(["simulated", f"{len(positions):5}", *lines, ""]))


def add_box(system, waters, charge_coupling, vdw_coupling):
    """Adds the periodic box of docs/hydration.md, without the waters' tail. Lengths are in nm, and the cutoff is 1."""
    solute = range(system.getNumParticles())
    [own] = [force for force in system.getForces() if isinstance(force, openmm.NonbondedForce)]
    atoms = [[value / value.unit for value in own.getParticleParameters(atom)] for atom in solute]
    mixing = "; sigma = (sigma1 + sigma2) / 2; epsilon = sqrt(epsilon1 * epsilon2)"
    field = f"{COULOMB} * q1 * q2 * (1 / r + r^2 / 2 - 1.5)"
    shifted = "4 * epsilon * ((sigma / r)^12 - (sigma / r)^6 - sigma^12 + sigma^6)"
    soft_core = (
        f"{vdw_coupling} * 4 * epsilon * (u^2 - u) * t^2 * (3 - 2 * t); t = min(1, (1 - r^2) / 0.19);"
        f"u = 1 / ({0.5 * (1 - vdw_coupling)} + (r / sigma)^6)"
    )
    among_waters = openmm.CustomNonbondedForce(f"{field} + {shifted}{mixing}")
    with_solute = openmm.CustomNonbondedForce(f"{charge_coupling} * {field} + {soft_core}{mixing}")
    water_atoms = range(len(solute), len(solute) + 3 * waters)
    for _ in water_atoms:
        system.addParticle(1)
        own.addParticle(0, 1, 0)
    for force, others in (among_waters, water_atoms), (with_solute, solute):
        for name in "q", "sigma", "epsilon":
            force.addPerParticleParameter(name)
        for parameters in atoms + waters * [[-0.834, 0.3150752406575, 0.152 * 4.184], *2 * [[0.417, 0.1, 0]]]:
            force.addParticle(parameters)
        for oxygen in water_atoms[::3]:
            for pair in itertools.combinations(range(oxygen, oxygen + 3), 2):
                force.addExclusion(*pair)
        force.addInteractionGroup(water_atoms, others)
        force.setNonbondedMethod(force.CutoffPeriodic)
        force.setCutoffDistance(1)
        system.addForce(force)
    # The solute is shorter than the cutoff, so its own term is that of its dipole.
    own_field = openmm.CustomBondForce(f"{COULOMB * charge_coupling**2} * charges * r^2 / 2")
    own_field.addPerBondParameter("charges")
    for first, second in itertools.combinations(solute, 2):
        own_field.addBond(first, second, [atoms[first][0] * atoms[second][0]])
    system.addForce(own_field)
    system.setDefaultPeriodicBoxVectors(*numpy.eye(3) * EDGE / 10)


def solute_system():
    return app.AmberPrmtopFile(str(PRMTOP)).createSystem(nonbondedMethod=app.NoCutoff, removeCMMotion=False)


def by_openmm(system, positions):
    context = openmm.Context(system, openmm.VerletIntegrator(0.001), openmm.Platform.getPlatformByName("Reference"))
    context.setPositions(positions * angstrom)
    state = context.getState(getEnergy=True, getForces=True)
    return state.getPotentialEnergy().value_in_unit(KCAL), state.getForces(asNumpy=True).value_in_unit(KCAL / angstrom)


@pytest.fixture
def by_yoke(yoke, tmp_path):
    def run(positions, *options):
        write_inpcrd(tmp_path / "all.inpcrd", positions)
        lines = [line.split() for line in yoke("solvate", "energy", PRMTOP, "all.inpcrd", *options).splitlines()]
        [total] = [float(words[2]) for words in lines if words[:2] == ["energy", "total"]]
        return total, numpy.array([words[2:] for words in lines if words[0] == "force"], dtype=float)

    return run


@pytest.mark.parametrize("waters", [0, 1, 33, 101])
def test_energy_and_forces(by_yoke, waters):
    positions = simulated_positions(waters)
    system = solute_system()
    if waters:
        add_droplet(system, waters)
    expected_energy, expected_forces = by_openmm(system, positions)
    energy, forces = by_yoke(positions, *(["--wall-radius", WALL_RADIUS] if waters else []))
    assert energy == pytest.approx(expected_energy, abs=1e-5)
    assert forces == pytest.approx(expected_forces, abs=1e-5)


@pytest.mark.parametrize(("charge", "vdw"), [(1, 1), (0.58, 1), (0, 1), (0, 0.52), (0, 0.11), (0, 0)])
def test_energy_and_forces_in_a_box(by_yoke, charge, vdw):
    waters = 320
    positions = simulated_positions(waters, reach=3)
    system = solute_system()
    add_box(system, waters, charge, vdw)
    expected_energy, expected_forces = by_openmm(system, positions)
    # The tail of the waters makes up for the cutoff and for the shift.
    sixth = (3.150752406575 / 10) ** 6
    expected_energy += 2 * math.pi * waters**2 / EDGE**3 * 4 * 0.152 * 1000 * (4 / 9 * sixth**2 - 2 / 3 * sixth)
    energy, forces = by_yoke(positions, "--box", EDGE, "--charge-coupling", charge, "--vdw-coupling", vdw)
    assert energy == pytest.approx(expected_energy, abs=5e-3)
    # The forces are those of the dynamics, which take 1/r from the processor's estimate. That may put a pair's Coulomb
    # force off by 0.11%, and the pairs' forces on an atom partly cancel.
    assert forces == pytest.approx(expected_forces, abs=0.15)
    assert numpy.linalg.norm(forces - expected_forces) < 2.5e-3 * numpy.linalg.norm(expected_forces)
