import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devmem import (
    AccessError,
    Buffer,
    DataTypeError,
    MemoryType,
    RangeError,
    TensorRTError,
    cuda,
    mr,
)
from tests.support import Producer
from tests.tensorrt.support import bind_pair, on_gpu, rows

FORMS = {
    "array": lambda it: it,
    "Fortran": np.asfortranarray,
    "big-endian": lambda it: it.astype(">f4"),
    "DLPack": Producer,
    "GPU": on_gpu,
    "unaligned GPU": lambda it: on_gpu([0, *it.flat]).view(4, shape=it.shape),
    "pinned": lambda it: Buffer.from_array(it, MemoryType.PINNED),
    "managed": lambda it: Buffer.from_array(it, MemoryType.MANAGED),
}


@pytest.mark.parametrize("managed", [False, pytest.param(True, marks=pytest.mark.managed)])
def test_any_inputs_in_any_order_of_shapes_give_numpys_results(trt, managed):
    context = trt.context("pair")
    forms = st.sampled_from([it for it in FORMS if managed or it != "managed"])
    left_out = {MemoryType.OPAQUE, *[MemoryType.MANAGED] * (not managed)}
    memories = st.sampled_from([None, *(it for it in MemoryType if it not in left_out)])

    @settings(max_examples=30)
    @given(st.integers(0, 8), forms, forms, memories, st.booleans())
    def check(count, first, second, memory, queued):
        a, b, stream = rows(count), rows(count, 100), cuda.Stream() if queued else None
        feeds = {"a": FORMS[first](a), "b": FORMS[second](b)}
        results = context.run(feeds, output_memory=memory, stream=stream)
        if memory is not None:
            assert {it.memory_type for it in results.values()} == {memory}
            results = {name: it.to_numpy() for name, it in results.items()}
        assert list(results) == ["total", "whole"]
        np.testing.assert_array_equal(results["total"], a + b, strict=True)
        np.testing.assert_array_equal(results["whole"], (a + b).astype(np.int32), strict=True)

    check()
    context.close()


def test_earlier_results_stand(trt):
    context = trt.context("chain")
    with mr.PoolResource(cuda.DeviceResource()) as pool:
        results = [context.run({"tensor_0": [it]}, output_memory=pool)["tensor_4"] for it in (0, 1)]
        assert [(it.resource, it.to_numpy().tolist()) for it in results] == [
            (pool, [4]),
            (pool, [5]),
        ]


@pytest.mark.parametrize("form", ["array", "GPU", "unaligned GPU", "pinned"])
def test_out_is_written_and_returned(trt, form):
    target = FORMS[form](np.zeros((2, 4), np.float32))
    results = trt.context("pair").run({"a": rows(2), "b": rows(2)}, out={"total": target})
    assert results["total"] is target
    assert ((target if form == "array" else target.to_numpy()) == 2 * rows(2)).all()


def test_a_stream_queues_the_run(double):
    context, x, stream = double.context("chain"), on_gpu([0]), cuda.Stream()
    (y,) = context.run({"tensor_0": x}, output_memory=MemoryType.GPU, stream=stream).values()
    assert not stream.query()
    assert y.to_numpy().tolist() == [4]


def test_each_mistake_names_the_tensor(trt):
    context, a, b = trt.context("pair"), rows(2), on_gpu(rows(2))
    for feeds, out, error, words in [
        ({"a": a}, None, TensorRTError, "nothing for 'b'"),
        ({"a": a, "b": b, "c": a}, None, TensorRTError, "no input 'c'; it has 'a', 'b'"),
        ([a, b], None, DataTypeError, "feeds maps names"),
        ({"a": a.astype(float), "b": b}, None, DataTypeError, "'a' is float32, .* float64"),
        ({"a": None, "b": b}, None, DataTypeError, "input 'a'"),
        ({"a": a.ravel(), "b": b}, None, RangeError, "input 'a' has shape"),
        ({"a": rows(9), "b": b}, None, RangeError, "input 'a' takes shapes from"),
        ({"a": a, "b": b}, {"a": a}, TensorRTError, "no output 'a'"),
        ({"a": a, "b": b}, {"total": rows(3)}, RangeError, r"'total' has shape \(2, 4\)"),
        ({"a": a, "b": b}, {"total": rows(4)[::2]}, AccessError, "output 'total'.* in place"),
        ({"a": a, "b": b}, {"whole": rows(2)}, DataTypeError, "'whole' is int32"),
        ({"a": a, "b": b}, {"total": b}, AccessError, "'total' overlaps input 'b'"),
    ]:
        with pytest.raises(error, match=words):
            context.run(feeds, out=out)
    assert (context.run({"a": a, "b": b})["total"] == 2 * a).all()


def test_it_leaves_what_was_bound_as_it_was(trt):
    context = trt.context("pair")
    buffers = bind_pair(context, 2)
    context.run({"a": rows(8, 50), "b": rows(8)})
    assert context.get_tensor_shape("total") == (2, 4)
    context.run({"a": rows(7, 50), "b": rows(7)})
    context.enqueue_v3()
    assert (buffers["total"].to_numpy() == 2 * rows(2)).all()


def test_a_shape_input_may_come_from_anywhere(trt):
    context = trt.context("fill")
    assert context.run({"x": [7], "length": [3]})["y"].tolist() == [7] * 3
    assert context.run({"x": [8], "length": on_gpu([5], "int64")})["y"].tolist() == [8] * 5
    with pytest.raises(TensorRTError):
        context.run({"x": [7], "length": [1001]})


@pytest.mark.parametrize("x", [[0, 0, 0, 0], [1, 0, 0, 2], [1, 2, 3, 4]])
def test_an_output_may_have_a_shape_that_depends_on_the_data(trt, x):
    context, expected = trt.context("nonzero"), np.array(np.nonzero(x))
    for stream in (cuda.Stream(), None):
        found = context.run({"x": x}, stream=stream)["indices"]
        np.testing.assert_array_equal(found, expected, strict=True)
    out = {"indices": np.full_like(expected, -1)}
    np.testing.assert_array_equal(context.run({"x": x}, out=out)["indices"], expected)
    with pytest.raises(RangeError, match="has shape"):
        context.run({"x": x}, out={"indices": np.zeros((1, 1), np.int64)})


def test_an_output_may_be_on_the_host(double):
    context = double.context("measure")
    assert context.run({"x": rows(1)[0]})["length"].tolist() == [4]
    (length,) = context.run({"x": rows(1)[0]}, output_memory=MemoryType.GPU).values()
    assert (length.memory_type, length.to_numpy().tolist()) == (MemoryType.GPU, [4])


def test_outputs_on_the_host_must_not_overlap(trt):
    memory = np.zeros((1, 4), np.float32)
    with pytest.raises(AccessError, match="overlaps"):
        trt.context("pair").run(
            {"a": rows(1), "b": rows(1)}, out={"total": memory, "whole": memory.view(np.int32)}
        )
