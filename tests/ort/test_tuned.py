"""The tuned paths of `run` must give what the plain one gives."""

import contextlib
import gc
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny_models
from devmem import Buffer, ClosedError, MemoryType, OrtError, mr, ort
from devmem.ort import tuned
from devmem.ort.model import Model
from tests.ort import models
from tests.support import run_python

GRAPH = """g (float[N] a, float[M] b) => (float[N] sum, int64[1, ?] where, float[M] b, float total)
{
    sum = Add(a, b)
    where = NonZero(a)
    total = ReduceSum<keepdims = 0>(a)
}"""
KEEP_NONZERO = """g (float[N] x) => (float[N] y) {
    keep = Cast<to = 9>(x)
    y = Compress(x, keep)
}"""
FORMS = [
    np.asarray,
    lambda it: it.tolist() if it.size < 10 else it,
    lambda it: np.frombuffer(it.tobytes(), it.dtype),
    lambda it: np.frombuffer(bytearray(b" " + it.tobytes()), it.dtype, offset=1),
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


def describe(results):
    if isinstance(results, type):
        return results
    pairs = zip(map(type, results), map(np.asarray, results))
    return [(kind, it.dtype, it.shape, it.flags.writeable, it.tobytes()) for kind, it in pairs]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(names, tensors, tensors, st.randoms()), max_size=6),
    st.sampled_from([1, 1, 20_000]),
    st.sampled_from([None, None, MemoryType.CPU]),
)
def test_any_sequence_of_runs_matches_the_plain_path(runs, scale, memory):
    options = ort.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    with ort.InferenceSession(tiny_models.build(GRAPH), options) as session:
        got, expected = [], []
        for step, (wanted, *inputs, random) in enumerate(runs * 5):
            pairs = random.sample(list(zip("ab", inputs)), 2)
            feed = {
                name: form(((np.float32(it) + step) % 3).repeat(scale))
                for name, (it, form) in pairs
            }
            got.append(outcome(session, wanted, feed, output_memory=memory))
            expected.append(outcome(session, wanted, feed, output_memory=memory, out={}))
        assert list(map(describe, got)) == list(map(describe, expected))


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


@pytest.mark.parametrize("count", [4, 40_000])
def test_a_result_may_stop_following_its_symbol(load, count):
    session = load(tiny_models.build(KEEP_NONZERO))
    for zeros in (0, 0, 0, 0, 0, 1, 0, 2):
        x = np.arange(1, count + 1, dtype="f4")
        x[:zeros] = 0
        assert session.run(None, {"x": x})[0].tolist() == [it for it in x.tolist() if it]


@pytest.mark.parametrize("rows", [2**16, 2**19])
def test_a_large_run_allocates_at_most_its_result(double, rows):
    feed = {"x": np.ones((rows, 4), "f4")}
    tracemalloc.start()
    try:
        for _ in range(5):
            double.run(None, feed)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    # A result of over 4 MiB is in the library's arena, which is not traced.
    assert peak // feed["x"].nbytes == (rows == 2**16)


def test_a_run_that_fails_keeps_nothing_alive(load):
    session, tracking = load(models.GATHER), mr.TrackingResource(mr.HostResource())
    gc.disable()
    try:
        for index in (0, 9, 0, 0, 0, 9):
            with Buffer.alloc(3, "float32", tracking) as x, contextlib.suppress(OrtError):
                session.run(None, {"x": x, "i": np.array([index])})
            assert tracking.current_bytes == 0
    finally:
        gc.enable()


def test_a_mapping_of_another_kind_is_always_read_the_same_way(double):
    class Scaling(dict):
        def items(self):
            return [(name, 10 * it) for name, it in super().items()]

    for _ in range(4):
        double.run(None, {"x": np.ones((1, 4), "f4")})
    assert double.run(None, Scaling(x=np.ones((1, 4), "f4")))[0].max() == 20


def test_a_large_run_overwrites_no_result(double, monkeypatch):
    inputs = [np.full((20_000, 4), value, "f4") for value in range(8)]
    double.run(None, {"x": inputs[0]})
    monkeypatch.delattr(Model, "check_inputs")
    monkeypatch.delattr(tuned.Replay, "run")
    results = [double.run(None, {"x": x})[0] for x in inputs]
    assert [np.unique(it).tolist() for it in results] == [[2 * it] for it in range(8)]


def test_a_replay_takes_only_its_own_names(load):
    session, feed = load(tiny_models.mix()), {it: np.ones((1, 4), "f4") * 3 for it in "abc"}
    wanted = ["total"]
    for _ in range(5):
        session.run(wanted, feed)
    wanted[0] = "product"
    assert session.run(wanted, feed)[0][0, 0] == 18
    for _ in range(5):
        session.run(None, feed)
    with pytest.raises(ort.InvalidArgument, match="'d'"):
        session.run(None, {"a": feed["a"], "b": feed["b"], "d": feed["c"]})


def test_buffers_of_a_type_that_numpy_lacks_run_again_without_ml_dtypes():
    source = """
        import sys, tiny_models
        model = tiny_models.build("g (bfloat16[1] x) => (float[1] y) { y = Cast<to = 1>(x) }")
        sys.modules["ml_dtypes"] = None
        from devmem import Buffer, ort
        session, x = ort.InferenceSession(model), Buffer.from_array(b"\\0@", dtype="bfloat16")
        print({session.run(None, {"x": x})[0].item() for _ in range(5)})
    """
    assert run_python(source) == "{2.0}"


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
