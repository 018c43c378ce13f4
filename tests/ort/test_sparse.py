import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from devmem import DataTypeError, RangeError, ort

DENSE = np.array([[0, 2, 0], [3, 0, 4]], np.float32)
SHAPE, VALUES = np.array([2, 3]), np.array([2, 3, 4], np.float32)
B = np.arange(6, dtype=np.float32).reshape(3, 2)


def model(nodes, inputs, outputs, **more):
    graph = helper.make_graph(nodes, "g", inputs, outputs, **more)
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=8).SerializeToString()


def sparse_info(name, element=TensorProto.FLOAT):
    return helper.make_sparse_tensor_value_info(name, element, [2, 3])


MATMUL = model(
    [helper.make_node("SparseToDenseMatMul", ["a", "b"], ["y"], domain="com.microsoft")],
    [sparse_info("a"), helper.make_tensor_value_info("b", TensorProto.FLOAT, [3, 2])],
    [helper.make_tensor_value_info("y", TensorProto.FLOAT, [2, 2])],
)


def indices(*numbers):
    return np.array(numbers, np.int64)


def coo(rt, values=VALUES, places=((0, 1), (1, 0), (1, 2))):
    cpu = rt.OrtDevice.make("cpu", 0)
    return rt.SparseTensor.sparse_coo_from_numpy(SHAPE, values, indices(*places), cpu)


def csr(rt, inner=(1, 0, 2), outer=(0, 1, 3), values=VALUES):
    places, cpu = (indices(*inner), indices(*outer)), rt.OrtDevice.make("cpu", 0)
    return rt.SparseTensor.sparse_csr_from_numpy(SHAPE, values, *places, cpu)


@pytest.mark.parametrize("make", [coo, csr])
def test_a_sparse_input_is_multiplied(rt, make):
    tensor = make(rt)
    value = rt.OrtValue.ort_value_from_sparse_tensor(tensor)
    assert (value.is_sparse_tensor(), value.is_tensor()) == (True, False)
    assert (value.data_type(), value.shape()) == ("sparse_tensor(float)", [2, 3])
    assert (value.element_type(), value.device_name()) == (TensorProto.FLOAT, "cpu")
    feed = {"a": value, "b": rt.OrtValue.ortvalue_from_numpy(B)}
    (y,) = rt.InferenceSession(MATMUL).run_with_ort_values(["y"], feed)
    assert y.numpy().tolist() == (DENSE @ B).tolist()


def test_a_tensor_shows_its_parts(rt):
    by_place, by_row = coo(rt), csr(rt)
    assert by_place.format() == rt.OrtSparseFormat.ORT_SPARSE_COO
    assert by_place.as_coo_view().indices().tolist() == [[0, 1], [1, 0], [1, 2]]
    assert (list(by_row.dense_shape()), by_row.device_name()) == ([2, 3], "cpu")
    view = by_row.as_csrc_view()
    assert (view.inner().tolist(), view.outer().tolist()) == ([1, 0, 2], [0, 1, 3])
    assert np.shares_memory(by_row.values(), VALUES)
    assert [it.flags.writeable for it in (by_row.values(), view.inner())] == [False, False]
    with pytest.raises(RuntimeError):
        by_row.as_coo_view()


def test_a_sparse_output_outlives_its_session(rt):
    parts = numpy_helper.from_array(VALUES, "y"), numpy_helper.from_array(indices(1, 3, 5))
    stored = helper.make_sparse_tensor(*parts, [2, 3])
    data = model([], [], [sparse_info("y")], sparse_initializer=[stored])
    assert onnx.load_from_string(data).graph.sparse_initializer
    session = rt.InferenceSession(data)
    (plain,) = session.run(None, {})
    tensor = session.run_with_ort_values(["y"], {})[0].as_sparse_tensor()
    del session
    assert plain.format == tensor.format() == rt.OrtSparseFormat.ORT_SPARSE_COO
    assert plain.values().tolist() == tensor.values().tolist() == [2, 3, 4]
    assert plain.get_coo_data().indices().tolist() == [1, 3, 5]


def indices_of(tensor):
    if tensor.format == ort.OrtSparseFormat.ORT_SPARSE_CSRC:
        return tensor.as_csrc_view().inner().tobytes(), tensor.as_csrc_view().outer().tobytes()
    is_coo = tensor.format == ort.OrtSparseFormat.ORT_SPARSE_COO
    return (tensor.as_coo_view() if is_coo else tensor.as_blocksparse_view()).indices().tobytes()


@pytest.mark.parametrize(
    "make",
    [
        coo,
        csr,
        lambda rt: coo(rt, places=(1, 3, 5)),
        lambda rt: coo(rt, VALUES[:0], ()),
        lambda rt: csr(rt, (), (), VALUES[:0]),
        lambda rt: coo(rt, np.array(["a", "é", ""])),
        lambda rt: rt.SparseTensor.blocksparse_from_numpy(
            SHAPE, np.ones((1, 3, 2), np.float32), [[0, 1], [0, 0]]
        ),
    ],
)
def test_each_format_passes_through_the_library(make, load):
    given = make(ort)
    info = sparse_info("a", ort.OrtValue.ort_value_from_sparse_tensor(given).element_type())
    (found,) = load(model([], [info], [info])).run(None, {"a": given})
    assert (found.format, found.dense_shape()) == (given.format, [2, 3])
    assert found.values().tolist() == given.values().tolist()
    assert indices_of(found) == indices_of(given)


@pytest.mark.parametrize(
    "make",
    [
        lambda: coo(ort, places=(1, 3, 6)),
        lambda: coo(ort, places=(1, 3, -1)),
        lambda: coo(ort, places=((0, 1), (1, 0), (2, 0))),
        lambda: coo(ort, places=(1, 3)),
        lambda: coo(ort, VALUES.reshape(3, 1)),
        lambda: csr(ort, inner=(1, 0, 3)),
        lambda: csr(ort, outer=(0, 4, 3)),
        lambda: csr(ort, outer=(0, 1, 2)),
        lambda: csr(ort, outer=(0, 3)),
        lambda: ort.SparseTensor.blocksparse_from_numpy(SHAPE, VALUES, [[0], [0]]),
    ],
)
def test_indices_that_lead_outside_the_tensor_are_refused(make):
    with pytest.raises(RangeError):
        make()


def test_a_later_change_to_the_indices_does_not_reach_the_run(load):
    places = indices((0, 1), (1, 0), (1, 2))
    tensor = ort.SparseTensor.sparse_coo_from_numpy(SHAPE, VALUES, places)
    places[:] = 2**30
    assert load(MATMUL).run(None, {"a": tensor, "b": B})[0].tolist() == (DENSE @ B).tolist()


def test_the_wrong_kind_of_value_is_refused(load):
    session = load(MATMUL)
    for feed in [(DENSE, B), (coo(ort), coo(ort)), (coo(ort, VALUES.astype("f8")), B)]:
        with pytest.raises(DataTypeError):
            session.run(None, dict(zip("ab", feed)))
    with pytest.raises(DataTypeError, match="integers"):
        ort.SparseTensor.sparse_coo_from_numpy(SHAPE, VALUES, VALUES)
    with pytest.raises(ort.NotImplemented, match="only the CPU provider"):
        coo(ort).to_cuda(ort.OrtDevice.make("cuda", 0))
