"""The runtime's events as futures of the standard library."""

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
    """The end of a task, for `result()`, `concurrent.futures.wait` and `await`. Dropping it cancels nothing."""

    # These methods ask the task itself and change nothing, so Ctrl-C may cut them short anywhere. Only the settler's
    # thread, which gets no signals, sets the state that the standard library reads.

    def __init__(self, lane: _native.Lane, outcome: _native.Outcome, shape_result: Callable[[Any], T]) -> None:
        super().__init__()
        self._outcome = outcome
        self._shape_result = shape_result
        self._was_told_to_stop = False
        _settler.add(self, lane)

    def done(self) -> bool:
        return self._outcome.wait_for(0)

    def result(self, timeout: float | None = None) -> T:
        if not self._outcome.wait_for(timeout):
            raise concurrent.futures.TimeoutError
        return self._shape_result(self._outcome.result())

    def exception(self, timeout: float | None = None) -> BaseException | None:
        try:
            self.result(timeout)
        except Error as error:
            if isinstance(error, Cancelled) and self._was_told_to_stop:
                raise
            return error.with_traceback(None)  # the frame would keep this future in a cycle
        return None

    def cancel(self) -> bool:
        """Stops the task if it has not started, and says whether it did. A running task is asked to stop."""
        if not self.done():
            self._was_told_to_stop = True
            if self._outcome.cancel():
                self._outcome.wait_for(None)
        return self.cancelled()

    def cancelled(self) -> bool:
        """The dependants of a cancelled task do not count: they fail with `Cancelled`."""
        try:
            if self.done():
                self.exception()
        except Cancelled:
            return True
        return False

    def __await__(self) -> Generator[Any, None, T]:
        import asyncio  # slow to import, and its users have it already

        return asyncio.wrap_future(self).__await__()

    def _settle(self) -> None:
        if self.cancelled():
            super().cancel()
            self.set_running_or_notify_cancel()
        elif error := self.exception():
            self.set_exception(error)
        else:
            self.set_result(self.result())


class _Settler:
    """The futures that don't know yet that their task has ended, and the thread that tells them."""

    def __init__(self) -> None:
        self._tickets = itertools.count()
        self.reset()

    def reset(self) -> None:
        self._unsettled: dict[int, tuple[Future[Any], _native.Lane]] = {}
        self._endings = _native.new_endings()
        self._has_thread = False

    def add(self, future: Future[Any], lane: _native.Lane) -> None:
        """Keeps the device open meanwhile, or dropping it would wait for the task."""
        if not self._has_thread:  # a second one would do no harm
            threading.Thread(target=self._settle_forever, name="yoke futures", daemon=True).start()
            self._has_thread = True
        ticket = next(self._tickets)
        self._unsettled[ticket] = future, lane
        self._endings.watch(future._outcome, ticket)

    def cancel_all(self) -> None:
        for future, _ in reversed(self._unsettled.copy().values()):
            future._outcome.cancel()

    def _settle_forever(self) -> None:
        while True:
            for ticket in self._endings.take():
                try:
                    self._unsettled.pop(ticket)[0]._settle()
                except BaseException:  # such as a callback's SystemExit
                    traceback.print_exc()


_settler = _Settler()
os.register_at_fork(after_in_child=_settler.reset)
# A device runs all its tasks before it closes, which would keep an interrupted program from ending.
atexit.register(_settler.cancel_all)
