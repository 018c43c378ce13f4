"""Serves MiniLM under `gunicorn --preload`, for a test and a benchmark. Linux only."""

from __future__ import annotations

import http.client
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

WORKERS = 4
_APPLICATION = """
import hashlib, os
import numpy as np, onnxruntime

options = onnxruntime.SessionOptions()
if {threads}:
    options.intra_op_num_threads = {threads}
session = onnxruntime.InferenceSession({model!r}, options)

def application(environ, start_response):
    ids = np.arange(1000, 1032).reshape(1, 32)
    feed = dict(input_ids=ids, attention_mask=ids // ids, token_type_ids=ids * 0)
    digest = hashlib.sha256(session.run(None, feed)[0].tobytes()).hexdigest()
    compiled = "onnxruntime_pybind11_state" in open("/proc/self/maps").read()
    start_response("200 OK", [])
    return [f"{{os.getpid()}} {{digest}} {{compiled}}".encode()]
"""


def serve(
    gunicorn: Sequence[str], variables: Mapping[str, str], model: str, threads: int
) -> tuple[set[str], set[str], float]:
    """Asks until every worker has answered. With 0 `threads`, the session has default options.

    Returns the digests of their results, whether each had the official compiled module loaded, and
    the workers' total proportional set size in MiB.
    """
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        Path(folder, "served.py").write_text(_APPLICATION.format(model=model, threads=threads))
        port, descriptor = listener.getsockname()[1], listener.fileno()
        flags = ["--preload", f"--workers={WORKERS}", f"--bind=fd://{descriptor}"]
        command = [*gunicorn, *flags, "--log-level=warning", "--graceful-timeout=2", "served"]
        with subprocess.Popen(command, cwd=folder, env=variables, pass_fds=[descriptor]) as server:
            listener.close()  # so that a request fails if the server has
            try:
                pids, digests, compiled = map(set, zip(*_ask_every_worker(port)))
                return digests, compiled, sum(map(mebibytes_of, pids))
            finally:
                server.terminate()


def _ask_every_worker(port: int) -> list[list[str]]:
    answers: list[list[str]] = []
    deadline = time.monotonic() + 120
    with ThreadPoolExecutor(2 * WORKERS) as pool:
        while len({pid for pid, *_ in answers}) < WORKERS:
            if time.monotonic() > deadline:
                raise TimeoutError("some worker never answered")
            answers += pool.map(_ask, [port] * 8 * WORKERS)
    return answers


def _ask(port: int) -> list[str]:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    try:
        connection.request("GET", "/")
        response = connection.getresponse()
        if response.status != 200:
            raise RuntimeError(f"the server answered {response.status}")
        return response.read().decode().split()
    finally:
        connection.close()


def mebibytes_of(pid: int | str) -> float:
    """The proportional set size of a process."""
    return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]) / 1024
