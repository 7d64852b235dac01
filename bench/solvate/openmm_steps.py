"""Times OpenMM's CPU platform on a solute in a droplet, with yoke's force field.

Usage: openmm_steps.py PRMTOP INPCRD WALL_RADIUS STEPS
Prints OpenMM's version, the potential energy of the coordinates in kcal/mol, and the seconds that the steps took.
"""

import math
import sys
import time
from dataclasses import dataclass

import openmm
from openmm import app, unit

KILOJOULES = 4.184  # in a kilocalorie
STIFFNESS = 100 * KILOJOULES  # from kcal/mol/A^2 to kJ/mol/nm^2


@dataclass(frozen=True)
class Site:
    mass: float
    charge: float
    epsilon: float


OXYGEN = Site(15.99943, -0.834, 0.152 * KILOJOULES)
HYDROGEN = Site(1.007947, 0.417, 0)
SIGMA = 0.3150752406575


def surround(system: openmm.System, waters: int, wall_radius: float) -> None:
    """Adds the waters, wall and tether. Waters join the solute's force objects, since each extra one slows OpenMM."""
    forces = {type(force): force for force in system.getForces()}
    pairs = forces[openmm.NonbondedForce]
    tether = openmm.CustomCentroidBondForce(1, f"{10 * STIFFNESS} * (x1^2 + y1^2 + z1^2)")
    tether.addBond([tether.addGroup(range(system.getNumParticles()))])
    wall = openmm.CustomExternalForce(f"{10 * STIFFNESS} * max(sqrt(x^2 + y^2 + z^2) - {wall_radius / 10}, 0)^2")
    for _ in range(waters):
        oxygen, first, second = (system.addParticle(site.mass) for site in (OXYGEN, HYDROGEN, HYDROGEN))
        for site in (OXYGEN, HYDROGEN, HYDROGEN):
            pairs.addParticle(site.charge, SIGMA, site.epsilon)
        for hydrogen in (first, second):
            forces[openmm.HarmonicBondForce].addBond(oxygen, hydrogen, 0.09572, 2 * 553 * STIFFNESS)
            pairs.addException(oxygen, hydrogen, 0, SIGMA, 0)
        pairs.addException(first, second, 0, SIGMA, 0)
        forces[openmm.HarmonicAngleForce].addAngle(first, oxygen, second, math.radians(104.52), 2 * 100 * KILOJOULES)
        wall.addParticle(oxygen)
    system.addForce(wall)
    system.addForce(tether)


def main(topology: str, coordinates: str, wall_radius: float, steps: int) -> None:
    system = app.AmberPrmtopFile(topology).createSystem(nonbondedMethod=app.NoCutoff, removeCMMotion=False)
    positions = app.AmberInpcrdFile(coordinates).getPositions()
    surround(system, (len(positions) - system.getNumParticles()) // 3, wall_radius)
    integrator = openmm.VerletIntegrator(0.5 * unit.femtosecond)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("CPU"), {"Threads": "1"})
    context.setPositions(positions)
    context.setVelocitiesToTemperature(300 * unit.kelvin, 1)
    energy = context.getState(getEnergy=True).getPotentialEnergy().value_in_unit(unit.kilocalorie_per_mole)
    integrator.step(steps // 10)
    start = time.perf_counter()
    integrator.step(steps)
    print(openmm.__version__, energy, time.perf_counter() - start)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]), int(sys.argv[4]))
