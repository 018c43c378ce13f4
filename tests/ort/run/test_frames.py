"""Reusing a frame, staging a tensor and binding an output beforehand must change no result."""

import asyncio
import contextlib
import cProfile
import gc
import itertools
import tracemalloc
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from onnx import helper, numpy_helper

import tiny_models
from devmem import AccessError, Buffer, ClosedError, MemoryType, OrtError, mr, ort
from devmem._core import lazy
from devmem.ort._run import runner
from tests.ort import models
from tests.support import eventually, run_python, runs_in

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
def test_any_sequence_of_runs_matches_runs_that_reuse_no_frame(runs, scale, memory):
    options = ort.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    model = tiny_models.build(GRAPH)
    with (
        ort.InferenceSession(model, options) as session,
        ort.InferenceSession(model, options) as fresh,
    ):
        got, expected = [], []
        for step, (wanted, *inputs, random) in enumerate(runs * 5):
            pairs = random.sample(list(zip("ab", inputs)), 2)
            feed = {
                name: form(((np.float32(it) + step) % 3).repeat(scale))
                for name, (it, form) in pairs
            }
            got.append(outcome(session, wanted, feed, output_memory=memory))
            fresh.trim()
            expected.append(outcome(fresh, wanted, feed, output_memory=memory))
        assert list(map(describe, got)) == list(map(describe, expected))


@pytest.mark.parametrize("form", [np.asarray, Buffer.from_array])
def test_a_repeated_run_is_not_checked_again(double, form):
    double.run(None, {"x": form(np.zeros((1, 4), "f4"))})
    for rows in (2, 100_000, 3):
        assert not runs_in("model.py", double.run, None, {"x": form(np.ones((rows, 4), "f4"))})
    for rows in (1, 2, 100_000, 1, 1, 1):
        assert (double.run(None, {"x": form(np.ones((rows, 4), "f4"))})[0] == 2).all()


def is_staged(session, rows=1):
    """Whether a run of that many rows goes without the general frame."""
    return not runs_in("frame.py", session.run, None, {"x": np.ones((rows, 4), "f4")})


def test_a_shape_that_keeps_coming_back_is_staged(double):
    for _ in range(5):
        double.run(None, {"x": np.zeros((1, 4), "f4")})
    assert is_staged(double)
    assert double.run(None, {"x": np.ones((1, 4), "f4")})[0].tolist() == [[2] * 4]


def test_a_shape_is_staged_even_after_many_that_never_came_back(double):
    for rows in range(2, 1000):
        double.run(None, {"x": np.zeros((rows, 4), "f4")})
    for _ in range(100):
        double.run(None, {"x": np.zeros((1, 4), "f4")})
    assert is_staged(double)


def test_a_sparse_constant_is_an_output_at_every_run(load):
    values, indices = map(numpy_helper.from_array, (np.float32([1, 2]), np.int64([0, 3])), "vi")
    model = onnx.load_from_string(
        tiny_models.build("g (float[4] x) => (float[4] y, float[2, 2] s) { y = Neg(x) }")
    )
    sparse = helper.make_sparse_tensor(values, indices, [2, 2])
    model.graph.node.append(helper.make_node("Constant", [], ["s"], sparse_value=sparse))
    session = load(model.SerializeToString())
    for _ in range(6):
        y, constant = session.run(None, {"x": np.ones(4, "f4")})
        assert (y.tolist(), constant.values().tolist()) == ([-1] * 4, [1, 2])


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


def test_a_large_run_overwrites_no_result(double):
    inputs = [np.full((20_000, 4), value, "f4") for value in range(8)]
    double.run(None, {"x": inputs[0]})
    results = [double.run(None, {"x": x})[0] for x in inputs]
    assert is_staged(double, 20_000)
    assert [np.unique(it).tolist() for it in results] == [[2 * it] for it in range(8)]


def test_a_staged_frame_takes_only_its_own_names(load):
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
        from devmem import AccessError, Buffer, ort
        session, x = ort.InferenceSession(model), Buffer.from_array(b"\\0@", dtype="bfloat16")
        print({session.run(None, {"x": x})[0].item() for _ in range(5)})
    """
    assert run_python(source) == "{2.0}"


def test_a_closed_buffer_is_refused_by_a_staged_frame(double):
    with Buffer.alloc((1, 4), "float32") as x:
        for _ in range(4):
            double.run(None, {"x": x})
    with pytest.raises(ClosedError, match="input 'x'"):
        double.run(None, {"x": x})


def allocated_for_frames():
    """And not by collecting what earlier tests left, which takes memory where there is no GIL."""
    folders = (Path(ort.__file__).with_name(it) for it in ("_run", "_values"))
    ours = [tracemalloc.Filter(True, str(it / "*")) for it in folders]
    return sum(it.size for it in tracemalloc.take_snapshot().filter_traces(ours).traces)


@pytest.fixture
def small_budget(monkeypatch):
    lazy.replace_stand_ins()  # so that no import is counted
    monkeypatch.setattr(runner, "MAX_BYTES", 2**20)
    monkeypatch.setattr(runner, "_BUDGET", type(runner._BUDGET)())


def fill_budget(session):
    for rows in range(700, 1000):  # staging them all would take 8 MiB
        for _ in range(4):
            assert (session.run(None, {"x": np.ones((rows, 4), "f4")})[0] == 2).all()


def test_all_sessions_share_one_budget(load, small_budget):
    sessions = [load(tiny_models.double()) for _ in range(12)]
    tracemalloc.start()
    try:
        for session in sessions:
            fill_budget(session)
        gc.collect(), gc.collect()  # with no GIL, freeing may be put off
        held = allocated_for_frames()
    finally:
        tracemalloc.stop()
    assert held < 3 * 2**20


@pytest.mark.parametrize("closes", [True, False])
def test_a_busy_session_gets_the_share_of_one_that_is_idle_or_gone(load, small_budget, closes):
    idle, busy = load(tiny_models.double()), load(tiny_models.double())
    fill_budget(idle)
    if closes:
        idle.close()
    for _ in range(100 if closes else 40_000):
        busy.run(None, {"x": np.ones((1, 4), "f4")})
    assert is_staged(busy)


def test_idle_sessions_do_not_make_another_build_its_frames_again(load, small_budget):
    x = np.ones((1, 3, 1, 64), "f4")
    for idle in [load(tiny_models.decoder(20)) for _ in range(10)]:  # which fill the budget
        idle.run(None, {it.name: x for it in idle.get_inputs()})
    session, feed = load(tiny_models.double()), {"x": np.ones((1, 4), "f4")}
    for _ in range(2):  # a new frame asks the model to check its names
        built = [runs_in("model.py", session.run, ["y"] * it, feed) for it in range(1, 11)]
    assert built == [False] * 10


def test_the_frames_for_many_sets_of_names_are_in_the_budget_too(load, small_budget):
    session, feed = load(tiny_models.mix()), dict.fromkeys("abc", np.ones((1, 4), "f4"))
    tracemalloc.start()
    try:
        for names in itertools.product(["total", "product"], repeat=9):
            session.run(names, feed)
        held = allocated_for_frames()
    finally:
        tracemalloc.stop()
    assert held < 2**20


def test_the_cache_is_bounded_in_bytes_and_trim_empties_it(small_budget, double, live_handles):
    handles = len(live_handles())
    tracemalloc.start()
    try:
        fill_budget(double)
        held = allocated_for_frames()
        double.run(None, {"x": np.ones((1, 4), "f4")}, timeout=60)
        double.trim()
        gc.collect(), gc.collect()  # with no GIL, the second frees what the first has put off
        left = allocated_for_frames()
    finally:
        tracemalloc.stop()
    assert 2**18 < held < 3 * 2**20
    assert left < held / 3
    assert eventually(lambda: len(live_handles()) == handles)


@pytest.mark.official
def test_a_model_runs_once_for_each_call_when_its_declared_shape_stops_holding(load, caplog):
    import onnxruntime

    model = tiny_models.build("""g (float[N] x, bool[N] keep) => (float[N] y) {
        noise = RandomUniformLike<seed = 1.0>(x)
        y = Compress(noise, keep)
    }""")
    ours, official = load(model), onnxruntime.InferenceSession(model)
    for step in range(9):
        feed = {"x": np.zeros(2, "f4"), "keep": np.array([True, step != 6])}
        np.testing.assert_equal(ours.run(None, feed), official.run(None, feed))
    assert [it for it in caplog.records if it.levelname == "ERROR"] == []


def test_a_file_that_was_replaced_proves_nothing_about_the_loaded_model(load, tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(tiny_models.build(KEEP_NONZERO))
    session = load(path)
    path.write_bytes(tiny_models.double("N"))
    for x in (*[[1, 2]] * 5, [0, 3]):
        assert session.run(None, {"x": np.float32(x)})[0].tolist() == [it for it in x if it]


@pytest.mark.parametrize(
    "nodes",
    [
        "y = Identity(x)",
        "s = Shape(x) y = Reshape(x, s)",
        "y = Dropout(x)",
        "y = Cast<to = 1>(x)",
        "o = Optional(x) y = OptionalGetElement(o)",
        "s = SequenceConstruct(x) i = Constant<value = int64 {0}>() y = SequenceAt(s, i)",
        """c = Constant<value = bool {1}>() y = If(c) <
            then_branch = a () => (float[N] p) { p = Identity(x) },
            else_branch = b () => (float[N] q) { q = Neg(x) }>""",
        *(
            f"""n = Constant<value = int64 {{{turns}}}>() y = Loop(n, , x) <
            body = b (int64 i, bool go, float[N] v) => (bool on, float[N] w) {{
                on = Identity(go) w = Identity(v) }}>"""
            for turns in (0, 2)
        ),
    ],
)
def test_a_result_that_only_passes_an_input_on_has_memory_of_its_own(load, nodes):
    session = load(f"g (float[N] x) => (float[N] y) {{ {nodes} }}")
    for size in (2, 50_000):
        x = np.ones(size, "f4")
        for _ in range(5):
            (y,) = session.run(None, {"x": x})
            (value,) = session.run_with_ort_values(None, {"x": y})
            assert not np.shares_memory(x, y)
            assert not np.shares_memory(y, value.numpy())
            x = y


def test_a_result_that_is_fed_back_is_read_as_it_is_now(load):
    session = load(tiny_models.build(KEEP_NONZERO))
    y = np.arange(1, 5001, dtype="f4")
    for _ in range(4):
        (y,) = session.run(None, {"x": y})
    y[0] = 7
    for fed in (y, y[::-1], y[1:], y[::2]):
        np.testing.assert_equal(session.run(None, {"x": fed}), [fed])
    with pytest.raises(TypeError, match="int32"):
        session.run(None, {"x": y.view("i4")})
    assert memoryview(y.base).nbytes == y.nbytes


def test_outputs_that_come_to_overlap_are_refused_by_a_frame_in_use(load):
    session, memory = load(tiny_models.mix()), np.ones((6, 1, 4), "f4")
    feed = dict(zip("abc", memory))
    for _ in range(3):
        session.run(None, feed, out={"total": memory[3], "product": memory[4]})
    for total, product in ((3, 3), (3, 2), (0, 4)):
        with pytest.raises(AccessError, match="overlaps"):
            session.run(None, feed, out={"total": memory[total], "product": memory[product]})
        session.run(None, feed, out={"total": memory[3], "product": memory[4]})
    with pytest.raises(AccessError, match="output 'total' overlaps input 'a'"):
        session.run(None, {**feed, "a": memory[3]}, out={"total": memory[3], "product": memory[4]})
    assert memory[:, 0, 0].tolist() == [1, 1, 1, 2, 2, 1]


@pytest.fixture
def six_echoes(load):
    xs, ys = (", ".join(f"uint8[?] {name}{i}" for i in range(6)) for name in "xy")
    nodes = " ".join(f"y{i} = Identity(x{i})" for i in range(6))
    return load(f"g ({xs}) => ({ys}, uint8[?] spare) {{ {nodes} spare = Identity(x0) }}")


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4), st.booleans()), max_size=6),
    st.booleans(),
)
@example([(0, 4, False), (0, 2, False), (0, 4, True)], True)
@example([(0, 3, False), (2, 2, False), (2, 2, False), (2, 2, True)], True)
def test_overlaps_are_found_as_by_comparing_every_pair(six_echoes, spans, may_update):
    whole, ranges = Buffer.alloc(16, "uint8"), [range(at, at + size) for at, size, _ in spans]
    feed, out = {f"x{i}": np.zeros(0, "u1") for i in range(6)}, {"spare": np.zeros(0, "u1")}
    for i, (at, size, is_output) in enumerate(spans):
        (out if is_output else feed)[f"{'xy'[is_output]}{i}"] = whole.view(at, at + size)
    expected = any(
        {*one} & {*other} and not (may_update and not spans[b][2] and one == other)
        for a, one in enumerate(ranges)
        for b, other in enumerate(ranges)
        if a != b and spans[a][2]
    )
    binding = six_echoes.io_binding()
    [binding.bind_ortvalue_input(*it) for it in feed.items()]
    [binding.bind_ortvalue_output(*it) for it in out.items()]
    try:  # only a binding may update an input
        six_echoes.run_with_iobinding(binding) if may_update else six_echoes.run(
            [*out], feed, out=out
        )
    except OrtError as error:  # which may be that a result has another length than its memory
        is_refused = isinstance(error, AccessError)
    else:
        is_refused = False
    assert is_refused == expected


@pytest.mark.parametrize("way", ["run", "values", "binding", "out"])
def test_the_work_of_a_run_is_linear_in_its_tensors(load, way):
    def calls(count):
        session, x = load(tiny_models.decoder(count)), np.ones((1, 3, 1, 64), "f4")
        feed = {it.name: x.copy() for it in session.get_inputs()}
        out = {it.name: np.ones((1, 3, 2, 64), "f4") for it in session.get_outputs()}
        with cProfile.Profile() as profile:
            if way == "binding":
                binding = session.io_binding()
                [binding.bind_cpu_input(*it) for it in feed.items()]
                [binding.bind_output(it) for it in out]
                session.run_with_iobinding(binding)
            elif way == "values":
                session.run_with_ort_values(None, feed)
            else:
                session.run(None, feed, out=out if way == "out" else None)
        return sum(it.callcount for it in profile.getstats())

    calls(1)
    assert calls(160) < 4.2 * calls(40)


SOMETIMES = """g (float[2] x, bool c) => (optional(float[2]) y) {
    y = If(c) <
        then_branch = a () => (optional(float[2]) p) { p = Optional(x) },
        else_branch = b () => (optional(float[2]) q) { q = Optional<type = float[2]>() }>
}"""


@pytest.mark.needs("onnx", "1.16")
def test_memory_for_an_optional_output_is_written_exactly_when_it_has_a_value(load):
    session, x, c, y = load(SOMETIMES), np.zeros(2, "f4"), np.array(False), np.zeros(2, "f4")
    feed, binding = {"x": x, "c": c}, session.io_binding()
    call = session.prepare(feed, {"y": y})
    [binding.bind_cpu_input(*it) for it in feed.items()]
    binding.bind_ortvalue_output("y", y)
    for turn in range(1, 4):
        c[...], x[:], y[:] = False, turn, -1
        assert session.run(None, feed, out={"y": y}) == [None]
        assert asyncio.run(session.arun(None, feed, out={"y": y})) == [None]
        for write in (call, lambda: session.run_with_iobinding(binding)):
            with pytest.raises(ort.Fail, match="'y' has no value"):
                write()
        assert y.tolist() == [-1, -1]
        c[...] = True
        assert session.run(None, feed, out={"y": y})[0] is y
        for write in (call, lambda: session.run_with_iobinding(binding)):
            y[:] = -1
            write()
            assert y.tolist() == [turn] * 2


@pytest.mark.parametrize(
    "labels", ["classlabels_int64s = [4, 5]", 'classlabels_strings = ["", "é"]']
)
def test_a_sequence_of_maps_is_a_list_of_dicts(load, labels):
    key, keys = ("int64", [4, 5]) if "int64" in labels else ("string", ["", "é"])
    session = load(
        f"g (float[N, 2] x) => (seq(map({key}, float)) y) {{ y = ai.onnx.ml.ZipMap<{labels}>(x) }}"
    )
    for rows in (0, 1, 50):
        x = np.arange(2 * rows, dtype="f4").reshape(rows, 2)
        assert session.run(None, {"x": x}) == [[dict(zip(keys, row)) for row in x.tolist()]]


def test_memory_that_has_long_stayed_put_may_then_move(double):
    xs, ys = np.ones((2, 2, 1, 4), "f4")
    for turn, (i, j) in enumerate([(0, 0)] * 20 + [(1, 0)] * 20 + [(1, 1)] * 20 + [(0, 0)]):
        xs[i], ys[:] = turn, -1
        double.run(None, {"x": xs[i]}, out={"y": ys[j]})
        assert (ys[j].max(), ys[1 - j].max()) == (2 * turn, -1)


def test_refused_calls_do_not_use_up_the_cache(double):
    x = np.ones((1, 4), "f4")
    double.run(None, {"x": x})
    for _ in range(2500):
        with pytest.raises(TypeError):
            double.run(None, {"x": x.astype("i4")})
    with pytest.raises(TypeError, match="dict"):
        double.run(None, {"x": x}, out=x)
    for _ in range(5):
        double.run(None, {"x": x})
    assert is_staged(double)
