"""ONNX's own tensor files, such as input_0.pb, as the onnx package writes them."""

import struct
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from devmem import DataType
from devmem.cli.run import limits, tensor_proto
from devmem.dtypes import INTEGER_KINDS, integer_limits, is_numpys_own
from tests.cli.run.test_inputs import X, refusal_in_little_memory, result
from tests.cli.support import identity, model

FLOAT, INT8, STRING = TensorProto.FLOAT, TensorProto.INT8, TensorProto.STRING
NEWEST_ONNX = pytest.mark.needs("onnx", "1.21"), pytest.mark.uses("ml_dtypes")


def save(path, tensor):
    Path(path).write_bytes(tensor if isinstance(tensor, bytes) else tensor.SerializeToString())
    return path


def external(**entries):
    tensor = TensorProto(dims=X.shape, data_type=FLOAT, data_location=TensorProto.EXTERNAL)
    for key, value in entries.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor


@pytest.mark.parametrize("is_raw", [True, False])
@pytest.mark.parametrize(
    "dtype",
    [
        pytest.param(it, id=str(it), marks=() if is_numpys_own(it) else NEWEST_ONNX)
        for it in DataType
        if it is not DataType.BYTES
    ],
)
def test_every_type_reads_as_it_was_written(dtype, is_raw):
    values = [*integer_limits(dtype), 1] if dtype.kind in INTEGER_KINDS else [0.5, 4, -2]
    if dtype is DataType.FLOAT8_E8M0FNU:  # which has no sign
        values[-1] = 2
    array = np.array([values], dtype.numpy_dtype)
    array = array * array.dtype.type(1 + 2j) if dtype.kind == "complex" else array
    if is_raw:
        tensor = numpy_helper.from_array(array)
    else:
        tensor = helper.make_tensor("x", dtype.onnx_code, array.shape, array.ravel())
    assert tensor.HasField("raw_data") == is_raw
    with open(save("x.pb", tensor), "rb") as file:
        read = tensor_proto.Tensor(file, "x.pb").read()
    assert (read.dtype, read.tolist()) == (array.dtype, array.tolist())


@pytest.mark.parametrize("shape", [(), (0,), (2, 0), (1, 300)])
def test_any_shape(shape, devmem):
    array = np.ones(shape, np.float32)
    path = save("x.pb", numpy_helper.from_array(array))
    assert result(devmem, identity("float"), path) == array.tolist()


def test_strings(devmem):
    tensor = TensorProto(dims=[3], data_type=STRING, string_data=[b"a\0b", b"", "é".encode()])
    assert result(devmem, identity("string"), save("x.pb", tensor)) == ["a\0b", "", "é"]
    tensor.string_data[1] = b"\xff"
    assert "not UTF-8" in devmem("run", "model.onnx", save("x.pb", tensor)).refused()
    tensor.dims[0] = limits.STRINGS + 1
    assert "limit is 4,194,304" in devmem("run", "model.onnx", save("x.pb", tensor)).refused()


def test_other_writers_pack_the_axes_and_do_not_pack_the_elements(devmem):
    elements = b"".join(b"\x25" + struct.pack("<f", it) for it in range(4))
    path = save("x.pb", b"\x0a\x02\x01\x04\x10\x01" + elements)
    assert result(devmem, "double.onnx", path) == [[0, 2, 4, 6]]


def test_data_in_another_file_is_found_beside_the_tensor(devmem):
    Path("set").mkdir()
    Path("set/data").write_bytes(b"???" + X.astype("<f4").tobytes() + b"?")
    path = save("set/x.pb", external(location="data", offset=3, length=X.nbytes))
    assert result(devmem, "double.onnx", path) == (X + X).tolist()
    path = save("set/x.pb", external(location="../double.onnx"))
    assert "not a file in its folder" in devmem("run", "double.onnx", path).refused()


def test_a_tensors_name_comes_first_and_then_the_files_number(devmem):
    path = model("g (float input_1, float input_2) => (float y) { y = Sub(input_1, input_2) }")

    def files(*names):
        tensors = (helper.make_tensor(name, FLOAT, [], [it]) for name, it in zip(names, (5, 3)))
        return [save(f"input_{index}.pb", it) for index, it in enumerate(tensors)]

    assert result(devmem, path, *files("input_2", "input_1")) == -2
    assert result(devmem, path, *reversed(files("", "another"))) == 2
    assert result(devmem, path, "input_2=input_0.pb", "input_1=input_1.pb") == -2
    assert "no input 'input_1'" in devmem("run", "double.onnx", "input_1.pb").refused()


@pytest.mark.uses("onnx test data")
def test_one_of_onnxs_own_cases_gives_its_output(devmem):
    graph = "g (float[1, 3, 1] a, int64[2] b) => (float[] y) { y = Expand(a, b) }"
    case = Path(onnx.__file__).parent / "backend/test/data/simple/test_expand_shape_model1"
    *inputs, output = sorted(case.glob("test_data_set_0/*.pb"))
    expected = numpy_helper.to_array(onnx.load_tensor(output))
    assert result(devmem, model(graph), *inputs) == expected.tolist()


FAULTS = {
    "cut off": (numpy_helper.from_array(X).SerializeToString()[:-1], "cut off"),
    "too little": (TensorProto(dims=[1, 4], data_type=FLOAT, float_data=[1]), "too little data"),
    "too much": (TensorProto(dims=[1, 4], data_type=INT8, int32_data=[1] * 9), "too much data"),
    "out of range": (TensorProto(dims=[1, 4], data_type=INT8, int32_data=[300] * 4), "300 is not"),
    "a huge claim": (TensorProto(dims=[2**28, 4], data_type=FLOAT), "the limit is"),
    "a negative length": (TensorProto(dims=[-1, 4], data_type=FLOAT), "each dimension"),
    "too many axes": (TensorProto(dims=[1] * 65, data_type=FLOAT), "at most 64"),
    "an unknown type": (TensorProto(dims=[1, 4], data_type=99), "type 99"),
    "a sequence": (numpy_helper.from_list([X], "x"), "a sequence"),
    "absent data": (external(location="absent"), "'absent'"),
    "data past the end": (external(location="double.onnx", offset=10**6), "offset 1000000"),
    "a word for an offset": (external(location="double.onnx", offset="far"), "'far'"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_tensor_is_refused_with_the_cause(fault, devmem):
    tensor, words = FAULTS[fault]
    assert words in refusal_in_little_memory(devmem, "double.onnx", save("x.pb", tensor))
