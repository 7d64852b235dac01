"""Small molecules in droplets of water. Energies are in kcal/mol, lengths in Å and times in fs."""

import os
import warnings
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yoke import _native
from yoke._errors import InvalidArgument
from yoke._parameters import converted
from yoke._pools import Devices, pool_of
from yoke._sequences import Path


@dataclass(frozen=True)
class Estimate:
    """A thermal average. A field is `None` if the samples are too few or too similar to define it."""

    mean: float | None
    error: float | None
    """One standard error."""
    deviation: float | None
    """The standard deviation of individual samples."""
    effective_samples: float | None
    r_hat: float | None


@dataclass(frozen=True)
class Averages:
    """Averages over a set of chains, excluding their warm-up."""

    solute_water_energy: Estimate
    """An interaction energy, not a free energy: it includes no entropy."""
    solute_water_coulomb: Estimate
    solute_water_lj: Estimate
    solute_energy: Estimate
    potential_energy: Estimate
    boltzmann_factor: Estimate
    chains: int
    moves: int
    unstable_moves: int
    outside_moves: int
    """The moves that were rejected because they ended outside their conformer's cell."""
    acceptance: float | None
    converged: bool
    """Whether both the energies and the torsions have converged."""


@dataclass(frozen=True)
class Conformer(Averages):
    """The averages over the chains that started from one conformer."""

    strain: Estimate
    """The solute's energy above the nearest minimum in vacuum."""
    departed_chains: list[int]
    """The indices of the chains that have left this conformer."""
    duplicate_of: int | None
    """In a restrained run, the index of the first earlier conformer with the same torsions, to within 30°."""


@dataclass(frozen=True)
class Solvation(Averages):
    """The result of `solvate`: the averages over all chains, and the results for each conformer."""

    conformers: list[Conformer]
    warnings: list[str]
    frames: list[NDArray[np.float32]] = field(repr=False, compare=False)
    """One array for each chain, of the shape (frames, atoms, 3). Chain k samples conformer k % len(conformers)."""


@dataclass(frozen=True)
class Energy:
    """The potential energy of one set of coordinates, its terms, and the force on each atom."""

    total: float
    terms: dict[str, float]
    forces: NDArray[np.float64] = field(repr=False, compare=False)


def solvate(
    prmtop: Path,
    coordinates: ArrayLike | Path,
    *,
    waters: int = 302,
    chains: int | None = None,
    seed: int = 1,
    temperature: float = 300.0,
    steps: int | None = None,
    error: float = 0.3,
    environment_steps: int = 50_000,
    max_environments: int = 20,
    warm_up: int = 10_000,
    time_step: float = 0.5,
    trajectory_steps: int = 100,
    precision: Literal["double", "single"] = "single",
    split: bool = False,
    unrestrained: bool = False,
    frame_every: int = 0,
    devices: Devices = None,
) -> Solvation:
    """Samples each conformer by Hybrid Monte Carlo. The options are those of `yoke solvate run`.

    `coordinates` are a file, or an array of the shape (atoms, 3) or (conformers, atoms, 3). Without `steps`, the run
    continues until it reaches the standard error `error`. The result's warnings, such as a failure to converge, are
    also issued as `RuntimeWarning`s.

    If there are several conformers, each chain stays in its conformer's cell of torsion space, unless `unrestrained`.
    """
    overall, by_conformer, messages, frames = _native.solvate(
        pool_of(devices),
        os.fspath(prmtop),
        conformers_in(coordinates),
        waters=waters,
        chains=chains,
        seed=seed,
        temperature=temperature,
        steps=steps,
        error=error,
        environment_steps=environment_steps,
        max_environments=max_environments,
        warm_up=warm_up,
        time_step=time_step,
        trajectory_steps=trajectory_steps,
        precision=precision,
        split=bool(split),
        unrestrained=bool(unrestrained),
        frame_every=frame_every,
    )
    for message in messages:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    conformers = [Conformer(**_fields(*each)) for each in by_conformer]
    converged = all(conformer.converged for conformer in conformers)
    return Solvation(**_fields(*overall), converged=converged, conformers=conformers, warnings=messages, frames=frames)


def solvation_energies(
    prmtop: Path,
    coordinates: ArrayLike | Path,
    *,
    wall_radius: float | None = None,
    precision: Literal["double", "single"] = "double",
    box: float | None = None,
    charge_coupling: float = 1.0,
    vdw_coupling: float = 1.0,
    devices: Devices = None,
) -> list[Energy]:
    """Computes the energy and forces of each set of coordinates, on the first device.

    Any atoms after those of the solute are taken to be water. They form a droplet, unless `box` gives the edge of a
    periodic box with the force field of `hydration`. The two couplings then scale the solute's terms with the water.
    """
    if box is None and (charge_coupling, vdw_coupling) != (1, 1):
        raise InvalidArgument("charge_coupling and vdw_coupling need a box")
    evaluations = _native.solvation_energies(
        pool_of(devices),
        os.fspath(prmtop),
        conformers_in(coordinates),
        wall_radius=wall_radius,
        precision=precision,
        box=box,
        charge_coupling=charge_coupling,
        vdw_coupling=vdw_coupling,
    )
    return [Energy(*fields) for fields in evaluations]


def _fields(estimates: dict[str, tuple[float | None, ...]], others: dict[str, Any]) -> dict[str, Any]:
    return {name: Estimate(*values) for name, values in estimates.items()} | others


def conformers_in(given: ArrayLike | Path) -> NDArray[np.float64] | Path:
    if isinstance(given, str | os.PathLike):
        return given
    array = converted(given, np.dtype(np.float64))
    if array is None or array.ndim not in (2, 3) or array.shape[-1] != 3:
        raise InvalidArgument(
            f"coordinates must be numbers in the shape (atoms, 3) or (conformers, atoms, 3), not {np.shape(given)}"
        )
    return np.ascontiguousarray(array if array.ndim == 3 else array[np.newaxis])
