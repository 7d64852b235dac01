"""Times a search on a pool of two one-core servers, over networks with different delays. It needs root.

Usage: distant_hosts.py YOKE QUERIES TARGETS
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests/installed"))
from network import Network  # type: ignore[import-not-found]

# The delay each way in seconds, and the share of packets that are lost.
CONDITIONS = [(0.0, 0.0), (0.001, 0.0), (0.02, 0.0), (0.001, 0.01)]
ROUNDS = 3


def main(yoke: str, queries: str, targets: str) -> None:
    search = [yoke, "align", queries, targets, "--top", "10", "--quiet"]
    expected = subprocess.check_output(search, text=True)
    times: dict[tuple[float, float], list[float]] = {condition: [] for condition in CONDITIONS}
    with tempfile.TemporaryDirectory() as folder, closing(Network(3)) as network:
        os.environ["XDG_CONFIG_HOME"] = folder
        for host in network.hosts[1:]:
            address = f"tcp://{host.address}:7411"
            server = host.start(yoke, "serve", "--listen", address, "--threads", 1, stderr=subprocess.PIPE)
            server.stderr.readline()
            search += ["--device", address]
        for condition in CONDITIONS * ROUNDS:
            network.delay, network.loss = condition
            start = time.perf_counter()
            if network.hosts[0].start(*search, stdout=subprocess.PIPE).communicate()[0] != expected:
                sys.exit("the servers give other hits than a local run")
            times[condition].append(time.perf_counter() - start)
    for (delay, loss), seconds in times.items():
        share = statistics.median(times[CONDITIONS[0]]) / statistics.median(seconds)
        print(f"{1000 * delay:2.0f} ms each way, {loss:.0%} lost: {statistics.median(seconds):.2f} s, {share:.0%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
