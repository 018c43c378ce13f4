"""The tuned paths of `run` must give what the plain one gives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny_models
from devmem import Buffer, ClosedError, OrtError, ort
from devmem.ort import tuned
from devmem.ort.model import Model
from tests.ort import models

GRAPH = """g (float[N] a, float[M] b) => (float[N] sum, int64[1, ?] where, float[M] b, float total)
{
    sum = Add(a, b)
    where = NonZero(a)
    total = ReduceSum<keepdims = 0>(a)
}"""
FORMS = [
    np.asarray,
    np.ndarray.tolist,
    Buffer.from_array,
    lambda it: it.astype(">f4"),
    lambda it: it.astype("f8"),
    lambda it: it.repeat(2)[::2],
]
tensors = st.tuples(st.lists(st.integers(0, 2), min_size=1, max_size=2), st.sampled_from(FORMS))
names = st.sampled_from([None, ["sum"], ["where", "b"], ("total", "sum"), ["b", "b"]])


def outcome(session, names, feed, **plain):
    try:
        return session.run(names, feed, **plain)
    except OrtError as error:
        return type(error)


@settings(max_examples=60)
@given(st.lists(st.tuples(names, tensors, tensors, st.randoms()), max_size=6))
def test_any_sequence_of_runs_matches_the_plain_path(runs):
    options = ort.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    with ort.InferenceSession(tiny_models.build(GRAPH), options) as session:
        got, expected = [], []
        for step, (wanted, *inputs, random) in enumerate(runs * 5):
            pairs = random.sample(list(zip("ab", inputs)), 2)
            feed = {name: form((np.float32(it) + step) % 3) for name, (it, form) in pairs}
            got.append(outcome(session, wanted, feed))
            expected.append(outcome(session, wanted, feed, out={}))
        assert repr(got) == repr(expected)


@pytest.mark.parametrize("form", [np.asarray, Buffer.from_array])
def test_a_repeated_run_is_not_checked_again(double, form, monkeypatch):
    double.run(None, {"x": form(np.zeros((1, 4), "f4"))})
    monkeypatch.delattr(Model, "check_inputs")
    for rows in (1, 2, 100_000, 1, 1, 1):
        assert (double.run(None, {"x": form(np.ones((rows, 4), "f4"))})[0] == 2).all()


def test_a_shape_that_keeps_coming_back_is_replayed(double, monkeypatch):
    for _ in range(3):
        double.run(None, {"x": np.zeros((1, 4), "f4")})
    monkeypatch.delattr(tuned.Direct, "run")
    assert double.run(None, {"x": np.ones((1, 4), "f4")})[0].tolist() == [[2] * 4]


def test_a_declared_shape_is_not_trusted(load):
    session = load(models.LIAR)
    for x in (*[[1, 2, 0, 0]] * 4, [0, 3, 0, 4], [1, 2, 3, 0], [5, 0, 0, 6], [0, 0, 0, 7], [0] * 4):
        assert session.run(None, {"x": np.float32(x)})[0].tolist() == [it for it in x if it]


def test_a_closed_buffer_is_refused_on_the_tuned_path(double):
    with Buffer.alloc((1, 4), "float32") as x:
        for _ in range(4):
            double.run(None, {"x": x})
    with pytest.raises(ClosedError, match="input 'x'"):
        double.run(None, {"x": x})


def test_the_cache_is_bounded(double, live_handles):
    def see_new_shapes(first):
        for rows in range(first, first + 3 * tuned.MAX_ENTRIES):
            for _ in range(3):
                double.run(None, {"x": np.zeros((rows, 4), "f4")})
        return len(live_handles())

    assert see_new_shapes(0) < 6 * tuned.MAX_ENTRIES > see_new_shapes(1000)
