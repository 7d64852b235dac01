"""Cores, GPUs and other machines as shared coprocessors, and the scientific tools that run on them."""

from yoke._align import Hit, align
from yoke._devices import Buffer, Device, Pool, Queue, Stream, local_devices, open, open_pool
from yoke._errors import (
    BadInput,
    Cancelled,
    DeviceLost,
    Error,
    InvalidArgument,
    InvalidOperation,
    IoError,
    OutOfMemory,
    TaskFailed,
)
from yoke._futures import Future
from yoke._heat import HeatResult, heat
from yoke._hydration import HydratedConformer, Hydration, Measurement, hydration
from yoke._native import version as _version
from yoke._phylo import TreeScore, score_trees
from yoke._solvate import Averages, Conformer, Energy, Estimate, Solvation, solvate, solvation_energies

__version__ = _version

__all__ = [
    "Averages",
    "BadInput",
    "Buffer",
    "Cancelled",
    "Conformer",
    "Device",
    "DeviceLost",
    "Energy",
    "Error",
    "Estimate",
    "Future",
    "HeatResult",
    "Hit",
    "HydratedConformer",
    "Hydration",
    "InvalidArgument",
    "InvalidOperation",
    "IoError",
    "Measurement",
    "OutOfMemory",
    "Pool",
    "Queue",
    "Solvation",
    "Stream",
    "TaskFailed",
    "TreeScore",
    "align",
    "heat",
    "hydration",
    "local_devices",
    "open",
    "open_pool",
    "score_trees",
    "solvate",
    "solvation_energies",
]

# Make tracebacks and pickles use the public names, so that they stay valid if a name moves between private modules.
for _name in __all__:
    globals()[_name].__module__ = __name__
