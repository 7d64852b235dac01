"""The runtime's errors. Each also derives from the built-in exception that a Python programmer would expect."""

from concurrent.futures import CancelledError


class Error(Exception):
    """The base class of yoke's exceptions."""


class InvalidArgument(Error, ValueError):
    """An argument or option is invalid, so trying again cannot help."""


class InvalidOperation(Error, RuntimeError):
    """The child of a fork used a handle that it inherited."""


class OutOfMemory(Error, MemoryError):
    """A task or buffer does not fit in the device's memory budget."""


class TaskFailed(Error, RuntimeError):
    """A kernel failed, or a task that this one depends on did."""


class Cancelled(Error, CancelledError):
    """The task was cancelled, or a task that it depends on was."""


class BadInput(Error, ValueError):
    """A file or record is malformed."""


class IoError(Error, OSError):
    """Opening, reading or writing a file, connection or device failed."""


class DeviceLost(Error, ConnectionError):
    """A device can run no more tasks, and the contents of its buffers are lost."""


BY_CODE = dict(
    enumerate([InvalidArgument, InvalidOperation, OutOfMemory, TaskFailed, Cancelled, BadInput, IoError, DeviceLost], 1)
)
