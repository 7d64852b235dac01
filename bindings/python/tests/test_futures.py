import asyncio
import concurrent.futures
import queue
import sys

import numpy as np
import pytest

import yoke


def test_wait_and_as_completed_see_tasks_end(device, gate):
    quick = device.download(device.upload([1]))
    held = gate.hold(device)
    done, running = concurrent.futures.wait([held, quick], return_when="FIRST_COMPLETED")
    assert (done, running) == ({quick}, {held})
    assert not held.done()
    with pytest.raises(concurrent.futures.TimeoutError):
        held.result(0.01)
    gate.open()
    assert set(concurrent.futures.as_completed([held, quick])) == {held, quick}


def test_await_leaves_the_loop_free(device, gate):
    async def main():
        stream = device.stream()
        buffer = device.upload([7])
        gate.hold(stream)
        asyncio.get_running_loop().call_soon(gate.open)
        return await asyncio.gather(stream.download(buffer), stream.mark())

    assert asyncio.run(main()) == [[7], None]


def test_a_callback_may_wait_for_another_task(device, gate):
    buffer = device.upload([7])
    heard = queue.Queue()
    gate.hold(device).add_done_callback(lambda _: heard.put(buffer.numpy()))  # and the future is dropped
    gate.open()
    assert heard.get(timeout=60) == [7]


def test_a_failure_reaches_the_future_and_its_dependants(device):
    y = device.allocate(1, np.float32)
    failed = device.submit("test.saxpy", 1, [1, 2], y)
    assert isinstance(failed.exception(), yoke.InvalidArgument)
    with pytest.raises(yoke.TaskFailed, match="the lengths differ"):
        device.submit("test.saxpy", 1, [1], device.allocate(1, np.float32), after=failed).result()
    device.clear_failure(y)
    assert y.numpy() == [0]


def test_cancelling_stops_a_waiting_task_and_asks_a_running_one(device, gate):
    stream = device.stream()
    running, waiting = gate.hold(stream), gate.hold(stream)
    dependant = stream.mark()
    assert waiting.cancel()
    assert waiting.cancelled()
    running.cancel()
    assert isinstance(dependant.exception(), yoke.Cancelled)
    assert not dependant.cancelled()
    assert concurrent.futures.wait([running, waiting], 60).not_done == set()
    with pytest.raises(concurrent.futures.CancelledError):
        running.result()


def test_many_threads_share_a_buffer(device):
    total = device.allocate(1, np.float32)
    with concurrent.futures.ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda n: device.submit("test.saxpy", n, [1], total).result(), range(1000)))
    assert total.numpy() == [499_500]


def test_a_callback_that_exits_harms_no_other_future(device, gate):
    held = gate.hold(device)
    held.add_done_callback(sys.exit)
    gate.open()
    assert not concurrent.futures.wait([device.submit("yoke.mark", after=held)], 60).not_done
