"""Threads, signals, forks and exits."""

import multiprocessing
import signal
import subprocess
import sys
import threading
import time

import pytest

import yoke

# Calls that would run for minutes, or for ever, unless they are interrupted.
ENDLESS = {
    "align": "yoke.align('ACGT' * 2_000_000, 'AGCT' * 2_000_000, gap_open=5)",
    "score_trees": "yoke.score_trees(demo + '/simulated_alignment.nex', [demo + '/simulated_tree.nwk'] * 100_000,"
    " 'GTR+G4', optimize='all')",
    "heat": "yoke.heat(size=(100, 100, 100), steps=10**9)",
    "solvate": "yoke.solvate(demo + '/simulated_butanol.prmtop', demo + '/simulated_butanol.pdb', steps=10**9)",
    "result": "device.submit('test.hold', b'never\\0').result()",
    "full queue": "[device.submit('test.hold', b'never\\0') for _ in range(10_000)]",
}


def start(script, demo, plugin):
    head = f"import threading, time, yoke; demo = '{demo}'; device = yoke.open(plugins=['{plugin}'])\n"
    return subprocess.Popen([sys.executable, "-c", head + script], stdout=subprocess.PIPE, stderr=subprocess.PIPE)


@pytest.mark.parametrize("call", ENDLESS)
def test_other_threads_run_and_ctrl_c_ends_the_call(call, demo, plugin):
    script = f"""
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits none
threading.Timer(0.3, lambda: print(flush=True)).start()
try:
    {ENDLESS[call]}
finally:
    print(yoke.align("ACGT", "ACGT")[0].score)
"""
    with start(script, demo, plugin) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            output, errors = process.communicate(timeout=60)
        finally:
            process.kill()
    assert (output, errors.splitlines()[-1]) == (b"8\n", b"KeyboardInterrupt")


def test_a_future_outlasts_an_interrupt_at_any_moment(demo, plugin):
    script = """
import concurrent.futures, signal
signal.signal(signal.SIGALRM, signal.default_int_handler)
buffer = device.upload([7])
future = device.download(buffer)
for attempt in range(300):
    try:
        signal.setitimer(signal.ITIMER_REAL, 1e-4 + attempt * 1e-6)
        while True:
            future = device.download(buffer)
            future.result()
    except KeyboardInterrupt:
        assert not concurrent.futures.wait([future], 30).not_done
        assert future.result() == [7]
"""
    with start(script, demo, plugin) as process:
        errors = process.communicate(timeout=120)[1]
    assert process.returncode == 0, errors


def test_a_program_ends_cleanly_while_daemon_threads_work(demo, plugin):
    threads = "".join(
        f"threading.Thread(target=lambda: {ENDLESS[call]}, daemon=True).start()\n" for call in ["align", "heat"]
    )
    script = f"device.submit('test.hold', b'never\\0')\n{threads}time.sleep(0.2)"
    with start(script, demo, plugin) as process:
        assert process.communicate(timeout=60) == (b"", b"")
    assert process.returncode == 0


def in_child(number):
    return yoke.align("A" * number, "AAAA")[0], yoke.open().upload([number]).numpy()[0]


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing_after_and_during_use(method):
    expected = [in_child(number) for number in range(1, 7)]
    stop = threading.Event()

    def keep_busy():
        while not stop.is_set():
            in_child(4)
            time.sleep(0.001)

    busy = threading.Thread(target=keep_busy)
    busy.start()
    try:
        with multiprocessing.get_context(method).Pool(2, maxtasksperchild=1 if method == "fork" else None) as pool:
            assert pool.map_async(in_child, range(1, 7), 1).get(60) == expected
            with pytest.raises(yoke.BadInput):
                pool.apply(yoke.align, ("A!", "A"))
    finally:
        stop.set()
        busy.join()
    assert in_child(1) == expected[0]


def test_an_inherited_handle_is_refused_in_the_child_and_works_on_in_the_parent():
    buffer = yoke.open().upload([7])

    def child():
        with pytest.raises(yoke.InvalidOperation, match="fork"):
            buffer.numpy()

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0
    assert buffer.numpy() == [7]
