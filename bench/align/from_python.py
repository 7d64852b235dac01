"""Times `yoke.align` on repeated pairs. Prints the seconds and each score.

Usage: from_python.py QUERIES TARGETS REPEATS scores|cigars, with one line for each sequence in the files.
"""

import sys
import time
from pathlib import Path

import yoke


def main(query_file: str, target_file: str, repeats: str, wanted: str) -> None:
    queries, targets = ((Path(path).read_text() * int(repeats)).split() for path in (query_file, target_file))
    seconds = []
    for _ in range(4):
        start = time.perf_counter()
        hits = yoke.align(
            queries, targets, match=2, mismatch=-1, gap_open=1, gap_extend=1, pairs=True, score_only=wanted == "scores"
        )
        seconds.append(time.perf_counter() - start)
        scores = [hit.score for hit in hits]
        del hits
    print(sorted(seconds[1:])[1], *scores)


if __name__ == "__main__":
    main(*sys.argv[1:])
