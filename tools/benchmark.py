"""Times devmem beside the official onnxruntime package, interleaved in one process.

    python tools/benchmark.py [--rounds N] [--only TEXT]

Prints the median over the rounds of devmem's time divided by the peer's, with its quartiles.
"""

from __future__ import annotations

import argparse
import os
import platform
import statistics
import timeit
from collections.abc import Iterator
from functools import partial
from typing import Any, Callable, NamedTuple

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime

import tiny_models
from devmem import Buffer, ort

_SECONDS_PER_SAMPLE = 0.01


class Case(NamedTuple):
    """The callables return their results, or else leave them in `written`. They must agree."""

    work: str
    peer_name: str
    ours: Callable[[], Any]
    peer: Callable[[], Any]
    written: tuple[Any, Any] = (None, None)


def cases() -> Iterator[Case]:
    for name, model in (("1 in, 1 out", tiny_models.double), ("3 in, 2 out", tiny_models.mix)):
        yield _run(f"`run`, {name}, static shapes", model("1, 4"))
        yield _run(f"`run`, {name}, dynamic shapes", model("N, 4"))
        yield _run(f"`run`, {name}, Buffers in", model("1, 4"), Buffer.from_array)
        yield _prepared(f"Prepared call, {name}", model("1, 4"))


def _sessions(model: bytes) -> tuple[ort.InferenceSession, Any, dict[str, Any]]:
    ours = ort.InferenceSession(model)
    peer = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    random = np.random.default_rng(0)
    return ours, peer, {it.name: random.random((1, 4), np.float32) for it in ours.get_inputs()}


def _run(work: str, model: bytes, convert: Callable[[Any], Any] = np.asarray) -> Case:
    ours, peer, feed = _sessions(model)
    our_feed = {name: convert(array) for name, array in feed.items()}
    return Case(work, "`run`", partial(ours.run, None, our_feed), partial(peer.run, None, feed))


def _prepared(work: str, model: bytes) -> Case:
    ours, peer, feed = _sessions(model)
    names = [it.name for it in ours.get_outputs()]
    our_results, peer_results = ([np.zeros((1, 4), np.float32) for _ in names] for _ in range(2))
    call = ours.prepare(feed, dict(zip(names, our_results)))
    binding = peer.io_binding()
    for name, array in feed.items():
        binding.bind_cpu_input(name, array)
    for name, array in zip(names, peer_results):
        binding.bind_ortvalue_output(name, onnxruntime.OrtValue.ortvalue_from_numpy(array))
    run = partial(peer.run_with_iobinding, binding)
    return Case(work, "`run_with_iobinding`", call, run, (our_results, peer_results))


def measure(case: Case, rounds: int) -> str:
    for _ in range(3):  # the first runs take a different path from the later ones
        np.testing.assert_equal(case.ours(), case.peer())
        np.testing.assert_equal(*case.written)
    number = max(1, int(_SECONDS_PER_SAMPLE / (timeit.timeit(case.peer, number=10) / 10)))
    times: dict[Callable[[], Any], list[float]] = {case.ours: [], case.peer: []}
    for turn in range(rounds):
        for side in (case.ours, case.peer)[:: 1 if turn % 2 else -1]:
            times[side].append(timeit.timeit(side, number=number) / number)
    ratios = [ours / peer for ours, peer in zip(*times.values())]
    low, median, high = statistics.quantiles(ratios, n=4)
    ours, peer = (statistics.median(it) * 1e6 for it in times.values())
    return (
        f"| {case.work} | {case.peer_name} | **{median:.2f}** | {low:.2f} to {high:.2f} "
        f"| {ours:.2f} | {peer:.2f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--rounds", type=int, default=41)
    parser.add_argument("--only", default="", help="run the cases whose name contains this")
    args = parser.parse_args()
    print(
        f"Python {platform.python_version()}, numpy {np.__version__}, libonnxruntime "
        f"{ort.get_version_string()}, onnxruntime {onnxruntime.__version__}\n"
    )
    print("| Work | Peer | Ratio | Quartiles | devmem, µs | Peer, µs |\n" + "|---" * 6 + "|")
    for case in cases():
        if args.only in case.work:
            print(measure(case, args.rounds), flush=True)


if __name__ == "__main__":
    main()
