"""Times a small alignment on a server that is idle, and then busy with each tool in turn.

Usage: small_job.py YOKE
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

DEMO = Path(__file__).resolve().parents[2] / "demo"
DEVICE = ["--device", "unix:socket"]
LONG_JOBS = [
    "align long.fa other.fa --score-only",
    "align long.fa other.fa --mode global",
    "heat --size 300x300x300 --steps 1000000",
    f"solvate run {DEMO}/simulated_butanol.prmtop {DEMO}/simulated_butanol.pdb --waters 2000 --steps 1000000 -o run",
    *(f"npb {name} --class B" for name in ("bt", "sp", "lu")),
    "npb mg --class C",
    "npb ep --class C",
]


@contextmanager
def running(*command: str) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            time.sleep(1)
            yield process
        finally:
            process.kill()


def time_small_job(yoke: str, label: str) -> None:
    times = []
    for _ in range(10):
        start = time.perf_counter()
        subprocess.run([yoke, "align", "short.fa", "short.fa", *DEVICE], capture_output=True, check=True)
        times.append(1000 * (time.perf_counter() - start))
    print(f"median {statistics.median(times):4.0f} ms, longest {max(times):4.0f} ms: {label}")


def main(yoke: str) -> None:
    with running(yoke, "serve", "--listen", "unix:socket"):
        for name, length in ("short", 100), ("long", 1_000_000), ("other", 1_000_000):
            Path(f"{name}.fa").write_text(f">{name}\n{''.join(random.Random(name).choices('ACGT', k=length))}\n")
        time_small_job(yoke, "idle")
        for job in LONG_JOBS:
            with running(yoke, *job.split(), *DEVICE) as client:
                time_small_job(yoke, job)
                if client.poll() is not None:
                    sys.exit("the long job has ended too early")


if __name__ == "__main__":
    program = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(str(program))
