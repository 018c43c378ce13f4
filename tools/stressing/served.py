"""Actions on the models that `Server.add_model` serves from the round's own process."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np

from devmem import ClosedError, TritonError, triton
from stressing import sessions
from stressing.world import Action, World, expect

_VECTOR = ("float32", [-1])
X_TO_Y: dict[str, Any] = {"inputs": {"x": _VECTOR}, "outputs": {"y": _VECTOR}}
_POISONS = {-1: "ValueError: poisoned", -2: "it is float64", -3: "rows, and the batch has"}
"""The first elements that make `_triple` fail, with part of the error for each."""
_ENDLESS = 2**24


@contextlib.contextmanager
def unless_stopped(world: World, memory: object = None) -> Iterator[None]:
    try:
        yield
    except (TritonError, ClosedError):
        if not (world.server.closed or getattr(memory, "closed", False)):
            raise


def _triple(x: Any) -> dict[str, Any]:
    if -1 in x:
        raise ValueError("poisoned")
    y = (3 * x).astype(np.float64 if -2 in x else np.float32)
    return {"y": y[1:] if -3 in x else y}


def _accumulate(x: Any, seen: Any) -> dict[str, Any]:
    seen = np.concatenate([seen, x], axis=1)
    return {"y": seen, "seen": seen}


def add_models(world: World) -> None:
    own, add = Random(0), world.server.add_model

    def keep(x: Any) -> dict[str, Any]:
        """Its input goes on a shelf, where it must outlast the request and the server."""
        world.arrays.put(own, x.view(np.uint8), x.tobytes())
        return {"y": x}

    def count(x: Any, request: triton.RequestContext) -> Iterator[dict[str, Any]]:
        world.generators.add(request)
        try:
            for number in range(int(x[0])):
                yield {"y": [number]}
                time.sleep(0.001 * (number > 20))
        finally:
            world.generators.remove(request)

    add("triple", _triple, **X_TO_Y, max_batch_size=8, batch_delay=0.0005, instances=2)
    add("keep", keep, **X_TO_Y)
    add("count", count, **X_TO_Y, instances=2)
    add("accumulate", _accumulate, **X_TO_Y, state={"seen": _VECTOR}, max_batch_size=4)
    one_thread = {"parameters": {"intra_op_thread_count": {"string_value": "1"}}}
    add("product", world.folder / "0.onnx", max_batch_size=8, instances=2, config=one_thread)
    add("pipeline", ["product", ("triple", {"x": "after", "y": "tripled"})], outputs=["tripled"])


def _numbers(random: Random, *shape: int) -> Any:
    values = np.frombuffer(random.randbytes(int(np.prod(shape))), np.uint8)
    return values.astype(np.float32).reshape(shape)


def _expect_array(what: str, found: Any, wanted: Any) -> None:
    expect(what, found.to_numpy().tolist(), wanted.tolist())


def request_batch(world: World, random: Random) -> None:
    """Requests of unlike shapes wait together. Only the poisoned ones may fail."""
    given = [_numbers(random, random.randint(1, 3), random.choice([1, 2, 300])) for _ in range(6)]
    for x in given:
        x[0, 0] = random.choice([*_POISONS, *range(12)])
    with unless_stopped(world):
        model = world.server.model("triple")
        sent = [(x, model.infer(inputs={"x": x}, raise_on_error=False)) for x in given]
        for x, responses in sent[: random.randint(3, 6)]:  # the rest are cancelled
            response, fault = next(responses), _POISONS.get(x[0, 0])
            if response.error and not (fault and fault in str(response.error)):
                raise response.error
            expect("a request failed", bool(response.error), bool(fault))
            if not fault:
                _expect_array("a batched response", response.outputs["y"], 3 * x)


def give_input(world: World, random: Random) -> None:
    """The function keeps its input, which must not change when the caller's array does."""
    x = _numbers(random, random.choice([1, 7, 20_000]))
    with unless_stopped(world):
        y = world.server.model("keep").run({"x": x})["y"]
        wanted, x[:] = x.tobytes(), -1
        expect("a kept input's copy", y.get_owned_slice(), wanted)


def read_generator(world: World, random: Random) -> None:
    """Drops it midway. An endless one that was not then closed would hold up the others."""
    count = random.choice([random.randrange(12), _ENDLESS])
    wanted = random.randint(0, min(count, 12))
    with unless_stopped(world):
        responses = world.server.model("count").infer(inputs={"x": [count]})
        found = [it.outputs["y"].item() for _, it in zip(range(wanted), responses)]
        expect("a generator's stream", found, list(range(wanted)))


def request_onnx(world: World, random: Random) -> None:
    """Of the model alone, or of the ensemble that triples its result."""
    x, before = _numbers(random, 2, random.randint(1, 4), sessions.WIDTH)
    feed = {"x": x, "before": before + 2**15}  # so that no sum is a poison
    after = feed["before"] + x.astype(np.int64) @ sessions.WEIGHTS[0]
    name, output, factor = random.choice([("product", "after", 1), ("pipeline", "tripled", 3)])
    with unless_stopped(world):
        _expect_array(name, world.server.model(name).run(feed)[output], factor * after)


def follow_sequence(world: World, random: Random) -> None:
    """Each response has all that its own sequence was sent. An interrupt leaves it open."""
    label, steps = random.getrandbits(63) + 1, _numbers(random, random.randint(1, 4), 1, 2)
    start, end = triton.RequestFlag.SEQUENCE_START, triton.RequestFlag.SEQUENCE_END
    with unless_stopped(world):
        model = world.server.model("accumulate")
        for number, x in enumerate(steps, 1):
            flags = start * (number == 1) | end * (number == len(steps))
            y = model.run({"x": x}, correlation_id=label, flags=flags)["y"]
            _expect_array("a sequence's state", y, steps[:number].reshape(1, -1))


def change_guest(world: World, random: Random) -> None:
    """Threads add and unload the same two names. Each function gives its own number too."""
    name, number = f"guest-{random.randrange(2)}", random.randrange(1000)

    def guest(x: Any) -> dict[str, Any]:
        return {"y": np.array([number, *(x + number)], np.float32)}

    with unless_stopped(world):
        try:
            world.server.add_model(name, guest, **X_TO_Y, instances=random.randint(1, 2))
        except triton.AlreadyExistsError:
            with contextlib.suppress(triton.UnavailableError):  # another thread was quicker
                world.server.unload(name)


def request_guest(world: World, random: Random) -> None:
    x = _numbers(random, 3)
    with unless_stopped(world):
        try:
            y = world.server.model(f"guest-{random.randrange(2)}").run({"x": x})["y"]
        except (triton.NotFoundError, triton.UnavailableError):
            return
        number = y.to_numpy()[0]
        _expect_array("a guest's response", y, np.array([number, *(x + number)], np.float32))


ACTIONS: dict[Action, float] = {
    request_batch: 3,
    give_input: 3,
    read_generator: 2,
    request_onnx: 3,
    follow_sequence: 2,
    change_guest: 1,
    request_guest: 3,
}
