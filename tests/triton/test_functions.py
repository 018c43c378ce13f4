"""Functions and generators as models."""

import ctypes
import functools
import gc
import queue
import threading
import weakref

import ml_dtypes
import numpy as np
import pytest

from devmem import Buffer, DataType, cuda, triton
from tests.cuda.conftest import gpu, pytest_generate_tests  # noqa: F401
from tests.support import eventually
from tests.triton.support import FLOATS, TOGETHER, counts, results

START, END = triton.RequestFlag.SEQUENCE_START, triton.RequestFlag.SEQUENCE_END


def same(x):
    return {"y": x}


@pytest.mark.parametrize(
    "dtype", [it for it in DataType if it.triton_code and it is not DataType.BYTES], ids=str
)
@pytest.mark.parametrize("rows", [0, 3, 50_000])
def test_each_dtype_arrives_and_returns_whole(add, dtype, rows):
    spec = dtype, [-1, 2]
    x = (np.arange(2 * rows) % 100).reshape(rows, 2).astype(dtype.numpy_dtype)
    y = add(lambda x: {"y": x[::-1]}, inputs={"x": spec}, outputs={"y": spec}).run({"x": x})["y"]
    assert y.dtype is dtype
    assert np.array_equal(y.to_numpy(), x[::-1])


def test_a_function_may_keep_and_change_its_inputs(add):
    kept = []

    def keep(x):
        kept.append(x)
        x += 1
        return {"y": x}

    model, x = add(keep), np.zeros(100_000, "f4")
    for value in range(4):
        x[:] = value
        assert model.run({"x": x})["y"].to_numpy()[-1] == value + 1
        assert x[-1] == value
    assert [set(it.tolist()) for it in kept] == [{1}, {2}, {3}, {4}]


@pytest.mark.parametrize("hold", [lambda x: x[1:], memoryview, Buffer.wrap, np.from_dlpack])
def test_a_large_inputs_memory_is_reused_only_once_nothing_shows_it(add, hold):
    kept, addresses = [], []

    def keep(x):
        addresses.append(x.ctypes.data)
        if x[0] == 1:
            kept.append(hold(x))
        return {"y": [0]}

    model = add(keep)
    for value in range(4):
        model.run({"x": np.full(100_000, value, "f4")})
    assert np.asarray(kept.pop())[-1] == 1
    assert addresses[0] == addresses[1] != addresses[2] == addresses[3]


def test_a_large_output_is_aligned_and_can_be_detached(add):
    y = add(same).run({"x": np.ones(100_000, "f4")})["y"]
    resource, nbytes = y.resource, y.nbytes
    address = y.detach()
    gc.collect()
    assert address % 64 == 0
    assert ctypes.c_float.from_address(address + nbytes - 4).value == 1
    resource.deallocate_sync(address, nbytes)


def test_strings_arrive_as_declared(add):
    def describe(text, blob):
        return {"y": [[f"{it!r}" for it in text.flat], blob.ravel().tolist()], "one": b"a\0"}

    model = add(
        describe,
        inputs={"text": (np.str_, [-1]), "blob": (bytes, [1, -1])},
        outputs={"y": (str, [2, -1]), "one": (bytes, [])},
    )
    found = model.run({"text": ["é\0", ""], "blob": [[b"\xff\0", b""]]})
    assert found["y"].to_strings(encoding=None) == ["'é\\x00'".encode(), b"''", b"\xff\0", b""]
    assert found["one"].to_strings() == ["a\0"]
    with pytest.raises(triton.InvalidArgumentError, match="'text' is not UTF-8"):
        model.run({"text": [b"\xff"], "blob": [[b""]]})


@pytest.mark.parametrize(
    "value", [[1, 2], (1.0, 2.0), Buffer.from_array([1, 2], dtype="f4"), np.array([1, 2], ">f4")]
)
def test_a_result_may_be_any_tensor_data(add, value):
    assert add(lambda x: {"y": value}).run({"x": [0]})["y"].to_numpy().tolist() == [1, 2]


def test_a_scalar_has_no_axis_in_the_function_and_one_outside(add):
    scalar = "int64", []
    alone = add(lambda x: {"y": x.ndim}, inputs={"x": scalar}, outputs={"y": scalar})
    assert alone.run({"x": [5]})["y"].to_numpy().tolist() == [0]
    rows = add(
        lambda x: {"y": x + x.ndim}, inputs={"x": scalar}, outputs={"y": scalar}, max_batch_size=2
    )
    assert rows.run({"x": [[5], [6]]})["y"].to_numpy().tolist() == [[6], [7]]


def test_an_input_with_a_default_is_optional(add):
    model = add(lambda x, by=2: {"y": x * by}, inputs={"x": FLOATS, "by": ("f4", [])})
    assert model.run({"x": [4]})["y"].item() == 8
    assert model.run({"x": [4], "by": [3]})["y"].item() == 12


def test_a_request_may_ask_for_some_outputs(add):
    model = add(lambda x: {"z": -x}, outputs={"y": FLOATS, "z": FLOATS})
    assert {k: it.item() for k, it in model.run({"x": [1]}, outputs=["z"]).items()} == {"z": -1}


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ({"y": np.zeros((2, 2), "i1")}, "'y' of .*: it is int8, and the config says float32"),
        ({"y": np.zeros(2)}, "it is float64"),
        ({"y": np.zeros(2, ml_dtypes.bfloat16)}, "it is bfloat16"),
        ({"y": np.zeros((2, 2), "f4")}, r"its shape is \[2, 2\], and the config says \[2\]"),
        ({"y": np.zeros(3, "f4")}, r"its shape is \[3\]"),
        ({"y": np.ma.array([1, 2], "f4", mask=[0, 1])}, "mask"),
        ({"y": ["a", "b"]}, "'y'"),
        ({"y": [1e300, 0]}, "'y'"),
        ({"y": None}, "not tensor data"),
        ({"y": [1, 2], "yy": [1, 2]}, "gave 'yy', which is not in its config; did you mean 'y'"),
        ({}, "did not give its output 'y'"),
        (None, "must give a dict of outputs by name, not NoneType"),
        (np.zeros(2, "f4"), "not ndarray"),
    ],
)
def test_a_result_that_contradicts_the_config_is_that_requests_error(add, result, message):
    model = add(lambda x: result if x[0] else {"y": x}, outputs={"y": ("f4", [2])})
    with pytest.raises(triton.InternalError, match=message):
        model.run({"x": [1, 1]})
    assert model.run({"x": [0, 7]})["y"].to_numpy().tolist() == [0, 7]
    assert counts(model) == {"success": 1, "fail": 1, "batches": 1}


class Unprintable(Exception):
    def __str__(self):
        raise RuntimeError


@pytest.mark.parametrize(
    ("error", "kind", "message"),
    [
        (ValueError("no good"), triton.InternalError, r"ValueError: no good \(at .*test_func"),
        (ValueError("a\0b\ud800é"), triton.InternalError, r"a\\x00b\\ud800é"),
        (Unprintable(), triton.InternalError, "raised Unprintable"),
        (StopIteration(), triton.InternalError, "raised StopIteration"),
        (triton.InvalidArgumentError("too long"), triton.InvalidArgumentError, "^too long$"),
        (triton.TritonError("odd", "code"), triton.InternalError, "raised TritonError"),
    ],
    ids=range(6),
)
def test_an_exception_is_that_requests_error(add, error, kind, message):
    def fail(x):
        if x[0]:
            raise error
        return {"y": x}

    model = add(fail)
    with pytest.raises(kind, match=message):
        model.run({"x": [1]})
    assert model.run({"x": [0]})["y"].item() == 0
    error.__traceback__ = None


def test_requests_of_unlike_lengths_batch_by_shape(add):
    seen = []
    model = add(lambda x: seen.append(x.shape) or {"y": x + x}, max_batch_size=12, **TOGETHER)
    given = [np.full((1 + it % 2, 1 + it % 3), it, "f4") for it in range(8)]
    for x, y in zip(given, results(model, given)):
        assert np.array_equal(y, x + x)
    assert sorted(seen) == [(3, 3), (4, 1), (5, 2)]
    assert counts(model) == {"success": 8, "fail": 0, "batches": 3}


def test_strings_batch(add):
    spec, join = (str, [-1]), lambda x: {"y": x + f"/{len(x)}"}
    model = add(join, inputs={"x": spec}, outputs={"y": spec}, max_batch_size=3, **TOGETHER)
    found = results(model, [[["a", ""]], [["bb", "é"], ["c", "d"]]])
    assert [it.tolist() for it in found] == [[["a/3", "/3"]], [["bb/3", "é/3"], ["c/3", "d/3"]]]


def test_a_faulty_request_does_not_fail_the_rest_of_its_batch(add):
    def invert(x):
        x += 1  # which the second try must not see
        return {"y": np.float32([[1 / it] for it in (x - 1).ravel().tolist()])}

    model = add(invert, max_batch_size=3, **TOGETHER)
    first, faulty, last = results(model, [[[2]], [[0]], [[4]]])
    assert (first.item(), last.item()) == (0.5, 0.25)
    assert "ZeroDivisionError" in str(faulty)
    assert counts(model) == {"success": 2, "fail": 1, "batches": 2}


def test_a_batchs_result_must_have_its_rows(add):
    with pytest.raises(triton.InternalError, match="it has 1 rows, and the batch has 2"):
        add(lambda x: {"y": x[:1]}, max_batch_size=4).run({"x": [[1], [2]]})


def test_instances_run_at_once(add):
    barrier = threading.Barrier(3, timeout=30)
    model = add(lambda x: {"y": [barrier.wait()]}, instances=3)
    assert sorted(it.item() for it in results(model, [[0]] * 3)) == [0, 1, 2]


def test_streams_do_not_wait_for_one_another_while_an_instance_is_idle(add):
    barrier = threading.Barrier(4, timeout=30)
    model = add(lambda x: (yield {"y": [[barrier.wait()]]}), instances=4, max_batch_size=8)
    assert sorted(it.item() for it in results(model, [[[0]]] * 4)) == [0, 1, 2, 3]


def test_a_function_may_call_another_model(add):
    inner = add(lambda x: {"y": x + 1})
    assert add(lambda x: inner.run({"x": x + x})).run({"x": [3]})["y"].item() == 7


def test_a_function_is_told_of_its_request_and_may_keep_that(add):
    kept = []
    model = add(lambda x, request: kept.append((request, request.cancelled)) or {"y": x})
    parameters = {"a": 1, "b": "é", "c": True, "d": 0.5}
    model.run({"x": [1]}, request_id="first", parameters=parameters)
    model.run({"x": [1]})
    (first, was_cancelled), (plain, _) = kept
    assert (first.request_id, first.parameters, was_cancelled) == ("first", parameters, False)
    assert (plain.request_id, plain.correlation_id, plain.flags) == (None, None, 0)
    assert first.cancelled


def test_a_cancelled_request_is_seen_while_it_runs_and_skipped_while_it_waits(add):
    calls = queue.SimpleQueue()

    def wait(x, request):
        calls.put(x.item())
        eventually(lambda: request.cancelled)

    model = add(wait)
    running, waiting = (model.infer(inputs={"x": [it]}) for it in (1, 2))
    assert calls.get(timeout=30) == 1
    for responses in (waiting, running):
        responses.cancel()
    for responses in (waiting, running):
        with pytest.raises(triton.CancelledError):
            next(responses)
    assert calls.empty()


def count(x):
    for it in range(int(x[0])):
        yield {"y": [it]}
    if len(x) > 1:
        yield {"y": "wrong"}


class Counter:
    def __call__(self, x):
        yield from count(x)


@pytest.mark.parametrize(
    "function",
    [count, Counter(), functools.partial(count), functools.wraps(count)(lambda x: count(x))],
)
def test_a_generator_is_a_stream(add, function):
    model = add(function)
    assert model.transaction_properties() is triton.ModelTxnPropertyFlag.DECOUPLED
    for length in (3, 0):
        *found, last = model.infer(inputs={"x": [length]})
        assert [it.outputs["y"].item() for it in found] == list(range(length))
        assert (last.final, last.outputs) == (True, {})
    *found, last = model.infer(inputs={"x": [2, 0]}, raise_on_error=False)
    assert (len(found), type(last.error)) == (2, triton.InternalError)
    assert counts(model) == {"success": 2, "fail": 1, "batches": 2}


def test_cancelling_a_stream_closes_its_generator(add):
    closed = threading.Event()

    def endless(x):
        try:
            while True:
                yield {"y": x}
        finally:
            closed.set()

    responses = add(endless).infer(inputs={"x": [1]})
    next(responses)
    responses.cancel()
    with pytest.raises(triton.CancelledError):
        list(responses)
    assert closed.is_set()


@pytest.mark.parametrize("max_batch_size", [0, 4])
def test_each_sequence_has_its_own_state(add, max_batch_size):
    def remember(x, total, seen, words):
        if (x < 0).any():
            raise ValueError
        seen = np.concatenate([seen, x], -1)
        words = np.concatenate([words, x.astype(int).astype(str)], -1)
        return {"y": total + x, "total": total + x, "seen": seen, "words": words}

    one, texts = ("f4", [1]), (str, [-1])
    model = add(
        remember,
        inputs={"x": one},
        outputs={"y": one, "seen": FLOATS, "words": texts},
        state={"total": one, "seen": FLOATS, "words": texts},
        max_batch_size=max_batch_size,
    )

    def send(sequence, value, flags=0):
        x = [[value]] if max_batch_size else [value]
        found = model.run({"x": x}, correlation_id=sequence, flags=flags)
        seen = found["seen"].to_numpy().ravel().tolist()
        assert found["words"].to_strings() == [str(int(it)) for it in seen]
        return found["y"].item(), seen

    assert send(1, 1, START) == (1, [1])
    assert send(2, 10, START) == (10, [10])
    with pytest.raises(triton.InternalError):
        send(1, -1)
    assert send(1, 2, END) == (3, [1, 2])
    assert send(2, 20) == (30, [10, 20])
    assert send(1, 5, START | END) == (5, [5])


def test_a_stream_changes_its_state_only_if_it_ends_well(add):
    def step(x, total):
        yield {"y": total, "total": total + 1}
        assert x[0]

    model = add(step, state={"total": ("f4", [1])})
    sent = [(1, START), (0, 0), (1, END)]
    sent = [model.infer(None, False, inputs={"x": [x]}, correlation_id=1, flags=k) for x, k in sent]
    assert [next(iter(list(it))).outputs["y"].item() for it in sent] == [0, 1, 1]


def test_sequences_batch_with_one_another(add):
    sizes = []

    def total(x, sum):
        sizes.append(len(x))
        return {"y": sum + x, "sum": sum + x}

    model = add(total, state={"sum": ("f4", [1])}, max_batch_size=3, **TOGETHER)
    for flags, wanted in ((START, [1, 2, 3]), (END, [2, 4, 6])):
        sent = [
            model.infer(inputs={"x": [[it]]}, correlation_id=it, flags=flags) for it in (1, 2, 3)
        ]
        assert [next(it).outputs["y"].item() for it in sent] == wanted
    assert sizes == [3, 3]


def test_a_function_may_follow_sequences_itself(add):
    seen = []
    model = add(
        lambda x, request: seen.append((request.correlation_id, request.flags)) or {"y": x},
        state={},
    )
    sent = [("a", START), (7, START | END), ("a", END)]
    for sequence, flags in sent:
        model.run({"x": [0]}, correlation_id=sequence, flags=flags)
    assert seen == sent


def test_a_function_may_take_and_give_gpu_memory(gpu, add):  # noqa: F811
    memory = cuda.DeviceResource()
    model = add(lambda x: {"y": Buffer.from_array(x + x, memory)})
    x = Buffer.from_array([1, 2], memory, dtype="f4")
    y = model.run({"x": x}, output_memory_type=memory)["y"]
    assert (y.memory_type, y.to_numpy().tolist()) == (x.memory_type, [2, 4])


def test_unloading_lets_go_of_the_function(shared_server):
    function = Counter()
    alive = weakref.ref(function)
    shared_server.add_model("brief", function, inputs={"x": FLOATS}, outputs={"y": FLOATS})
    del function
    gc.collect()
    assert alive()
    shared_server.unload("brief", wait_until_unloaded=True)
    eventually(lambda: not alive())


def test_unloading_can_wait_for_a_call_and_a_namesake_can_follow_at_once(server):
    entered, may_end = threading.Event(), threading.Event()
    signature = {"inputs": {"x": FLOATS}, "outputs": {"y": FLOATS}}
    model = server.add_model(
        "held", lambda x: entered.set() or (may_end.wait() and same(x)), **signature
    )
    responses = model.infer(inputs={"x": [1]})
    assert entered.wait(30)
    with pytest.raises(triton.UnavailableError, match="not unloaded within"):
        server.unload(model, wait_until_unloaded=True, timeout=0.2)
    may_end.set()
    assert next(responses).outputs["y"].item() == 1
    for value in range(20):
        model = server.add_model("held", lambda x, y=value: {"y": [y]}, **signature)
        assert model.run({"x": [0]})["y"].item() == value
        server.unload(model, wait_until_unloaded=value == 19)
