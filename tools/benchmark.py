"""Times devmem beside its peers, interleaved in one process.

    python tools/benchmark.py [--gpu] [--rounds N] [--only TEXT]

Prints the median over the rounds of devmem's time divided by the peer's, with its quartiles.
"""

from __future__ import annotations

import argparse
import importlib
import os
import platform
import statistics
import timeit

import numpy as np

from benchmarks import Case

_SECONDS_PER_SAMPLE = 0.01


def measure(case: Case, rounds: int) -> str:
    for _ in range(3):  # the first runs take a different path from the later ones
        np.testing.assert_equal(case.ours(), case.peer())
        np.testing.assert_equal(*case.written())
    number = max(1, int(_SECONDS_PER_SAMPLE / (timeit.timeit(case.peer, number=5) / 5)))
    times: tuple[list[float], list[float]] = [], []
    sides = list(zip((case.ours, case.peer), times))
    for turn in range(rounds):
        for side, samples in sides[:: 1 if turn % 2 else -1]:
            samples.append(timeit.timeit(side, number=number) / number)
    low, median, high = statistics.quantiles([ours / peer for ours, peer in zip(*times)], n=4)
    ours, peer = (statistics.median(samples) * 1e6 for samples in times)
    return (
        f"| {case.work} | {case.peer_name} | **{median:.2f}** | {low:.2f} to {high:.2f} "
        f"| {ours:.1f} | {peer:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--gpu", action="store_true", help="the cases that need a GPU and CuPy")
    parser.add_argument("--rounds", type=int, default=41)
    parser.add_argument("--only", default="", help="run the cases whose name contains this")
    args = parser.parse_args()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    suite = importlib.import_module("benchmarks.gpu" if args.gpu else "benchmarks.inference")
    print(f"Python {platform.python_version()}, numpy {np.__version__}, {suite.versions()}\n")
    print("| Work | Peer | Ratio | Quartiles | devmem, µs | Peer, µs |\n" + "|---" * 6 + "|")
    for case in suite.cases():
        if args.only in case.work:
            print(measure(case, args.rounds), flush=True)


if __name__ == "__main__":
    main()
