"""A Python-backend model that returns its input, beside NVIDIA's in-process package and gRPC."""

from __future__ import annotations

import contextlib
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import triton_models
from benchmarks import Case
from devmem import triton
from devmem.triton._python_backend import stub, workspace

MODEL = "same"


def cases() -> Iterator[Case]:
    with contextlib.ExitStack() as stack:
        repository = triton_models.write(
            Path(stack.enter_context(tempfile.TemporaryDirectory())), MODEL, "slow"
        )
        server = stack.enter_context(triton.Server(model_repository=repository))
        model = server.model(MODEL)
        official, client = _peers(stack, repository)
        for label, nbytes in (("16 B", 16), ("4 MiB", 2**22)):
            x = np.arange(nbytes // 4, dtype=np.float32)
            ours, work = partial(_run, model, x), f"`run` of {label}"
            yield Case(work, "`tritonserver`'s `infer`", ours, partial(_infer, official, x))
            yield Case(work, "gRPC on loopback", ours, partial(_call, client, x))
        both = (partial(_infer, it, np.ones(4, np.float32)) for it in (model, official))
        yield Case("`infer` of 16 B", "`tritonserver`'s `infer`", next(both), next(both))
        slow = server.model("slow")
        many, few = (partial(_in_flight, slow, count) for count in (10_000, 100))
        yield Case("A request among 10,000 in flight", "Among 100", many, few, unit="µs")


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
