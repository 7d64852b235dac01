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
    """An array in a device's memory. The memory is freed when no handle and no unfinished task refers to it."""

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
        """Returns a view of a range of rows. Tasks on disjoint slices may run concurrently."""
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise TypeError("a buffer takes only a slice of neighbouring rows; use numpy() for its elements")
        chosen = range(len(self))[rows]
        row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        part = self._memory.slice(chosen.start * row_bytes, len(chosen) * row_bytes)
        return Buffer(self.device, part, (len(chosen), *self.shape[1:]), self.dtype)

    def numpy(self) -> NDArray[Any]:
        """Waits for the tasks that write the buffer, and returns a copy of its contents."""
        return self.device.download(self).result()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise InvalidArgument("a buffer reaches the host only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"<yoke.Buffer of {self.dtype} {self.shape} on {self.device.name}>"


class Queue:
    """The interface for submitting tasks, shared by `Device` and `Stream`. Any thread may call any method.

    If two tasks access the same bytes of a buffer and at least one writes them, they run in the order of submission,
    even if they were submitted to different queues.
    """

    def __init__(self, queue: _native.Queue) -> None:
        self._queue = queue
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
        """Submits a kernel. Its arguments are numbers, buffers and arrays; arrays are copied before this returns.

        The future gives the kernel's result as a flat array, or `None` if it has none.
        """
        parameters = self._parameters_of(kernel)
        result = parameters[-1].dtype if parameters and parameters[-1].role == "Result" else None
        try:
            if len(arguments) != len(parameters) - (result is not None):
                raise _ArgumentMismatch(f"it got {len(arguments)} argument{'' if len(arguments) == 1 else 's'}")
            passed = [_native_argument(index, argument, parameters[index]) for index, argument in enumerate(arguments)]
        except _ArgumentMismatch as mismatch:
            listed = ", ".join(map(str, parameters))
            raise InvalidArgument(f"{kernel}: {mismatch}; the kernel's parameters are ({listed})") from None
        earlier = [future._event for future in ([after] if isinstance(after, Future) else after)]
        event = self._queue.submit(kernel, passed, earlier, threads=threads, priority=priority)
        return Future(self._queue, event, lambda raw: None if result is None else raw.view(result))

    def download(self, source: Buffer) -> Future[NDArray[Any]]:
        """Submits a task that copies `source` to the host, as an array of the same shape and type."""
        _check_is_buffer(source, "the source")
        shape, dtype = source.shape, source.dtype
        event = self._queue.submit("yoke.download", [source._memory], [])
        return Future(self._queue, event, lambda raw: raw.view(dtype).reshape(shape))

    def copy(self, source: ArrayLike, destination: Buffer) -> Future[None]:
        """Overwrites `destination` with an array of the same shape, or with a buffer of any device."""
        _check_is_buffer(destination, "the destination")
        if isinstance(source, Buffer):
            _check_alike(source.shape, source.dtype, destination)
            return Future(self._queue, self._queue.copy(source._memory, destination._memory), lambda _: None)
        array = _as_type(source, destination.dtype)
        _check_alike(array.shape, array.dtype, destination)
        event = self._queue.submit("yoke.copy", [bytes_of(array), destination._memory], [])
        return Future(self._queue, event, lambda _: None)

    def clear_failure(self, buffer: Buffer) -> Future[None]:
        """Makes `buffer` readable again, as it is, after a task that should have written it failed."""
        _check_is_buffer(buffer, "the buffer")
        return Future(self._queue, self._queue.submit("yoke.clear_failure", [buffer._memory], []), lambda _: None)

    def _parameters_of(self, kernel: str) -> list[Parameter]:
        if kernel not in self._known_kernels:
            self._known_kernels[kernel] = [Parameter.decode(*each) for each in self._queue.parameters(kernel)]
        return self._known_kernels[kernel]


class Stream(Queue):
    """Runs its tasks one after another. Once one has failed or been cancelled, all later ones fail."""

    def mark(self) -> Future[None]:
        """Returns a future that completes when all tasks submitted so far have. It fails if the stream has failed."""
        return self.submit("yoke.mark")


class Device(Queue):
    """A CPU, a GPU or a server's device, which holds buffers and runs tasks concurrently. Get one from `yoke.open`.

    It closes once its tasks have completed and nothing refers to it, its streams or its buffers.
    """

    def __init__(self, queue: _native.Queue) -> None:
        super().__init__(queue)
        self.name, self.model, self.threads, self.memory_bytes = queue.info()

    def stream(self) -> Stream:
        """Creates a new stream on this device."""
        return Stream(self._queue.stream())

    def allocate(self, shape: int | Sequence[int], dtype: DTypeLike = np.float64) -> Buffer:
        """Allocates a buffer filled with zeros."""
        sides = tuple(map(operator.index, shape)) if isinstance(shape, Sequence) else (operator.index(shape),)
        if not sides or min(sides) < 0:
            raise InvalidArgument(f"a buffer cannot have the shape {sides}")
        element = plain(np.dtype(dtype))
        size = math.prod(sides) * element.itemsize
        if size >= 2**63:
            raise OutOfMemory(f"no device can hold a buffer of {size} bytes")
        return Buffer(self, self._queue.allocate(size), sides, element)

    def upload(self, values: ArrayLike, dtype: DTypeLike | None = None) -> Buffer:
        """Allocates a buffer that holds a copy of `values`."""
        array = np.atleast_1d(as_array(values) if dtype is None else _as_type(values, plain(np.dtype(dtype))))
        element = plain(array.dtype)
        return Buffer(self, self._queue.upload(bytes_of(array)), array.shape, element)

    def __repr__(self) -> str:
        return f"<yoke.Device {self.name}>"


class Pool(Device):
    """Several devices that take tasks as one. Get one from `yoke.open_pool`.

    A task goes to the device that should complete it first, and moves to another if that one is lost. A pool has no
    streams. Its buffers are read-only, with a copy on each device.
    """

    def replicate(self, values: ArrayLike, dtype: DTypeLike | None = None) -> Buffer:
        """Copies `values` to every device, as an argument for the pool's tasks."""
        return self.upload(values, dtype)

    def __repr__(self) -> str:
        return f"<yoke.Pool of {self.threads} threads>"


def open(
    spec: str = "cpu",
    *,
    plugins: Sequence[str | os.PathLike[str]] = (),
    threads: int | None = None,
    memory_bytes: int | None = None,
    policy: Literal["big-first", "small-first", "fifo"] = "big-first",
    key_file: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
) -> Device:
    """Opens the device that `spec` names, such as "cpu", "cpu:0-3", "cuda:0", "unix:PATH" or "tcp://HOST:PORT".

    A device in this process has the kernels of yoke's tools and of `plugins`. A server's device has the server's
    kernels and budget, and is waited for during `timeout` seconds of silence, by default an hour.
    """
    return Device(_native.open_device(spec, **_options(plugins, threads, memory_bytes, policy, key_file, timeout)))


def open_pool(
    specs: str | Iterable[str] | None = None,
    *,
    plugins: Sequence[str | os.PathLike[str]] = (),
    threads: int | None = None,
    memory_bytes: int | None = None,
    policy: Literal["big-first", "small-first", "fifo"] = "big-first",
    key_file: str | os.PathLike[str] | None = None,
    timeout: float | None = None,
) -> Pool:
    """Opens each spec as `open` does, and returns a pool of the devices. The default is `YOKE_DEVICES`, or "cpu"."""
    listed = _native.default_devices() if specs is None else [specs] if isinstance(specs, str) else list(specs)
    return Pool(_native.open_pool(listed, **_options(plugins, threads, memory_bytes, policy, key_file, timeout)))


def _options(plugins: object, *others: object) -> dict[str, object]:
    """Names the options of `open`, in their order."""
    paths = [plugins] if isinstance(plugins, str | os.PathLike) else plugins
    names = "plugins", "threads", "memory_bytes", "policy", "key_file", "timeout"
    return dict(zip(names, (paths, *others), strict=True))


def local_devices() -> list[str]:
    """Returns the specs of this machine's devices: "cpu", followed by each GPU."""
    return _native.local_devices()


class _ArgumentMismatch(Exception):
    """An argument does not match its parameter. `submit` turns this into an `InvalidArgument` with the signature."""


def _native_argument(index: int, argument: ArrayLike, parameter: Parameter) -> _native.Memory | NDArray[np.uint8]:
    """Checks one argument against its parameter, and returns it in the form that `_native` takes."""
    if isinstance(argument, Buffer):
        if parameter.role in ("value", "Table"):
            raise _ArgumentMismatch(f"argument {index + 1} is a buffer")
        if not parameter.takes(argument.dtype):
            raise _ArgumentMismatch(f"argument {index + 1} is a buffer of {argument.dtype}")
        return argument._memory
    if parameter.role in ("Out", "InOut"):
        raise _ArgumentMismatch(f"argument {index + 1} is not a buffer")
    array = parameter.convert(argument)
    if array is None:
        raise _ArgumentMismatch(
            f"argument {index + 1} is of {as_array(argument).dtype}, and cannot be converted unchanged"
        )
    if parameter.role == "value" and array.size != 1:
        raise _ArgumentMismatch(f"argument {index + 1} is not one element")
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
