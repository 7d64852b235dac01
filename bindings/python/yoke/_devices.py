"""Devices, their streams and their buffers."""

from __future__ import annotations

import math
import operator
import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from yoke import _native
from yoke._errors import InvalidArgument, OutOfMemory
from yoke._futures import Future
from yoke._parameters import Parameter, as_array, bytes_of, converted, plain


class Buffer:
    """An array in a device's memory. It stays there until its last handle and its last task have gone."""

    def __init__(self, device: Device, memory: _native.Memory, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self._device = device
        self._memory = memory
        self._shape = shape
        self._dtype = dtype

    @property
    def device(self) -> Device:
        return self._device

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice) -> Buffer:
        """A handle to some of the same memory. Tasks on disjoint parts may run side by side."""
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError("a buffer takes only a slice of neighbouring rows; use numpy() for its elements")
        chosen = range(len(self))[rows]
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        part = self._memory.slice(chosen.start * row_bytes, len(chosen) * row_bytes)
        return Buffer(self.device, part, (len(chosen), *self.shape[1:]), self.dtype)

    def numpy(self) -> NDArray[Any]:
        """A copy, once the tasks that write the buffer have ended."""
        return self.device.download(self).result()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise InvalidArgument("a buffer reaches the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"<yoke.Buffer of {self.dtype} {self.shape} on {self.device.name}>"


class Queue:
    """Takes tasks: the common face of `Device` and `Stream`. Any thread may call any method.

    Two tasks that touch the same bytes of a buffer, one of them writing, run in the order of submission on any queues.
    """

    def __init__(self, lane: _native.Lane) -> None:
        self._lane = lane
        self._known_kernels: dict[str, list[Parameter]] = {}

    def submit(
        self,
        kernel: str,
        /,
        *arguments: ArrayLike,
        threads: int | None = None,
        priority: int = 0,
        after: Future[Any] | Iterable[Future[Any]] = (),
    ) -> Future[Any]:
        """Runs a kernel on numbers, buffers, and arrays, which are copied before this returns.

        The future gives the kernel's result as a flat array, or `None` if it has none.
        """
        parameters = self._parameters_of(kernel)
        result = parameters[-1].dtype if parameters and parameters[-1].role == "Result" else None
        try:
            if len(arguments) != len(parameters) - (result is not None):
                raise _Misfit(f"it got {len(arguments)} argument{'' if len(arguments) == 1 else 's'}")
            passed = [_passed(index, argument, parameters[index]) for index, argument in enumerate(arguments)]
        except _Misfit as misfit:
            listed = ", ".join(map(str, parameters))
            raise InvalidArgument(f"{kernel}: {misfit}; the kernel's parameters are ({listed})") from None
        earlier = [future._outcome for future in ([after] if isinstance(after, Future) else after)]
        outcome = self._lane.submit(kernel, passed, earlier, threads=threads, priority=priority)
        return Future(self._lane, outcome, lambda raw: None if result is None else raw.view(result))

    def download(self, source: Buffer) -> Future[NDArray[Any]]:
        _check_is_buffer(source, "the source")
        shape, dtype = source.shape, source.dtype
        outcome = self._lane.submit("yoke.download", [source._memory], [])
        return Future(self._lane, outcome, lambda raw: raw.view(dtype).reshape(shape))

    def copy(self, source: ArrayLike, destination: Buffer) -> Future[None]:
        """Overwrites `destination` with an array of its shape, or with a buffer of any device."""
        _check_is_buffer(destination, "the destination")
        if isinstance(source, Buffer):
            _check_alike(source.shape, source.dtype, destination)
            return Future(self._lane, self._lane.copy(source._memory, destination._memory), lambda _: None)
        array = _as_type(source, destination.dtype)
        _check_alike(array.shape, array.dtype, destination)
        outcome = self._lane.submit("yoke.copy", [bytes_of(array), destination._memory], [])
        return Future(self._lane, outcome, lambda _: None)

    def clear_failure(self, buffer: Buffer) -> Future[None]:
        """Lets later tasks read `buffer` as it is, though a task that should have written it failed."""
        _check_is_buffer(buffer, "the buffer")
        return Future(self._lane, self._lane.submit("yoke.clear_failure", [buffer._memory], []), lambda _: None)

    def _parameters_of(self, kernel: str) -> list[Parameter]:
        if kernel not in self._known_kernels:
            self._known_kernels[kernel] = [Parameter.decode(*each) for each in self._lane.parameters(kernel)]
        return self._known_kernels[kernel]


class Stream(Queue):
    """Runs its tasks one after another. Once one has failed or been cancelled, all later ones fail."""

    def mark(self) -> Future[None]:
        """Ends when all tasks submitted so far have, with the stream's failure if it has one."""
        return self.submit("yoke.mark")


class Device(Queue):
    """Memory, and something that runs kernels side by side. `yoke.open` gives one.

    It closes once it, its streams and its buffers have gone, and its tasks have ended.
    """

    def __init__(self, lane: _native.Lane) -> None:
        super().__init__(lane)
        self.name, self.model, self.threads, self.memory_bytes = lane.info()

    def stream(self) -> Stream:
        return Stream(self._lane.stream())

    def allocate(self, shape: int | Sequence[int], dtype: DTypeLike = np.float64) -> Buffer:
        """A buffer of zeros."""
        sides = tuple(map(operator.index, shape)) if isinstance(shape, Sequence) else (operator.index(shape),)
        if not sides or min(sides) < 0:
            raise InvalidArgument(f"a buffer cannot have the shape {sides}")
        element = plain(np.dtype(dtype))
        size = math.prod(sides) * element.itemsize
        if size >= 2**63:
            raise OutOfMemory(f"no device can hold a buffer of {size} bytes")
        return Buffer(self, self._lane.allocate(size), sides, element)

    def upload(self, values: ArrayLike, dtype: DTypeLike | None = None) -> Buffer:
        """A buffer with a copy of `values`."""
        array = np.atleast_1d(as_array(values) if dtype is None else _as_type(values, plain(np.dtype(dtype))))
        element = plain(array.dtype)
        return Buffer(self, self._lane.upload(bytes_of(array)), array.shape, element)

    def __repr__(self) -> str:
        return f"<yoke.Device {self.name}>"


def open(
    spec: str = "cpu",
    *,
    plugins: Sequence[str | os.PathLike[str]] = (),
    threads: int | None = None,
    memory_bytes: int | None = None,
    policy: Literal["big-first", "small-first", "fifo"] = "big-first",
    key_file: str | os.PathLike[str] | None = None,
) -> Device:
    """Opens "cpu", "cpu:0-3", "cuda:0", "unix:PATH" or "tcp://HOST:PORT".

    A device in this process has the tools' kernels and those of `plugins`. A server's device has the server's kernels
    and budget.
    """
    paths = [plugins] if isinstance(plugins, str | os.PathLike) else plugins
    return Device(
        _native.open_device(
            spec=spec, plugins=paths, threads=threads, memory_bytes=memory_bytes, policy=policy, key_file=key_file
        )
    )


def local_devices() -> list[str]:
    """The specs of this machine's own devices: "cpu", and then each GPU."""
    return _native.local_devices()


class _Misfit(Exception):
    pass


def _passed(index: int, argument: ArrayLike, parameter: Parameter) -> _native.Memory | NDArray[np.uint8]:
    if isinstance(argument, Buffer):
        if parameter.role in ("value", "Table"):
            raise _Misfit(f"argument {index + 1} is a buffer")
        if not parameter.takes(argument.dtype):
            raise _Misfit(f"argument {index + 1} is a buffer of {argument.dtype}")
        return argument._memory
    if parameter.role in ("Out", "InOut"):
        raise _Misfit(f"argument {index + 1} is not a buffer")
    array = parameter.fitted(argument)
    if array is None:
        raise _Misfit(f"argument {index + 1} is of {as_array(argument).dtype}, and cannot be converted unchanged")
    if parameter.role == "value" and array.size != 1:
        raise _Misfit(f"argument {index + 1} is not one element")
    return bytes_of(array)


def _as_type(values: ArrayLike, dtype: np.dtype[Any]) -> NDArray[Any]:
    array = np.asarray(values, dtype) if dtype.names else converted(values, dtype)
    if array is None:
        raise InvalidArgument(f"the values cannot become {dtype} unchanged")
    return array


def _check_is_buffer(given: object, name: str) -> None:
    if not isinstance(given, Buffer):
        raise TypeError(f"{name} must be a yoke.Buffer, not {type(given).__name__}")


def _check_alike(shape: tuple[int, ...], dtype: np.dtype[Any], destination: Buffer) -> None:
    if (shape, dtype) != (destination.shape, destination.dtype):
        raise InvalidArgument(
            f"the source is {dtype} {shape} and the destination {destination.dtype} {destination.shape}; "
            "they must be alike"
        )
