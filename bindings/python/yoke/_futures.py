"""Wraps the runtime's events in futures of the standard library."""

import atexit
import concurrent.futures
import itertools
import os
import threading
import traceback
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from yoke import _native
from yoke._errors import Cancelled, Error

T = TypeVar("T")


class Future(concurrent.futures.Future[T]):
    """A submitted task, for use with `result()`, `concurrent.futures.wait` and `await`.

    Dropping a future does not cancel its task.
    """

    # These methods query the task directly and leave the base class's state alone, so Ctrl-C may safely interrupt them
    # anywhere. Only the completion thread, which receives no signals, sets the state that the standard library reads.

    def __init__(self, queue: _native.Queue, event: _native.Event, shape_result: Callable[[Any], T]) -> None:
        super().__init__()
        self._event = event
        self._shape_result = shape_result
        self._cancel_requested = False
        _completion_thread.add(self, queue)

    def done(self) -> bool:
        return self._event.wait_for(0)

    def result(self, timeout: float | None = None) -> T:
        if not self._event.wait_for(timeout):
            raise concurrent.futures.TimeoutError
        return self._shape_result(self._event.result())

    def exception(self, timeout: float | None = None) -> BaseException | None:
        try:
            self.result(timeout)
        except Error as error:
            if isinstance(error, Cancelled) and self._cancel_requested:
                raise
            return error.with_traceback(None)  # the frame would keep this future in a cycle
        return None

    def cancel(self) -> bool:
        """Cancels the task, and returns whether it was cancelled. A running task is only asked to stop."""
        if not self.done():
            self._cancel_requested = True
            if self._event.cancel():
                self._event.wait_for(None)
        return self.cancelled()

    def cancelled(self) -> bool:
        """Returns whether `cancel` stopped this task. Its dependants return false, and fail with `Cancelled`."""
        try:
            if self.done():
                self.exception()
        except Cancelled:
            return True
        return False

    def __await__(self) -> Generator[Any, None, T]:
        import asyncio  # imported here because it is slow to import, and a caller that awaits has loaded it already

        return asyncio.wrap_future(self).__await__()

    def _complete(self) -> None:
        """Copies the completed task's state into the base class, which wakes waiters and runs callbacks."""
        if self.cancelled():
            super().cancel()
            self.set_running_or_notify_cancel()
        elif error := self.exception():
            self.set_exception(error)
        else:
            self.set_result(self.result())


class _CompletionThread:
    """Tracks the pending futures, and completes each on a daemon thread when its task completes."""

    def __init__(self) -> None:
        self._ids = itertools.count()
        self.reset()

    def reset(self) -> None:
        self._pending: dict[int, tuple[Future[Any], _native.Queue]] = {}
        self._completed = _native.new_completion_queue()
        self._has_thread = False

    def add(self, future: Future[Any], queue: _native.Queue) -> None:
        """Tracks `future`. Holds `queue` too, because dropping the device's last handle would block on the task."""
        if not self._has_thread:  # a race may start a second thread, which is harmless
            threading.Thread(target=self._run, name="yoke futures", daemon=True).start()
            self._has_thread = True
        task_id = next(self._ids)
        self._pending[task_id] = future, queue
        self._completed.watch(future._event, task_id)

    def cancel_all(self) -> None:
        for future, _ in reversed(self._pending.copy().values()):
            future._event.cancel()

    def _run(self) -> None:
        while True:
            for task_id in self._completed.take():
                try:
                    self._pending.pop(task_id)[0]._complete()
                except BaseException:  # such as a callback's SystemExit
                    traceback.print_exc()


_completion_thread = _CompletionThread()
os.register_at_fork(after_in_child=_completion_thread.reset)
# A device runs all its tasks before it closes, so without this an interrupted program could not exit.
atexit.register(_completion_thread.cancel_all)
