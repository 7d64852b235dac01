"""The runtime's events as futures of the standard library."""

import atexit
import concurrent.futures
import itertools
import os
import threading
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from yoke import _native
from yoke._errors import Cancelled, Error

T = TypeVar("T")


class Future(concurrent.futures.Future[T]):
    """The end of a task, for `result()`, `concurrent.futures.wait` and `await`. Dropping it cancels nothing."""

    def __init__(self, lane: _native.Lane, outcome: _native.Outcome, shape_result: Callable[[Any], T]) -> None:
        super().__init__()
        self._lane: _native.Lane | None = lane  # or dropping the device would wait for the task
        self._outcome = outcome
        self._shape_result = shape_result
        self._ticket = _unsettled.add(self)

    def done(self) -> bool:
        self._await_end(0)
        return super().done()

    def result(self, timeout: float | None = None) -> T:
        return super().result(None if self._await_end(timeout) else 0)

    def exception(self, timeout: float | None = None) -> BaseException | None:
        return super().exception(None if self._await_end(timeout) else 0)

    def cancel(self) -> bool:
        """Stops the task if it has not started, and says whether it did. A running task is asked to stop."""
        if self._outcome.cancel():
            self._await_end(None)
            return super().cancel()
        return self.cancelled()

    def __await__(self) -> Generator[Any, None, T]:
        import asyncio  # slow to import, and its users have it already

        return asyncio.wrap_future(self).__await__()

    def _await_end(self, timeout: float | None) -> bool:
        """Waiting on the task itself spares a detour through the thread that settles futures."""
        if super().done():
            return True
        if not self._outcome.wait_for(timeout):
            return False
        _unsettled.settle(self._ticket)
        return True

    def _settle(self) -> None:
        try:
            result = self._shape_result(self._outcome.take_result())
        except Cancelled:
            super().cancel()
            self.set_running_or_notify_cancel()
        except Error as error:
            self.set_exception(error.with_traceback(None))  # the frame would keep this future in a cycle
        else:
            self.set_result(result)
        self._lane = None


class _Unsettled:
    """The futures that don't know yet that their task has ended, and the thread that tells them."""

    def __init__(self) -> None:
        self._tickets = itertools.count()
        self.reset()

    def reset(self) -> None:
        self._futures: dict[int, Future[Any]] = {}
        self._endings = _native.new_endings()
        self._first_use = threading.Lock()

    def add(self, future: Future[Any]) -> int:
        if self._first_use.acquire(blocking=False):
            threading.Thread(target=self._settle_forever, name="yoke futures", daemon=True).start()
        ticket = next(self._tickets)
        self._futures[ticket] = future
        self._endings.watch(future._outcome, ticket)
        return ticket

    def settle(self, ticket: int) -> None:
        """Of the threads that try, the first does it."""
        if future := self._futures.pop(ticket, None):
            future._settle()

    def cancel_all(self) -> None:
        for future in reversed(self._futures.copy().values()):
            future._outcome.cancel()

    def _settle_forever(self) -> None:
        while True:
            for ticket in self._endings.take():
                self.settle(ticket)


_unsettled = _Unsettled()
os.register_at_fork(after_in_child=_unsettled.reset)
# A device runs all its tasks before it closes, which would keep an interrupted program from ending.
atexit.register(_unsettled.cancel_all)
