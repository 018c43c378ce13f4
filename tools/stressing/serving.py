"""Actions on a Triton server, which is stopped while they go on."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

import triton_models
from devmem import Buffer, ForkError, triton
from stressing import served
from stressing.served import unless_stopped
from stressing.world import Action, World, WrongResultError, expect


def start(world: World, has_stubs: bool, python: str | None) -> None:
    """With no stubs, functions stand in for the Python backend's models."""
    repository = world.folder / "repository"
    if has_stubs:
        if not repository.exists():
            triton_models.write(repository, "plain", "stream")
        world.server = triton.Server(model_repository=repository, python_executable=python).start()
    else:
        world.server = triton.Server().start()
        world.server.add_model("plain", lambda x: {"y": x + x}, **served.X_TO_Y)
        world.server.add_model("stream", _stream, **served.X_TO_Y)
    served.add_models(world)


def _stream(x: Any) -> Iterator[dict[str, Any]]:
    for number in range(int(x[0])):
        yield {"y": [number]}


def request(world: World, random: Random) -> None:
    """The output is shelved, since it must outlast the server."""
    x, memory = np.arange(random.choice([1, 7, 20_000]), dtype=np.float32), world.memory(random)
    x += random.randrange(1000)
    wanted, choice = (x + x).tobytes(), random.random()
    with unless_stopped(world, memory):
        model = world.server.model("plain")
        if choice < 0.4:
            y = model.run({"x": x})["y"]
        elif choice < 0.7:
            y = model.run({"x": x}, output_memory_type=memory)["y"]
        else:
            with Buffer.from_array(x, memory) as given:
                responses = model.infer(inputs={"x": given})
            if choice < 0.85:
                return  # which cancels it
            y = next(responses).outputs["y"]
        expect("a response", y.get_owned_slice(), wanted)
        world.buffers.put(random, Buffer.wrap(y).view(dtype="uint8"), wanted)


def read_stream(world: World, random: Random) -> None:
    """Reads some or all of the responses, and drops the rest."""
    count = random.randrange(12)
    wanted = random.randint(0, count)
    with unless_stopped(world):
        responses = world.server.model("stream").infer(inputs={"x": np.array([count], np.float32)})
        found = [it.outputs["y"].item() for _, it in zip(range(wanted), responses) if it.outputs]
        expect("a stream", found, list(range(len(found) if world.server.closed else wanted)))


def count(world: World, random: Random) -> None:
    """Threads make and drop the same two series, which never fall while a metric has them."""
    family = triton.MetricFamily(triton.MetricKind.COUNTER, "stress", "Counts")
    metric = triton.Metric(family, {"side": random.choice("ab")})
    before = metric.value()
    metric.increment(1)
    expect("a counter grew", metric.value() > before, True)
    if random.random() < 0.1:
        with unless_stopped(world):
            expect("a metric is reported", "stress{" in world.server.metrics(), True)
        world.metrics.put(random, metric, None)  # from where another thread may close it
    world.metrics.discard(random)


def check_is_refused(world: World) -> None:
    """For a forked child."""
    if not world.server.closed:
        with contextlib.suppress(ForkError):
            world.server.model("plain").run({"x": [1.0]})
            raise WrongResultError("a forked child used its parent's server")


ACTIONS: dict[Action, float] = {request: 8, read_stream: 2, count: 3, **served.ACTIONS}
