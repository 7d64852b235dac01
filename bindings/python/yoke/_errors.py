"""The runtime's errors. Each is also the built-in exception that a Python programmer would catch."""

from concurrent.futures import CancelledError


class Error(Exception):
    """The base of them all."""


class InvalidArgument(Error, ValueError):
    """An argument or option that can never work."""


class InvalidOperation(Error, RuntimeError):
    """The use of a handle that this process has inherited through a fork."""


class OutOfMemory(Error, MemoryError):
    """A task or buffer that the device's memory budget cannot hold."""


class TaskFailed(Error, RuntimeError):
    """A kernel failed, or a task that this one depends on."""


class Cancelled(Error, CancelledError):
    """A task was cancelled, or one that it depends on."""


class BadInput(Error, ValueError):
    """Malformed data in a file or record."""


class IoError(Error, OSError):
    """The system refused to open, read or write something."""


class DeviceLost(Error, ConnectionError):
    """A device can run nothing more, and its buffers are gone."""


BY_CODE = dict(
    enumerate([InvalidArgument, InvalidOperation, OutOfMemory, TaskFailed, Cancelled, BadInput, IoError, DeviceLost], 1)
)
