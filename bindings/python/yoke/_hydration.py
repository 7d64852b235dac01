"""Hydration free energies, in kcal/mol."""

import os
import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yoke import _native
from yoke._pools import Devices, pool_of
from yoke._sequences import Path
from yoke._solvate import conformers_in


@dataclass(frozen=True)
class Measurement:
    """A result and its standard error."""

    mean: float
    error: float


@dataclass(frozen=True)
class HydratedConformer:
    """The results for one conformer, which stands for its cell of torsion space."""

    free_energy: Measurement
    charging: Measurement
    vdw: Measurement
    share_in_vacuum: float
    share_in_vacuum_error: float
    share_in_water: float
    share_in_water_error: float
    same_as: int | None
    """The index of an earlier conformer of which this is a copy or a mirror image. They divide their share equally."""
    added: bool
    """Whether the run added this conformer, because a high barrier separates it from the given ones."""
    coordinates: NDArray[np.float64] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Hydration:
    """The result of `hydration`."""

    free_energy: Measurement
    """Of moving the molecule from the gas into water. It is the sum of `charging` and `vdw`."""
    charging: Measurement
    vdw: Measurement
    converged: bool
    block_error: float
    replica_error: float
    conformers: list[HydratedConformer]
    nanoseconds: float
    waters: int
    water_density: Measurement
    """In g/cm³."""
    warnings: list[str]
    overlap: NDArray[np.float64] = field(repr=False, compare=False)
    """MBAR's overlap matrix of the states, for the conformer with the largest share in water."""


def hydration(
    prmtop: Path,
    coordinates: ArrayLike | Path,
    *,
    error: float = 0.1,
    seed: int = 1,
    temperature: float = 298.15,
    waters: int | None = None,
    replicas: int = 3,
    max_nanoseconds: float = 1000.0,
    devices: Devices = None,
) -> Hydration:
    """Computes the hydration free energy of a neutral molecule. The options are those of `yoke solvate hydration`.

    `coordinates` are a file, or an array in Å of the shape (atoms, 3) or (conformers, atoms, 3). The run takes minutes,
    and ends when it reaches the standard error `error`. The result's warnings are also issued as `RuntimeWarning`s.
    """
    overall, by_conformer = _native.hydration(
        pool_of(devices),
        os.fspath(prmtop),
        conformers_in(coordinates),
        error=error,
        seed=seed,
        temperature=temperature,
        waters=waters,
        replicas=replicas,
        max_nanoseconds=max_nanoseconds,
    )
    result = Hydration(**_fields(*overall), conformers=[HydratedConformer(**_fields(*each)) for each in by_conformer])
    for message in result.warnings:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return result


def _fields(measurements: dict[str, tuple[float, float]], others: dict[str, Any]) -> dict[str, Any]:
    return {name: Measurement(*values) for name, values in measurements.items()} | others
