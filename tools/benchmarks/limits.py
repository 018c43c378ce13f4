"""MiniLM in a process held to one CPU, beside the official onnxruntime package. Linux only."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import onnxruntime
from huggingface_hub import hf_hub_download

from benchmarks import Case
from benchmarks.inference import session_of
from benchmarks.minilm import tokens
from devmem import ort

_RUNS = 20  # in each sample, so that it spans several of the quota's periods


def cases() -> Iterator[Case]:
    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")

    def case(limit: str, peer: str, threads: int | None) -> Case:
        sessions = session_of(ort, path, None), session_of(onnxruntime, path, threads)
        ours, theirs = (partial(_run, it) for it in sessions)
        return Case(f"{_RUNS} runs under {limit}", peer, ours, theirs)

    with _mask_of_one_cpu():
        yield case("a mask of one CPU", "One thread", 1)
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(_quota_of_one_cpu())
        except OSError as error:
            print(f"No rows for a quota, which needs a cgroup of its own: {error}", file=sys.stderr)
            return
        yield case("a quota of one CPU", "One thread", 1)
        yield case("a quota of one CPU", "Default threads", None)


def _run(session: Any) -> Any:
    feed = tokens(1)
    return [session.run(None, feed) for _ in range(_RUNS)][-1]


@contextlib.contextmanager
def _mask_of_one_cpu() -> Iterator[None]:
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(before)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@contextlib.contextmanager
def _quota_of_one_cpu() -> Iterator[None]:
    """Moves this process into a new cgroup below its own, and back."""
    rows = [it.split(":", 2) for it in Path("/proc/self/cgroup").read_text().splitlines()]
    v1 = [f"cpu{path}" for _, controllers, path in rows if "cpu" in controllers.split(",")]
    parent = Path(f"/sys/fs/cgroup/{v1[0] if v1 else rows[-1][2]}")
    group = parent / f"devmem-benchmark-{os.getpid()}"
    with contextlib.ExitStack() as stack:
        group.mkdir()
        stack.callback(group.rmdir)
        (group / ("cpu.cfs_quota_us" if v1 else "cpu.max")).write_text("100000")  # a whole period
        (group / "cgroup.procs").write_text("0")
        stack.callback((parent / "cgroup.procs").write_text, "0")
        yield
