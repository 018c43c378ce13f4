"""Checks that resident memory stays flat over very many runs, sessions or requests. Linux only.

    python tools/soak.py onnxruntime|triton

Exits with 1 if it grows by over 1 MiB between the end of a load's first tenth and its end.
"""

from __future__ import annotations

import contextlib
import gc
import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Callable

import numpy as np

import tiny_models
import triton_models
from devmem import OrtError, ort

LIMIT = 2**20
GATHER = "g (float[3] x, int64[1] i) => (float[1] y) { y = Gather(x, i) }"
Load = tuple[Callable[[int], object], int, str]


def resident_bytes() -> int:
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def growth(step: Callable[[int], object], count: int) -> int:
    for turn in range(count):
        if turn == count // 10:
            before = resident_bytes()
        step(turn)
    return resident_bytes() - before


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


def main() -> int:
    suites = {"onnxruntime": onnxruntime, "triton": triton}
    if sys.argv[1:] not in [[name] for name in suites]:
        sys.exit(__doc__)
    worst = 0
    for step, count, name in suites[sys.argv[1]]():
        grown = growth(step, count)
        worst = max(worst, grown)
        print(f"{count:,} {name}: {grown / 1024:+.0f} KiB", flush=True)
    return 1 if worst > LIMIT else 0


if __name__ == "__main__":
    sys.exit(main())
