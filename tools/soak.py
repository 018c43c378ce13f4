"""Checks that a process stays the same size over very many runs, sessions or requests. Linux only.

    python tools/soak.py onnxruntime|triton

Exits with 1 if it gains a descriptor, a thread, or over 1 MiB of resident memory between the end of
a load's first tenth and its end.
"""

from __future__ import annotations

import contextlib
import gc
import logging
import os
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Callable

import numpy as np

import tiny_models
import triton_models
from devmem import OrtError, TritonError, ort
from stressing import remains

LIMIT = 2**20
GATHER = "g (float[3] x, int64[1] i) => (float[1] y) { y = Gather(x, i) }"
Load = tuple[Callable[[int], object], int, str]


def resident_bytes() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def sizes() -> list[int]:
    time.sleep(0.2)  # for the threads that are ending
    return [resident_bytes(), len(remains.descriptors()), len(remains.threads())]


def growth(step: Callable[[int], object], count: int) -> list[int]:
    """In bytes, descriptors and threads."""
    for turn in range(count):
        if turn == count // 10:
            before = sizes()
        step(turn)
    return [now - then for now, then in zip(sizes(), before)]


def onnxruntime() -> Iterator[Load]:
    logging.getLogger("devmem.ort").addHandler(logging.NullHandler())
    model, rows = tiny_models.double(), np.ones((500, 4), np.float32)
    session, gather = ort.InferenceSession(model), ort.InferenceSession(tiny_models.build(GATHER))

    def run(turn: int) -> None:
        """Steady shapes, changing shapes and `out=`, which are the three paths of `run`."""
        x = rows[: 1 if turn % 2 else turn % 499]
        session.run(None, {"x": x}, out=None if turn % 10 else {})

    def fail(turn: int) -> None:
        with contextlib.suppress(OrtError):
            gather.run(None, {"x": rows[0, : 3 + turn % 2], "i": np.array([9])})
            sys.exit("a run that should fail did not")

    def load(turn: int) -> None:
        ort.InferenceSession(model).run(None, {"x": rows})

    yield run, 1_000_000, "runs"
    yield fail, 100_000, "failing runs"
    yield load, 1_000, "sessions"


def triton() -> Iterator[Load]:
    from devmem.triton import Server

    x = np.ones(4, np.float32)
    with tempfile.TemporaryDirectory() as folder:
        triton_models.write(Path(folder), "plain")
        with Server(model_repository=folder) as server:
            model = server.model("plain")
            yield lambda turn: model.run({"x": x}), 100_000, "requests"
    with Server() as server:
        yield from _served(server)


def _served(server: Any) -> Iterator[Load]:
    x, kept = np.ones((1, 4), np.float32), deque[Any](maxlen=10)
    tensors = {"inputs": {"x": ("float32", [-1])}, "outputs": {"y": ("float32", [-1])}}

    def double(x: Any) -> dict[str, Any]:
        kept.append(x)
        if x.shape[1] == 1:
            raise ValueError("no good")
        return {"y": x + x if x.shape[1] > 2 else x[0]}

    def repeat(x: Any, request: object) -> Iterator[dict[str, Any]]:
        yield from [{"y": x}] * 3

    function = server.add_model("double", double, **tensors, max_batch_size=8)
    stream = server.add_model("repeat", repeat, **tensors)

    def request(turn: int) -> None:
        """Of each ten, one raises, one gives a wrong shape, and one of two streams is dropped."""
        kind = turn % 10
        if kind in (1, 2):
            with contextlib.suppress(TritonError):
                function.run({"x": x[:, :kind]})
                sys.exit("a request that should fail did not")
        elif kind in (3, 4):
            (next if kind == 3 else list)(stream.infer(inputs={"x": x[0]}))
        else:
            function.run({"x": x})

    def add(turn: int) -> None:
        server.add_model("guest", double, **tensors, max_batch_size=8).run({"x": x})
        server.unload("guest", wait_until_unloaded=True, polling_interval=0.001)

    yield request, 100_000, "requests to functions"
    for turn in range(300):  # each has a new thread, and the first 256 keep their thread states
        add(turn)
    yield add, 1_000, "functions added and unloaded"


def main() -> int:
    suites = {"onnxruntime": onnxruntime, "triton": triton}
    if sys.argv[1:] not in [[name] for name in suites]:
        sys.exit(__doc__)
    is_flat = True
    for step, count, name in suites[sys.argv[1]]():
        nbytes, descriptors, threads = growth(step, count)
        is_flat &= nbytes <= LIMIT and descriptors <= 0 and threads <= 0
        grown = f"{nbytes / 1024:+.0f} KiB, {descriptors:+} descriptors, {threads:+} threads"
        print(f"{count:,} {name}: {grown}", flush=True)
    return 0 if is_flat else 1


if __name__ == "__main__":
    sys.exit(main())
