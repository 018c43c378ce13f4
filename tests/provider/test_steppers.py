"""A stepper's state is edited where it lies, on the GPU."""

import numpy as np
import pytest

import tiny_models
from devmem import MemoryType, RangeError, ort
from devmem._core.handle import state_of
from tests.ort.steps import decoders
from tests.provider.programs import CUDA, new_session

# The double runs no kernels, so the state grows only because `x` does.
LATEST = """g (uint8[B, 2, U, 3] x, uint8[B, 2, T, 3] past, uint8[B, 2, V, 3] first)
    => (uint8[B, 2, U, 3] present, uint8[B, 2, U, 3] again) {
    present = Identity(x)
    again = Identity(x)
}"""
# The CUDA provider leaves float32 to the CPU, which reads and writes the GPU's cache by copies.
ATTENTION = """g (float[B, S, 48] x, int32[B] last, int32[1] total,
        float[B, 2, T, 8] past_key, float[B, 2, T, 8] past_value)
    => (float[B, S, 16] y, float[B, 2, U, 8] present_key, float[B, 2, U, 8] present_value) {
    y, present_key, present_value = com.microsoft.GroupQueryAttention
        <num_heads = 2, kv_num_heads = 2> (x, "", "", past_key, past_value, last, total)
}"""


def places(*groups):
    blocks = [values.item(it).allocation for values in groups for it in values.names]
    return {(it.memory_type, it.device_id) for it in blocks}


@pytest.mark.parametrize("rows", [[1, 0, 0, 2], [3, 2, 1, 0], [2], [1, 1, 0, 3, 3]])
def test_select_truncate_and_fork_keep_the_state_there(gpu, device, rows):
    x = np.arange(96, dtype=np.uint8).reshape(4, 2, 4, 3)
    x[1] = x[0]
    with new_session(ort, device, LATEST) as session:
        start = {"past": x[:, :, :0], "first": x[:, :, :0]}
        stepper = session.stepper({"present": "past"}, start, once={"again": "first"})
    stepper.step({"x": x}), stepper.step({"x": x + 1})
    stepper.select(rows)
    fork, saved = stepper.fork(), stepper.state()
    np.testing.assert_equal(saved, {"past": x[rows] + 1, "first": x[rows]})
    stepper.select(range(len(rows))[::-1]), stepper.truncate(3)
    state = state_of(stepper).state
    assert places(state.carried, state.once) == {(MemoryType.GPU, device)}
    expected = {"past": x[rows][::-1, :, :3] + 1, "first": x[rows][::-1]}
    np.testing.assert_equal([stepper.state(), fork.state()], [expected, saved])
    stepper.reset(saved)
    np.testing.assert_equal(stepper.state(), saved)


def test_a_cache_has_its_room_there(gpu, device):
    model, options = tiny_models.build(ATTENTION), ort.SessionOptions()
    options.log_severity_level = 3
    with ort.InferenceSession(model, options, [(CUDA, {"device_id": device})]) as session:
        stepper = session.stepper(capacity=5)
    with ort.InferenceSession(model, providers=["CPUExecutionProvider"]) as session:
        plain = session.stepper()
    calls = [(3, [0, 0, 0]), (4, [1, 0, 0]), (5, [2, 0, 1]), (4, [1, 2]), (5, [1, 1])]
    rows = [0]
    for turn, (total, following) in enumerate(calls):
        x = decoders.numbers(len(rows), 1 if turn else total, 48, seed=turn)
        feed = {"x": x, "last": [total - 1] * len(rows), "total": [total]}
        for it in (stepper, plain) if turn else ():
            it.truncate(total - 1)
        np.testing.assert_equal(stepper.step(feed), plain.step(feed))
        stepper.select(rows := following), plain.select(rows)
        np.testing.assert_equal(stepper.state(), plain.state())
    assert places(state_of(stepper).state.cache.values) == {(MemoryType.GPU, device)}
    with pytest.raises(RangeError, match="capacity"):
        stepper.step({**feed, "last": [5, 5], "total": [6]})
    stepper.reset(plain.state()), stepper.truncate(4), plain.truncate(4)
    np.testing.assert_equal(stepper.step(feed), plain.step(feed))
