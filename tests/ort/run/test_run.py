import array
import mmap
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tiny_models
from devmem import (
    AccessError,
    Buffer,
    DataType,
    DataTypeError,
    MemoryType,
    RangeError,
    ort,
)
from tests.ort import models
from tests.support import SWAPPED, Producer, RecordingResource, dtype_param

X = np.arange(8, dtype=np.float32).reshape(2, 4)
# The first run is planned, the next two reuse its frame, and later ones are staged.
EVERY_PATH = range(5)


@pytest.mark.parametrize(
    "x",
    [
        X,
        np.asfortranarray(X),
        X.astype(">f4"),
        np.frombuffer(X.tobytes(), np.float32).reshape(2, 4),
        np.frombuffer(b"." + X.tobytes(), np.float32, offset=1).reshape(2, 4),
        X.astype(int).tolist(),
        memoryview(X),
        Producer(X),
        Producer(np.asfortranarray(X)),
        Buffer.wrap(X),
        Buffer.wrap(np.concatenate([-X, X])).view(32, shape=(2, 4)),
    ],
    ids=lambda x: type(x).__name__,
)
def test_every_kind_of_input_gives_the_right_values(double, x):
    for _ in EVERY_PATH:
        (y,) = double.run(None, {"x": x})
        np.testing.assert_array_equal(y, X * 2, strict=True)
        assert y.flags.writeable


SINCE = {"uint4": 20, "int4": 20, "float8_e8m0fnu": 32, "uint2": 32, "int2": 32}


@pytest.mark.parametrize(
    "dtype",
    [
        dtype_param(it, pytest.mark.since(SINCE.get(str(it), 16)))
        for it in DataType
        if not str(it).startswith(("bytes", "complex", "float4"))  # the CPU has no kernels for two
    ],
)
def test_every_dtype_goes_in_and_comes_out(load, dtype):
    name = dtype.onnx_name
    opset, ir_version = (25, 13) if SINCE.get(str(dtype)) == 32 else (21, 10)
    graph = f"""g ({name}[N] x) => ({name}[N] y, float[N] wide) {{
        wide = Cast<to = 1>(x)
        y = Cast<to = {dtype.onnx_code}>(wide)
    }}"""
    session = load(
        tiny_models.build(graph, *((opset, ir_version) if str(dtype) in SINCE else (19, 9)))
    )
    assert (session.get_inputs()[0].dtype, session.get_outputs()[0].dtype) == (dtype, dtype)
    x = np.array([1, 0.5 if "float" in str(dtype) else 0, 1]).astype(dtype.numpy_dtype)
    for _ in EVERY_PATH:
        y, wide = session.run(None, {"x": x})
        np.testing.assert_array_equal(y, x, strict=True)
        np.testing.assert_array_equal(wide, x.astype(np.float32))


@pytest.mark.parametrize(
    "x", [np.int32(3), np.array(3, np.int32), np.zeros((0, 4), np.int32), array.array("i", [1]), 3]
)
def test_scalars_and_empty_tensors(load, x):
    session = load(models.identity(DataType.INT32))
    for _ in EVERY_PATH:
        (y,) = session.run(None, {"x": x})
        assert isinstance(y, np.ndarray)
        np.testing.assert_array_equal(y, np.asarray(x, np.int32), strict=True)


@pytest.mark.parametrize(
    ("x", "expected"),
    [
        (np.array(["a\0b", "é", ""]), ["a\0b", "é", ""]),
        (np.array([b"ab", b"cd", b"e"]), ["ab", "cd", "e"]),
        (np.array([["a"], [b"b\0"]], object), [["a"], ["b\0"]]),
        (np.array(["a"], "T" if np.__version__ >= "2" else "U"), ["a"]),
        (["a", "b"], ["a", "b"]),
        ([], []),
        ("a", "a"),
        (lambda: Buffer.from_strings([["a", "b"]]), [["a", "b"]]),
        (lambda: Buffer.from_array(b"\1\0\0\0a", dtype="bytes"), ["a"]),
    ],
)
def test_strings_come_back_as_given(load, x, expected):
    session = load(models.identity(DataType.BYTES))
    for _ in EVERY_PATH:
        (y,) = session.run(None, {"x": x() if callable(x) else x})
        assert (y.dtype, y.tolist()) == (object, expected)


def test_binary_strings_come_back_in_a_buffer(load):
    session = load(models.identity(DataType.BYTES))
    (y,) = session.run(None, {"x": [b"\xff\0"]}, output_memory=MemoryType.CPU)
    assert (y.to_strings(None), y.readonly) == ([b"\xff\0"], False)


def test_outputs_come_in_the_order_asked_for(load):
    session, feed = load(tiny_models.mix()), {"c": X, "a": X, "b": X + 1}
    expected = {"total": 2 * X + 1, "product": (2 * X + 1) * X}
    for names in (None, [], ["product"], ("product", "total"), ["total", "total"]):
        for _ in EVERY_PATH:
            np.testing.assert_equal(
                session.run(names, feed), [expected[it] for it in names or expected]
            )


def test_an_output_that_the_model_lists_twice_comes_twice(load):
    session = load("g (float[N, 4] x) => (float[N, 4] y, float[N, 4] y) { y = Neg(x) }")
    for _ in EVERY_PATH:
        np.testing.assert_equal(session.run(None, {"x": X}), [-X, -X])
    assert [node.name for node in session.get_outputs()] == ["y", "y"]


def test_an_initializer_may_be_overridden(load):
    session = load("g (float[1] x, float[1] w) => (float[1] y) <float[1] w = {2}> {y = Mul(x, w)}")
    assert session.run(None, {"x": [3]})[0] == 6
    assert session.run(None, {"x": [3], "w": [5]})[0] == 15


@pytest.mark.parametrize(
    ("names", "feed", "error", "words"),
    [
        (None, {"x": X.astype("f8")}, DataTypeError, "input 'x'.* float32.* float64"),
        (None, {"x": X.tobytes()}, DataTypeError, "input 'x'.* uint8"),
        (None, {"x": None}, DataTypeError, "input 'x'.*NoneType"),
        (None, {"x": X[0]}, RangeError, r"input 'x'.*\['N', 4\].*\[4\]"),
        (None, {"x": X.T}, RangeError, r"\[4, 2\]"),
        (None, {"xx": X}, ValueError, "no input 'xx'; did you mean 'x'"),
        (None, {"x": X, 1: X}, ValueError, "no input 1"),
        (None, {}, ValueError, r"\['x'\] are missing"),
        (["z"], {"x": X}, ValueError, "no output 'z'; it has 'y'"),
    ],
)
def test_a_bad_feed_is_named_and_changes_nothing(double, names, feed, error, words):
    for _ in EVERY_PATH:
        with pytest.raises(error, match=words) as caught:
            double.run(names, feed)
        assert isinstance(caught.value, ort.InvalidArgument)
        np.testing.assert_array_equal(double.run(None, {"x": X})[0], X * 2)


@pytest.mark.parametrize(
    "arguments", [("y", {"x": X}), ({"x": X}, None), (None, [X]), (1, {"x": X})]
)
def test_arguments_in_the_wrong_form_are_refused(double, arguments):
    with pytest.raises(DataTypeError):
        double.run(*arguments)


def test_a_list_never_loses_a_fraction(load):
    with pytest.raises(DataTypeError, match=r"input 'x'.*1\.7"):
        load(models.identity(DataType.INT64)).run(None, {"x": [1.7, 2.2]})


@pytest.mark.parametrize(
    ("kind", "x", "words"),
    [
        ("float16[N]", [70000.0, 1.0], "70000.0 does not fit float16"),
        ("float[N]", [1e39], "does not fit float32"),
        ("seq(float[N])", [[1e39]], "does not fit float32"),
        ("float[N]", np.ma.masked_equal(np.float32([1, -9999]), -9999), r"filled\("),
    ],
)
def test_an_input_never_becomes_infinite_or_loses_its_mask(load, kind, x, words):
    session = load(f"g ({kind} x) => ({kind} y) {{ y = Identity(x) }}")
    for _ in range(5 * isinstance(x, np.ndarray)):  # so that its shape has a frame of its own
        session.run(None, {"x": x.data})
    with pytest.raises(DataTypeError, match=f"input 'x'.*{words}"):
        session.run(None, {"x": x})


def test_a_failed_run_leaves_the_session_usable(load, caplog):
    session, x = load(models.GATHER), np.float32([1, 2, 3])
    for _ in EVERY_PATH:
        with pytest.raises(ort.InvalidArgument, match="out of data bounds"):
            session.run(None, {"x": x, "i": np.int64([9])})
        assert session.run(None, {"x": x, "i": np.int64([1])})[0] == 2
    assert caplog.text.count("out of data bounds") == len(EVERY_PATH)


@pytest.mark.parametrize("rows", [1, 100_000])
def test_results_outlive_later_runs_and_the_session(double, rows):
    results = [double.run(None, {"x": np.full((rows, 4), i, "f4")})[0] for i in range(4)]
    double.close()
    assert [np.unique(result).tolist() for result in results] == [[0], [2], [4], [6]]


@pytest.mark.parametrize("memory", [None, MemoryType.CPU])
@pytest.mark.parametrize("length", [2, 100_000])
def test_a_result_never_shares_an_inputs_memory(load, length, memory):
    session = load(models.ECHO)
    for i in EVERY_PATH:
        x = np.full(length, i, np.float32)
        echo, _ = session.run(None, {"x": x}, output_memory=memory)
        x[:] = -1
        assert np.unique(echo).tolist() == [i]


def test_a_result_never_shares_the_models_weights(load):
    session = load(models.CONSTANT)
    for _ in EVERY_PATH:
        y, c = session.run(None, {"x": np.float32([1, 1])}, output_memory=MemoryType.CPU)
        assert (y.to_numpy().tolist(), c.to_numpy().tolist()) == ([6, 7], [5, 6])
        c.copy_from_slice(0, [0, 0])


def test_results_can_come_from_a_resource(double):
    resource = RecordingResource()
    (y,) = double.run(None, {"x": X}, output_memory=resource)
    assert (y.resource, y.to_numpy().tolist()) == (resource, (X * 2).tolist())


@pytest.mark.parametrize("wrap", [np.asarray, Buffer.wrap, memoryview, Producer])
def test_out_is_written_in_place_and_returned(load, wrap):
    product = np.zeros_like(X)
    out = {"product": wrap(product)}
    total, returned = load(tiny_models.mix()).run(None, dict.fromkeys("abc", X), out=out)
    assert returned is out["product"]
    np.testing.assert_equal([total, product], [2 * X, 2 * X * X])


def test_out_is_written_even_for_an_input_or_a_constant(load):
    x, first, second = np.float32([1, 2]), np.zeros(2, "f4"), np.zeros(2, "f4")
    load(models.ECHO).run(["x"], {"x": x}, out={"x": first})
    load(models.CONSTANT).run(None, {"x": x}, out={"c": second})
    assert (first.tolist(), second.tolist()) == ([1, 2], [5, 6])
    with pytest.raises(RangeError):
        load(models.ECHO).run(["x"], {"x": x}, out={"x": np.zeros(3, "f4")})


@pytest.mark.parametrize("bind", ["run", "prepare"])
@pytest.mark.parametrize(
    ("y", "error"),
    [
        (np.zeros((2, 4), "f4", order="F"), AccessError),
        (np.zeros((2, 8), "f4")[:, ::2], AccessError),
        (np.zeros((2, 4), f"{SWAPPED}f4"), AccessError),
        (np.frombuffer(bytes(32), "f4").reshape(2, 4), AccessError),
        (
            np.frombuffer(mmap.mmap(-1, 32, access=mmap.ACCESS_READ), "f4").reshape(2, 4),
            AccessError,
        ),
        ([[0.0] * 4] * 2, AccessError),
        (np.zeros((2, 4), "i4"), DataTypeError),
        (np.zeros(8, "f4"), RangeError),
    ],
)
def test_an_output_that_cannot_be_written_in_place_is_refused(double, bind, y, error):
    attempts = {
        "run": lambda: double.run(None, {"x": X}, out={"y": y}),
        "prepare": lambda: double.prepare({"x": X}, {"y": y}),
    }
    with pytest.raises(error, match="output 'y'"):
        attempts[bind]()
    assert not np.any(y)


@pytest.mark.parametrize("rows", [1, 3])
def test_an_output_of_the_wrong_dynamic_length_is_not_written(double, rows):
    block = np.zeros((4, 4), np.float32)
    with pytest.raises(RangeError, match=rf"'y': \[{rows}, 4\]"):
        double.run(None, {"x": X}, out={"y": block[:rows]})
    assert not block.any()


def test_outputs_may_not_overlap_anything(load):
    session, block = load(tiny_models.mix()), np.zeros((3, 4), np.float32)
    with pytest.raises(AccessError, match="'total' overlaps input 'b'"):
        session.run(None, {"a": X, "b": block[:2], "c": X}, out={"total": block[1:]})
    with pytest.raises(AccessError, match="'product' overlaps output 'total'"):
        session.run(None, dict.fromkeys("abc", X), out={"total": block[:2], "product": block[1:]})
    with pytest.raises(ValueError, match="asked for"):
        session.run(["total"], dict.fromkeys("abc", X), out={"product": block[1:]})


def test_threads_each_get_their_own_results(double):
    def work(seed):
        for i in range(300):
            x = np.full((i % 3 + 1, 4), seed * 1000 + i, np.float32)
            if not np.array_equal(double.run(None, {"x": x})[0], x * 2):
                return False
        return True

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(8)))


def test_a_run_releases_the_gil_and_can_be_terminated(load):
    session, options = load(models.ENDLESS), ort.RunOptions()
    options.log_severity_level = 4

    def stop():
        options.logid = "a change that the run in progress must survive"
        options.terminate = True

    timer = threading.Timer(0.05, stop)
    timer.start()
    with pytest.raises(ort.Fail, match="terminate"):
        session.run(None, {"x": [1]}, options)
    timer.join()


@pytest.mark.uses("memory arena")
def test_run_options_apply_on_every_path_and_can_be_reset(double):
    options = ort.RunOptions()
    options.log_severity_level = 4
    options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
    for _ in EVERY_PATH:
        options.terminate = True
        with pytest.raises(ort.Fail):
            double.run(None, {"x": X}, options)
        options.terminate = False
        assert double.run(None, {"x": X}, options)[0].sum() == X.sum() * 2
    options.add_run_config_entry("memory.enable_memory_arena_shrinkage", "nonsense")
    with pytest.raises(ort.InvalidArgument, match="nonsense"):
        double.run(None, {"x": X}, options)
