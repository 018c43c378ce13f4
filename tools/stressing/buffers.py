"""Actions on Buffers and shared memory. The model of a Buffer is its bytes."""

from __future__ import annotations

import pickle
from random import Random
from typing import Any, Callable

import numpy as np

from devmem import AccessError, Buffer, RangeError, ipc
from stressing.world import Action, World, expect, unless_closed

# Each is just under a size at which a copy, an array or an allocation takes another path.
_SIZES = 0, 250, 4090, 2**16 - 8, 2**18 - 8


def some_bytes(random: Random) -> bytes:
    nbytes = random.choices(_SIZES, [4, 8, 4, 2, 1])[0] + random.randrange(16)
    return (random.randbytes(61) * (nbytes // 61 + 1))[:nbytes]


def _span(random: Random, nbytes: int) -> list[int]:
    return sorted(random.randint(0, nbytes) for _ in range(2))


def _read_into(buffer: Buffer) -> bytearray:
    target = bytearray(buffer.nbytes)
    buffer.read_into(0, target)
    return target


_READERS: list[Callable[[Buffer], Any]] = [
    lambda it: it.get_owned_slice(0, it.nbytes),
    lambda it: it.to_numpy(),
    lambda it: Buffer.from_array(it).get_owned_slice(),
    lambda it: pickle.loads(pickle.dumps(it, 5)).get_owned_slice(),
    _read_into,
]
_ARRAY_MAKERS: list[Callable[[Any], Any]] = [
    Buffer.as_numpy,
    np.from_dlpack,
    lambda it: np.frombuffer(it.as_memoryview(), np.uint8),
]


def make_buffer(world: World, random: Random) -> None:
    data, memory = some_bytes(random), world.memory(random)
    with unless_closed(memory):
        world.buffers.put(random, Buffer.from_array(data, memory), data)


def read_buffer(world: World, random: Random) -> None:
    if entry := world.buffers.pick(random):
        buffer, data = entry
        with unless_closed(buffer):
            expect("a buffer", bytes(random.choice(_READERS)(buffer)), data)


def derive(world: World, random: Random) -> None:
    """Shelves a view, a copy or an array, which must outlive the Buffer that it came from."""
    if entry := world.buffers.pick(random):
        (buffer, data), memory, choice = entry, world.memory(random), random.random()
        start, stop = _span(random, len(data))
        with unless_closed(buffer, memory):
            part = buffer.view(start, stop)
            if choice < 0.5 and not part.readonly:
                world.arrays.put(random, random.choice(_ARRAY_MAKERS)(part), data[start:stop])
            else:
                part = part if choice < 0.8 else part.to(memory)
                world.buffers.put(random, part, data[start:stop])


def read_array(world: World, random: Random) -> None:
    if entry := world.arrays.pick(random):
        array, data = entry
        expect("an array", array.tobytes(), data)
        if random.random() < 0.2:
            world.buffers.put(random, Buffer.wrap(array), data)


def edit_buffer(world: World, random: Random) -> None:
    """Writes to a Buffer of this thread's own. Some writes overlap, and some do not fit."""
    model, memory = bytearray(len(some_bytes(random))), world.memory(random)
    with unless_closed(memory), Buffer.alloc(len(model), "uint8", memory) as buffer:
        for _ in range(random.randrange(6)):
            start, stop = _span(random, len(model))
            offset, source = random.randint(0, len(model)), buffer.view(start, stop)
            data = model[start:stop] if random.random() < 0.5 else None
            given: Any = source if data is not None else random.randbytes(min(stop, 300))
            data = given if data is None else data
            try:
                buffer.copy_from_slice(offset, given)
                model[offset : offset + len(data)] = data
            except RangeError:
                expect("a write is refused", offset + len(data) > len(model), True)
        expect("an edited buffer", buffer.get_owned_slice(), model)


def export_buffer(world: World, random: Random) -> None:
    buffer, data = world.buffers.pick(random) or (None, some_bytes(random))
    with unless_closed(buffer):
        try:
            export = ipc.share(buffer or Buffer.from_array(data, world.shared))
        except AccessError:
            export = ipc.share(Buffer.from_array(buffer, world.shared))
        world.exports.put(random, export, (export.ticket, data))


def attach_export(world: World, random: Random) -> None:
    if entry := world.exports.pick(random):
        export, (ticket, data) = entry
        with unless_closed(export):
            world.buffers.put(random, ipc.attach(ticket), data)


def discard_buffer(world: World, random: Random) -> None:
    random.choice([world.buffers, world.buffers, world.arrays, world.exports]).discard(random)


def check_all(world: World) -> None:
    for buffer, data in world.buffers.items():
        with unless_closed(buffer):
            expect("a buffer", buffer.get_owned_slice(), data)
    for array, data in world.arrays.items():
        expect("an array", array.tobytes(), data)


ACTIONS: dict[Action, float] = {
    make_buffer: 20,
    read_buffer: 25,
    derive: 10,
    read_array: 8,
    edit_buffer: 10,
    export_buffer: 4,
    attach_export: 5,
    discard_buffer: 12,
}
