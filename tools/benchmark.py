"""Times devmem beside its peers, interleaved in one run.

Prints the median over the rounds of devmem's cost divided by the peer's, with its quartiles.
`tools/dev benchmark` sets up the peers, and runs every suite that needs no GPU. It keeps the rows,
unless --rounds is given, and `tools/dev benchmark --publish` writes them into the manual.
"""

from __future__ import annotations

import argparse
import importlib
import os
import statistics
import sys
import time
import timeit
import traceback
from functools import partial
from typing import Callable

import numpy as np

from benchmarks import Case, distance, results
from hardware.running import FAILURE

SUITES = (
    *("smollm2", "generation", "vad", "minilm", "tabular", "steps", "inference", "values"),
    *(
        "standin",
        "sizes",
        "startup",
        "workers",
        "cache",
        "limits",
        "operators",
        "buffers",
        "growth",
        "triton",
        "gpu",
        "provider",
    ),
)
_SECONDS_PER_SAMPLE = 0.005
_SECONDS_PER_CASE = 30
_FEWEST_ROUNDS = 9


def measure(case: Case, rounds: int | None = None) -> str:
    sides = _samplers(case)
    costs: tuple[list[float], list[float]] = [], []
    deadline = time.monotonic() + _SECONDS_PER_CASE
    for turn in range(rounds or case.rounds):
        for side in (0, 1) if turn % 2 else (1, 0):
            costs[side].append(sides[side]())
        if turn + 1 >= _FEWEST_ROUNDS and time.monotonic() > deadline:
            break
    _compare(case)  # again, on the paths that were timed
    quartiles = statistics.quantiles([ours / peer for ours, peer in zip(*costs)], n=4)
    low, median, high = (f"{it:.{2 + (quartiles[1] < 0.05)}f}" for it in quartiles)
    ours, peer = (_show(statistics.median(it), case.unit or "µs") for it in costs)
    return f"| {case.work} | {case.peer_name} | **{median}** | {low} to {high} | {ours} | {peer} |"


def _compare(case: Case) -> None:
    ours, peer = case.ours(), case.peer()
    outputs = (ours[1], peer[1]) if case.unit else (ours, peer)
    if case.tolerance:
        apart = distance(*outputs)
        assert apart <= case.tolerance, f"the results are {apart:.2g} apart"
    else:
        np.testing.assert_equal(*outputs)
    np.testing.assert_equal(*case.written())


def _samplers(case: Case) -> list[Callable[[], float]]:
    """For each side, a function that takes one sample of its cost."""
    _compare(case)
    if case.unit:
        return [lambda: case.ours()[0], lambda: case.peer()[0]]
    timeit.repeat(case.ours, number=1, repeat=5)  # as many as the peer's, to keep their turns alike
    number = max(1, int(_SECONDS_PER_SAMPLE / min(timeit.repeat(case.peer, number=1, repeat=5))))

    def sample(side: Callable[[], object]) -> float:
        return timeit.timeit(side, number=number) / number * 1e6

    return [partial(sample, case.ours), partial(sample, case.peer)]


def _show(cost: float, unit: str) -> str:
    if unit == "µs" and cost >= 1000:
        cost, unit = cost / 1000, "ms"
    return f"{cost:.{(cost < 100) + (cost < 10)}f} {unit}"


def report(case: Case, rounds: int | None) -> str | None:
    """Prints and returns the case's row, or else prints why it failed."""
    try:
        row = measure(case, rounds)
    except Exception as error:
        traceback.print_exc()
        print(f"{FAILURE}{case.work}: {' '.join(str(error).split())[:200]}", flush=True)
        return None
    print(row, flush=True)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--rounds", type=int, help="pairs of samples, in place of the case's own")
    parser.add_argument("--only", default="", help="run the cases whose name contains this")
    parser.add_argument("--keep", action="store_true", help="keep the rows for publishing")
    args = parser.parse_args()
    keeps = args.keep and not args.rounds
    if keeps and not results.product_code():
        print("These rows cannot be published: the product has uncommitted changes.", flush=True)
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    reported = []
    for name in args.suites:
        suite = importlib.import_module(f"benchmarks.{name}")
        print(f"\n{suite.__doc__}\n")
        print("| Work | Peer | Ratio | Quartiles | devmem | Peer |\n" + "|---" * 6 + "|")
        for case in (it for it in suite.cases() if args.only in it.work):
            reported.append(row := report(case, args.rounds))
            if row and keeps:
                results.keep(name, row)
    return int(not all(reported))


if __name__ == "__main__":
    sys.exit(main())
