"""Sequences, maps, optionals and OrtValue."""

import gc

import numpy as np
import onnx
import pytest

import tiny_models
from devmem import AccessError, Buffer, ClosedError, DataTypeError, MemoryType, RangeError, ort
from devmem.ort import OrtValue

APPEND = """g (seq(float[N]) s, float[M] x) => (seq(float[?]) longer, int64 length) {
    longer = SequenceInsert(s, x)
    length = SequenceLength(s)
}"""
OPTIONAL = """g (optional(float[N]) x) => (optional(float[N]) y, bool has) {
    y = Identity(x)
    has = OptionalHasElement(x)
}"""
X = np.arange(8, dtype=np.float32).reshape(2, 4)


@pytest.mark.parametrize("length", [0, 1, 3])
def test_sequences_go_in_and_come_out(load, length):
    session, parts = load(APPEND), [np.full(it, it, "f4") for it in range(length)]
    longer, counted = session.run(None, {"s": parts, "x": [7]})
    np.testing.assert_equal(longer, [*parts, [7]])
    assert counted == length
    (buffers,) = session.run(["longer"], {"s": longer, "x": [8]}, output_memory=MemoryType.CPU)
    assert [type(it) for it in buffers] == [Buffer] * (length + 2)


def test_a_sequence_result_shares_nothing_with_its_input(load):
    session = load("g (seq(float[N]) s) => (seq(float[N]) t) { t = Identity(s) }")
    part = np.ones(100_000, "f4")
    ((result,),) = session.run(None, {"s": [part]})
    part[:] = 0
    assert result.all()


def test_a_sequence_of_strings(load):
    session = load("g (seq(string[N]) s) => (seq(string[N]) t) { t = Identity(s) }")
    (result,) = session.run(None, {"s": [["a", "é"], np.array(["b"])]})
    assert [it.tolist() for it in result] == [["a", "é"], ["b"]]


@pytest.mark.parametrize(
    ("s", "words"), [([X[0], X[0].astype("f8")], "'s': element 1: .*float64"), (X, "wants a list")]
)
def test_a_bad_sequence_is_named(load, s, words):
    with pytest.raises(DataTypeError, match=words):
        load(APPEND).run(None, {"s": s, "x": [1]})


def test_optionals_may_be_given_none_or_left_out(load):
    session = load(OPTIONAL)
    for feed in ({}, {"x": None}):
        assert session.run(None, feed) == [None, False]
    x = np.ones(100_000, "f4")
    y, has = session.run(None, {"x": x})
    x[:] = 0
    assert (y.all(), has) == (True, True)


@pytest.mark.parametrize(
    ("key", "labels"), [("int64", [10, 20]), ("string", ["cat", "é"])], ids=["int64", "string"]
)
def test_maps_go_in_and_come_out(load, key, labels):
    listed = str(labels).replace("'", '"')
    session = load(
        f"""g (map({key}, float) m) => (seq(map({key}, float)) z) {{
            row = ai.onnx.ml.DictVectorizer<{key}_vocabulary = {listed}>(m)
            z = ai.onnx.ml.ZipMap<classlabels_{key}s = {listed}>(row)
        }}"""
    )
    assert session.run(None, {"m": {labels[1]: 0.5}}) == [[{labels[0]: 0, labels[1]: 0.5}]]
    with pytest.raises(DataTypeError, match="wants a dict"):
        session.run(None, {"m": [1]})


def test_values_of_every_kind_can_be_fed_back(load):
    session = load(APPEND)
    (first,) = session.run_with_ort_values(["longer"], {"s": [], "x": OrtValue(X[0])})
    assert (first.is_tensor_sequence(), first.is_tensor()) == (True, False)
    assert first.data_type() == "seq(tensor(float))"
    with pytest.raises(DataTypeError, match="not a tensor"):
        first.shape()
    longer, length = session.run_with_ort_values(None, {"s": first, "x": X[1]})
    np.testing.assert_equal([longer.numpy(), length.numpy()], [list(X), 1])
    assert not load(OPTIONAL).run_with_ort_values(["y"], {})[0].has_value()


def test_a_value_describes_and_shares_an_array():
    array = X.copy()
    with OrtValue.ortvalue_from_numpy(array) as value:
        assert (value.shape(), value.data_type(), value.element_type()) == (
            [2, 4],
            "tensor(float)",
            1,
        )
        assert (value.device_name(), value.tensor_size_in_bytes()) == ("cpu", 32)
        assert value.data_ptr() == Buffer.wrap(value).address == array.ctypes.data
        assert (value.is_tensor(), value.has_value(), value.is_sparse_tensor()) == (
            True,
            True,
            False,
        )
        value.update_inplace(X.T + 1)
    assert array.ravel().tolist() == (X.T + 1).ravel().tolist()
    with pytest.raises(ClosedError):
        value.numpy()


@pytest.mark.parametrize("read", [OrtValue.numpy, np.from_dlpack, np.asarray])
def test_the_array_of_a_temporary_stays_valid(read):
    array = read(OrtValue.ortvalue_from_numpy(np.full(10**6, 7, np.int32)))
    gc.collect()
    assert (array == 7).all()


def test_a_strided_array_is_copied_and_the_copy_is_no_output(double):
    value = OrtValue.ortvalue_from_numpy(np.asfortranarray(X))
    np.testing.assert_equal(double.run(None, {"x": value}), [X * 2])
    with pytest.raises(AccessError, match="copy"):
        double.io_binding().bind_ortvalue_output("y", value)


def test_a_read_only_array_stays_so(double):
    value = OrtValue.ortvalue_from_numpy(np.frombuffer(X.tobytes(), "f4").reshape(2, 4))
    assert not value.numpy().flags.writeable
    with pytest.raises(AccessError):
        value.update_inplace(X)
    with pytest.raises(AccessError):
        double.io_binding().bind_ortvalue_output("y", value)


@pytest.mark.parametrize(("data", "error"), [(X.astype("i4"), DataTypeError), (X[0], RangeError)])
def test_a_bad_update_or_copy_changes_nothing(data, error):
    value = OrtValue.ortvalue_from_shape_and_type([2, 4], np.float32)
    with pytest.raises(error):
        value.update_inplace(data)
    with pytest.raises(error):
        ort.copy_tensors([OrtValue(X), OrtValue(data)], [value, value])
    assert not value.numpy().any()
    ort.copy_tensors([OrtValue.from_dlpack(X)], [value])
    np.testing.assert_equal(value.numpy(), X)


@pytest.mark.uses("ml_dtypes")
def test_onnx_type_numbers_name_what_numpy_lacks(double):
    bfloat16 = onnx.TensorProto.BFLOAT16
    value = OrtValue.ortvalue_from_numpy_with_onnx_type(np.uint16([0x3F80]), bfloat16)
    np.testing.assert_array_equal(value.numpy(), np.ones(1, "bfloat16"), strict=True)
    value.update_inplace(np.uint16([0x4000]))
    packed = OrtValue.ortvalue_from_numpy_with_onnx_type(
        np.uint8([0x21, 0]), onnx.TensorProto.UINT4
    )
    assert (value.numpy().tolist(), packed.numpy().tolist()) == ([2], [1, 2])
    with pytest.raises(DataTypeError):
        OrtValue.ortvalue_from_numpy_with_onnx_type(X, bfloat16)
    assert (
        OrtValue.ortvalue_from_shape_and_type([3], onnx.TensorProto.INT4).tensor_size_in_bytes()
        == 2
    )
    assert (
        double.create_ortvalue_from_shape_and_type([2], bfloat16, "cpu").element_type() == bfloat16
    )


def test_weights_can_come_from_memory_that_the_session_keeps_alive(load, tmp_path):
    model = onnx.load_from_string(
        tiny_models.build("g (float[4] x) => (float[4] y) {y = Mul(x, w)}")
    )
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(4, "f4"), "w"))
    inside, outside = ort.SessionOptions(), ort.SessionOptions()
    inside.add_initializer("w", OrtValue.ortvalue_from_numpy(X[1] + 0))
    outside.add_external_initializers(["w"], [OrtValue.ortvalue_from_numpy(X[1] + 0)])
    sessions = [load(model.SerializeToString(), inside)]
    onnx.save(model, tmp_path / "m", save_as_external_data=True, size_threshold=0, location="gone")
    (tmp_path / "gone").unlink()
    sessions.append(load(tmp_path / "m", outside))
    del inside, outside
    for session in sessions:
        np.testing.assert_equal(session.run(None, {"x": [1] * 4}), [X[1]])


def test_a_void_array_is_taken_as_strings(rt):
    model = tiny_models.build("g (string[N] x) => (string[N] y) { y = Identity(x) }")
    given = np.array([b"abc", b"def"], "V3")
    assert rt.InferenceSession(model).run(None, {"x": given})[0].tolist() == ["abc", "def"]


def test_a_wrong_map_key_is_a_runtime_error(rt):
    model = tiny_models.build(
        "g (map(int64, float) x) => (float[1, 2] y) "
        "{ y = ai.onnx.ml.DictVectorizer <int64_vocabulary = [1, 2]> (x) }"
    )
    session = rt.InferenceSession(model)
    assert session.run(None, {"x": {2: 5.0}})[0].tolist() == [[0, 5]]
    with pytest.raises(RuntimeError):
        session.run(None, {"x": {1: 1.0, "two": 5.0}})
