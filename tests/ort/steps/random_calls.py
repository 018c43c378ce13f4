"""Random calls on steppers, each beside the same in plain `run` and numpy. For any provider."""

import copy

import numpy as np
import pytest
from hypothesis import strategies as st

from devmem import RangeError, ort
from tests.ort.steps import decoders

CAPACITY = 8
_CALLS = [*["step"] * 5, *["select"] * 4, "fail", "truncate", "fork", "switch", "save", "reset"]


class Plain:
    """What a stepper should do. `held` is each row's count of tokens, without padding."""

    def __init__(self, session):
        self.session, self.state, self.held = session, {}, None
        self.inputs = {it.name: it.shape for it in session.get_inputs()}
        self.is_merged = "use_cache_branch" in self.inputs

    @property
    def length(self):
        return next((v.shape[2] for k, v in self.state.items() if "encoder" not in k), 0)

    def step(self, feed):
        rows, is_first = len(feed["x"]), not self.length
        empty = {
            name: np.zeros((rows, shape[1], 0, shape[3]), np.float32)
            for name, shape in self.inputs.items()
            if name.startswith("past")
        }
        switch = {"use_cache_branch": np.array([not is_first])} if self.is_merged else {}
        y, _, *presents = self.session.run(
            None, {**feed, **switch, **(empty if is_first else self.state)}
        )
        taken = {k: v for k, v in zip(empty, presents) if is_first or "encoder" not in k}
        self.state = {**self.state, **taken}
        return y

    def select(self, rows):
        self.state, self.held = {k: v[rows] for k, v in self.state.items()}, self.held[rows]

    def truncate(self, length):
        self.state = {k: v if "encoder" in k else v[:, :, :length] for k, v in self.state.items()}
        self.held = np.minimum(self.held, length)


def _feed(draw, plain, fails, is_exact):
    """The next feed, and the count of tokens in each row after it."""
    rows = len(plain.held) if plain.length else draw(st.integers(1, 3))
    # GroupQueryAttention takes several new tokens only in a prompt, or for a single row.
    count = draw(st.integers(1, 3)) if plain.is_merged or rows == 1 or not plain.length else 1
    seed, held = draw(st.integers(0, 99)), (plain.held if plain.length else np.zeros(rows, int))
    if plain.is_merged:
        encoded = decoders.numbers(rows, 2, 3, 4, seed=seed)
        encoded[: draw(st.integers(0, rows))] = encoded[0]
        x = decoders.numbers(rows, 2, count, 4, seed=seed + 1)
        return {"x": x, "encoded": encoded, "index": np.int64([9 * fails])}, held + count
    lengths = held + count
    if not plain.length:
        lengths -= draw(st.lists(st.integers(0, count - 1), min_size=rows, max_size=rows))
    elif is_exact and draw(st.integers(0, 5)) == 5:  # a feed that goes back, or over padding
        lengths = count + np.array(
            draw(st.lists(st.integers(0, plain.length), min_size=rows, max_size=rows))
        )
    return decoders.tokens(rows, count, lengths, plain.length + count, seed, fails), lengths


def play(draw, session, capacity):
    """Only a recent library's CPU provider is held to a row's padding, or given a bad index."""
    on_cpu = session.get_providers() == ["CPUExecutionProvider"]
    is_exact = on_cpu and tuple(map(int, ort.get_version_string().split(".")[:2])) >= (1, 32)
    quiet = ort.RunOptions()
    quiet.log_severity_level = 4
    pairs = [(session.stepper(capacity=capacity), Plain(session))]
    saved = None, Plain(session)
    for call in ["step", *draw(st.lists(st.sampled_from(_CALLS), min_size=4, max_size=16))]:
        stepper, plain = pairs[0]
        if call in ("step", "fail") or plain.held is None:
            feed, held = _feed(draw, plain, on_cpu and call == "fail", is_exact)
            if feed["index"][0]:
                with pytest.raises(ort.InvalidArgument, match=r"out of data bounds|capacity"):
                    stepper.step(feed, None, quiet)
            elif capacity and plain.length + feed["x"].shape[-2] > capacity:
                with pytest.raises(RangeError, match="capacity"):
                    stepper.step(feed)
            else:
                for found, expected, kept in zip(stepper.step(feed)[0], plain.step(feed), held):
                    np.testing.assert_equal(found[..., :kept, :], expected[..., :kept, :])
                plain.held = held
        elif call == "select":
            count = len(plain.held)
            size = draw(st.sampled_from([count, count, count, 1, 4]))
            rows = draw(st.lists(st.integers(0, count - 1), min_size=size, max_size=size))
            with pytest.raises(RangeError):
                stepper.select([*rows[1:], count])
            stepper.select(rows), plain.select(rows)
        elif call == "truncate":
            with pytest.raises(RangeError):
                stepper.truncate(plain.length + 1)
            length = draw(st.integers(0, plain.length))
            stepper.truncate(length), plain.truncate(length)
        elif call == "fork":
            pairs.insert(draw(st.integers(0, 1)), (stepper.fork(), copy.copy(plain)))
        elif call == "switch":
            pairs.append(pairs.pop(0))
        elif call == "save":
            saved = stepper.state(), copy.copy(plain)
        else:
            stepper.reset(saved[0])
            pairs[0] = stepper, copy.copy(saved[1])
        for stepper, plain in pairs:
            found = stepper.state()
            assert found.keys() == plain.state.keys() or not any(map(np.size, found.values()))
            for name, expected in plain.state.items():
                assert found[name].shape == expected.shape
                for row, held in enumerate(plain.held):
                    kept = np.s_[row, :, : None if is_exact or "encoder" in name else held]
                    np.testing.assert_equal(found[name][kept], expected[kept])
    for stepper, _ in pairs:
        stepper.close()
