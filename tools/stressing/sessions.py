"""Actions on sessions, steppers and the model cache. The model of a session is its weights.

Every number is a small integer, so a float32 result is exact.
"""

from __future__ import annotations

import contextlib
import copy
import queue
import time
from pathlib import Path
from random import Random
from typing import Any, Callable

import numpy as np

from devmem import Buffer, ort
from devmem.ort.errors import InvalidArgument, Timeout
from stressing.buffers import some_bytes
from stressing.world import Action, World, WrongResultError, expect, unless_closed

WIDTH = 32
_SLOW_WIDTH = 512  # for a product that takes some milliseconds
WEIGHTS = np.random.default_rng(0).integers(-3, 4, (5, WIDTH, WIDTH))


def write_models(folder: Path) -> None:
    """y = x @ w, and after = before + y. The slow one has y = x @ x."""
    import tiny_models  # which is slow to import, and which a round does not need

    rows = f"float[N, {WIDTH}]"
    for index, weights in enumerate(WEIGHTS):
        graph = f"""g ({rows} x, {rows} before) => ({rows} y, {rows} after)
            <float[{WIDTH}, {WIDTH}] w = {{{", ".join(map(str, weights.flat))}}}>
            {{ y = MatMul(x, w) after = Add(before, y) }}"""
        (folder / f"{index}.onnx").write_bytes(tiny_models.build(graph))
    slow = "g (float[N, N] x) => (float[N, N] y) { y = MatMul(x, x) }"
    (folder / "slow.onnx").write_bytes(tiny_models.build(slow))


def _rows(random: Random, count: int) -> Any:
    values = np.frombuffer(random.randbytes(count * WIDTH), np.uint8)
    return values.astype(np.float32).reshape(count, WIDTH)


def _expect_array(what: str, found: Any, wanted: Any) -> None:
    expect(what, np.asarray(found).tolist(), wanted.tolist())


def _times(x: Any, weights: Any) -> Any:
    return x.astype(np.int64) @ weights


def load_session(world: World, random: Random) -> None:
    index, options = random.randrange(len(WEIGHTS)), ort.SessionOptions()
    options.intra_op_num_threads = random.choice([1, 1, 2])
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    path = world.folder / f"{index}.onnx"
    source = path if random.random() < 0.7 else path.read_bytes()
    cache = world.folder / "cache" if random.random() < 0.6 else False
    world.sessions.put(random, ort.InferenceSession(source, options, cache=cache), WEIGHTS[index])


def discard_session(world: World, random: Random) -> None:
    if entry := world.sessions.pick(random):
        session, weights = entry
        with unless_closed(session):
            session.trim()
            if random.random() < 0.3:
                world.sessions.put(random, copy.copy(session), weights)
    world.sessions.discard(random)


def _run_prepared(session: Any, feed: Any, memory: Any) -> Any:
    y = Buffer.alloc(feed["x"].shape, "float32", memory)
    with session.prepare(feed, {"y": y}) as call:
        call()
    return y


def _run_in_background(session: Any, feed: Any, memory: Any) -> Any:
    outcomes: queue.SimpleQueue[Any] = queue.SimpleQueue()
    session.run_async(["y"], feed, lambda *outcome: outcomes.put(outcome), None)
    results, _, error = outcomes.get()
    expect("the error of a run in the background", error, "")
    return results[0]


def _run_out_of_time(session: Any, feed: Any, memory: Any) -> Any:
    try:
        return session.run(["y"], feed, timeout=0)[0]
    except Timeout:
        return session.run(["y"], feed, timeout=600)[0]


def _run_into(session: Any, feed: Any, memory: Any) -> Any:
    return session.run(["y"], feed, out={"y": Buffer.alloc(feed["x"].shape, "float32", memory)})[0]


_RUNNERS: list[Callable[[Any, Any, Any], Any]] = [
    *[lambda session, feed, _: session.run(None, feed)[0]] * 4,
    lambda session, feed, memory: session.run(["y"], feed, output_memory=memory)[0],
    lambda session, feed, _: session.run(["y"], feed, timeout=600)[0],
    _run_prepared,
    _run_in_background,
    _run_out_of_time,
    _run_into,
]


def run_session(world: World, random: Random) -> None:
    """The result is shelved, since no later run or close may change it."""
    if entry := world.sessions.pick(random):
        (session, weights), memory = entry, world.memory(random)
        x = _rows(random, random.choice([1, 1, 3, 40]))
        wanted = _times(x, weights).astype(np.float32).tobytes()
        with unless_closed(session, memory):
            feed = {"x": x if random.random() < 0.5 else Buffer.from_array(x, memory), "before": x}
            y = Buffer.wrap(random.choice(_RUNNERS)(session, feed, memory)).view(dtype="uint8")
            expect("a run", y.get_owned_slice(), wanted)
            world.buffers.put(random, y, wanted)


def run_slowly(world: World, random: Random) -> None:
    """However a run with a timeout ends, it writes nothing afterwards."""
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    session = ort.InferenceSession(world.folder / "slow.onnx", options, cache=False)
    x, y = np.ones((2, _SLOW_WIDTH, _SLOW_WIDTH), np.float32)

    def run() -> None:
        with contextlib.suppress(Timeout):
            session.run(None, {"x": x}, out={"y": y}, timeout=random.choice([0.001, 600]))
            expect("a slow run is right", (y == _SLOW_WIDTH).all(), True)

    world.interruptibly(run, random, random.randint(1, 2))
    y[:] = -1
    time.sleep(0.005)
    expect("a run wrote after it had ended", (y != -1).any(), False)


def step(world: World, random: Random) -> None:
    """A stepper goes on when its session is closed, and a step that is refused changes nothing."""
    if not (entry := world.sessions.pick(random)):
        return
    (session, weights), stepper = entry, None
    total = initial = _rows(random, random.choice([1, 40]))
    with unless_closed(session):
        stepper = session.stepper({"after": "before"}, {"before": initial})
    if stepper is None:
        return
    for _ in range(random.randrange(12)):
        x, choice = _rows(random, len(initial)), random.random()
        if choice < 0.05:
            stepper.reset()
            total = initial
        elif choice > 0.9:
            rows = random.choices(range(len(total)), k=len(total))
            stepper = stepper.fork() if choice > 0.97 else stepper
            stepper.select(rows)
            total = total[rows]
        elif choice < 0.1:
            try:
                stepper.step({"x": x[:, 1:]})
                raise WrongResultError("a step took the wrong shape")
            except InvalidArgument:
                pass
        else:
            (y,) = stepper.step({"x": x}, timeout=600 if choice < 0.2 else None)
            _expect_array("a step", y, _times(x, weights))
            total = total + y
    _expect_array("a stepper's state", stepper.state()["before"], total)


def use_allocator(world: World, random: Random) -> None:
    """A block outlasts its allocator, and that its session."""
    if random.random() < 0.2 and (entry := world.sessions.pick(random)):
        world.allocators.discard(random)
        with unless_closed(entry[0]):
            world.allocators.put(random, ort.Allocator(entry[0]), None)
    if entry := world.allocators.pick(random):
        data = some_bytes(random)
        with unless_closed(entry[0]):
            world.buffers.put(random, Buffer.from_array(data, entry[0]), data)


ACTIONS: dict[Action, float] = {
    load_session: 1.5,
    discard_session: 0.5,
    run_session: 20,
    run_slowly: 1,
    step: 4,
    use_allocator: 3,
}
