"""Triton: the client beside NVIDIA's own and gRPC, and `add_model` beside the Python backend."""

from __future__ import annotations

import asyncio
import contextlib
import os
import socket
import subprocess
import tempfile
import time
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Callable

import numpy as np

import triton_models
from benchmarks import Case
from devmem import ort, triton
from devmem.triton._python_backend import stub, workspace

MODEL = "same"
_BACKEND = "Python backend"
_SIZES = {"16 B": 16, "4 MiB": 2**22}


def cases() -> Iterator[Case]:
    yield from _clients()
    with tempfile.TemporaryDirectory() as folder:
        explicit = triton.ModelControlMode.EXPLICIT
        with triton.Server(model_repository=folder, model_control_mode=explicit) as server:
            yield from _functions(server, Path(folder))
            yield from _minilm(server, Path(folder))


def _clients() -> Iterator[Case]:
    """Each side calls a Python-backend model that returns its input."""
    with contextlib.ExitStack() as stack:
        repository = triton_models.write(
            Path(stack.enter_context(tempfile.TemporaryDirectory())), MODEL, "slow"
        )
        server = stack.enter_context(triton.Server(model_repository=repository))
        model = server.model(MODEL)
        official, client = _peers(stack, repository)
        for label, nbytes in _SIZES.items():
            x = np.arange(nbytes // 4, dtype=np.float32)
            ours, work = partial(_run, model, x), f"A request of {label}"
            yield Case(work, "`tritonserver`'s `infer`", ours, partial(_infer, official, x))
            yield Case(work, "gRPC on loopback", ours, partial(_call, client, x))
        both = (partial(_infer, it, np.ones(4, np.float32)) for it in (model, official))
        yield Case(
            "A request of 16 B by `infer`", "`tritonserver`'s `infer`", next(both), next(both)
        )
        slow = server.model("slow")
        many, few = (partial(_in_flight, slow, count) for count in (10_000, 100))
        yield Case("A request among 10,000 in flight", "Among 100", many, few, unit="µs")


def _functions(server: triton.Server, repository: Path) -> Iterator[Case]:
    triton_models.write(repository, MODEL)
    vector = "float32", [-1]
    add = partial(
        server.add_model, "added", lambda x: {"y": x}, inputs={"x": vector}, outputs={"y": vector}
    )
    loads = add, partial(server.load, MODEL)
    ours, peer = (partial(_load, server, it) for it in loads)
    yield Case("Loading a served function", _BACKEND, ours, peer, unit="µs", rounds=15)
    models = [load() for load in loads]
    for label, nbytes in _SIZES.items():
        ours, peer = (partial(_run, it, np.arange(nbytes // 4, dtype=np.float32)) for it in models)
        yield Case(f"{label} through a served function", _BACKEND, ours, peer)
    ours, peer = partial(_in_a_row, ours), partial(_in_a_row, peer)
    yield Case("4 MiB through a served function, 50 in a row", _BACKEND, ours, peer, unit="µs")
    for model in models:
        server.unload(model, wait_until_unloaded=True)


def _in_a_row(call: Callable[[], Any]) -> tuple[float, Any]:
    """A usual sample has one or two large requests, which meet caches that the peer has filled."""
    return timeit.timeit(call, number=50) / 50 * 1e6, call()


def _load(server: triton.Server, load: Callable[[], triton.Model]) -> tuple[float, Any]:
    """Neither the request that checks the model nor its unloading is counted."""
    started = time.perf_counter()
    model = load()
    elapsed = time.perf_counter() - started
    result = _run(model, np.arange(4, dtype=np.float32))
    server.unload(model, wait_until_unloaded=True)
    return elapsed * 1e6, result


def _minilm(server: triton.Server, repository: Path) -> Iterator[Case]:
    """Each side has one instance and the same session options.

    Only a full batch runs, so both form the same two batches, and their results are identical.
    """
    from huggingface_hub import hf_hub_download

    from benchmarks.inference import session_of
    from benchmarks.minilm import tokens

    path = hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    triton_models.write_minilm(repository, path, max_batch_size=16, batch_delay=60)
    models = (
        server.add_model("added", session_of(ort, path), max_batch_size=16, batch_delay=60),
        server.load("minilm"),
    )
    requests = [{name: it[[row]] for name, it in tokens(32).items()} for row in range(32)]

    async def together(model: triton.Model) -> list[Any]:
        responses = await asyncio.gather(*map(model.arun, requests))
        return [it["last_hidden_state"].as_numpy() for it in responses]

    with contextlib.closing(asyncio.new_event_loop()) as loop:
        ours, peer = (
            partial(lambda it: loop.run_until_complete(together(it)), it) for it in models
        )
        yield Case("Served MiniLM, 32 requests at once", _BACKEND, ours, peer)


def _run(model: triton.Model, x: Any) -> Any:
    return model.run({"x": x})["y"].as_numpy()


def _infer(model: Any, x: Any) -> Any:
    (response,) = model.infer(inputs={"x": x})
    return np.from_dlpack(response.outputs["y"])


def _call(client: Any, x: Any) -> Any:
    import tritonclient.grpc

    given = tritonclient.grpc.InferInput("x", x.shape, "FP32").set_data_from_numpy(x)
    return client.infer(MODEL, [given]).as_numpy("y")


def _in_flight(model: triton.Model, count: int) -> tuple[float, set[bytes]]:
    """The model sleeps until all have been sent, and that wait is not counted."""
    gate = model.infer(inputs={"x": [0.1 + count * 4e-4]})
    inputs, started = {"x": np.zeros(4, np.float32)}, time.perf_counter()
    requests = [model.infer(inputs=inputs) for _ in range(count)]
    sending = time.perf_counter() - started
    next(gate)
    started = time.perf_counter()
    results = {it.outputs["y"].get_owned_slice() for responses in requests for it in responses}
    return (sending + time.perf_counter() - started) * 1e6 / count, results


def _peers(stack: contextlib.ExitStack, repository: Path) -> tuple[Any, Any]:
    """Both run the library and the backend that devmem runs."""
    import tritonclient.grpc
    import tritonserver

    path, space = triton.get_library_path(), workspace.Workspace()
    wheel, libraries = stub.find_wheel(path), Path(path).resolve().parent
    assert wheel is not None, "this needs the nvidia-pytriton wheel"
    stack.callback(space.abandon)
    backends = stub.make_backends(space, wheel, libraries, None)
    shared_memory = {"shm-region-prefix-name": f"{space.shared_memory_prefix}official"}
    official = tritonserver.Server(
        model_repository=str(repository),
        backend_directory=backends,
        backend_configuration={"python": shared_memory},
    ).start(wait_until_ready=True)
    stack.callback(official.stop)

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen(
        [
            wheel / "bin" / "tritonserver",
            f"--model-repository={repository}",
            f"--backend-directory={backends}",
            f"--backend-config=python,shm-region-prefix-name={space.shared_memory_prefix}grpc",
            *("--allow-http=false", "--allow-metrics=false"),
            *("--grpc-address=127.0.0.1", f"--grpc-port={port}"),
        ],
        env={**os.environ, "LD_LIBRARY_PATH": str(libraries)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    stack.enter_context(server)
    stack.callback(server.terminate)
    direct = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
    client = tritonclient.grpc.InferenceServerClient(f"127.0.0.1:{port}", channel_args=direct)
    stack.callback(client.close)
    for _ in range(600):
        with contextlib.suppress(tritonclient.grpc.InferenceServerException):
            if client.is_model_ready(MODEL):
                return official.model(MODEL), client
        time.sleep(0.1)
    raise TimeoutError("the gRPC server did not start")
