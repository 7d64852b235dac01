"""What the tools' `devices=` stands for."""

import os
from collections.abc import Iterable
from typing import TypeAlias

from yoke import _native
from yoke._devices import Device

Devices: TypeAlias = str | Device | Iterable[str | Device] | None

# Threads that name the same devices share their cores and memory, and a loop of short calls opens them once.
_latest: dict[tuple[str, ...], _native.Pool] = {}
os.register_at_fork(after_in_child=_latest.clear)


def pool_of(devices: Devices) -> _native.Pool:
    listed: list[str | Device]
    if devices is None:
        listed = [*os.environ.get("YOKE_DEVICES", "").split()] or ["cpu"]
    else:
        listed = list(devices) if isinstance(devices, Iterable) and not isinstance(devices, str) else [devices]
    specs = tuple(each for each in listed if isinstance(each, str))
    lanes = [each._lane for each in listed if isinstance(each, Device)]
    if len(specs) + len(lanes) < len(listed):
        raise TypeError(f"devices takes specs and what yoke.open returns, not {devices!r}")
    if lanes:
        return _native.pool_of(lanes, specs)

    pool = _latest.get(specs)
    if pool is None or pool.has_lost():
        _latest.clear()
        pool = _latest.setdefault(specs, _native.pool_of([], specs))
    return pool
