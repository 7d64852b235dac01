"""Turns the `devices=` argument of the tools into a pool."""

import os
from collections.abc import Iterable
from typing import TypeAlias

from yoke import _native
from yoke._devices import Device

Devices: TypeAlias = str | Device | Iterable[str | Device] | None

# Caches the most recent pool by its specs. Threads that name the same devices thus share their cores and memory, and a
# loop of short calls opens them only once.
_cached: dict[tuple[str, ...], _native.Pool] = {}
os.register_at_fork(after_in_child=_cached.clear)


def pool_of(devices: Devices) -> _native.Pool:
    listed: list[str | Device]
    if devices is None:
        listed = [*_native.default_devices()]
    else:
        listed = list(devices) if isinstance(devices, Iterable) and not isinstance(devices, str) else [devices]
    specs = tuple(each for each in listed if isinstance(each, str))
    queues = [each._queue for each in listed if isinstance(each, Device)]
    if len(specs) + len(queues) < len(listed):
        raise TypeError(f"devices takes specs and what yoke.open or yoke.open_pool returns, not {devices!r}")
    if queues:
        return _native.pool_of(queues, specs)

    pool = _cached.get(specs)
    if pool is None or pool.has_lost():
        _cached.clear()
        pool = _cached.setdefault(specs, _native.pool_of([], specs))
    return pool
