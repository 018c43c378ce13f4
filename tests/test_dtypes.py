import pickle

import ml_dtypes
import numpy as np
import onnx
import pytest

from devmem import DataType, DataTypeError, MemoryType, dtypes
from devmem_raw import dlpack, tritonserver
from tests.support import run_python


@pytest.mark.parametrize(
    "spelling",
    ["float32", "FLOAT32", "FP32", "TYPE_FP32", "tensor(float)", "f4", np.float32, np.dtype(">f4")],
)
def test_every_spelling_gives_the_same_type(spelling):
    assert DataType.of(spelling) is DataType.FLOAT32


@pytest.mark.parametrize(
    "spelling",
    [str, bytes, object, "BYTES", "TYPE_STRING", "tensor(string)", np.dtype("U3"), np.dtype("S1")],
)
def test_strings_are_bytes(spelling):
    assert DataType.of(spelling) is DataType.BYTES


@pytest.mark.parametrize(
    "spelling",
    [None, 1, "", "flaot32", "float", "f4,f4", [], dict, "M8[s]", np.zeros(1), "V4"]
    + [np.longdouble] * (np.dtype(np.longdouble).itemsize > 8),  # or else it is float64
)
def test_anything_else_is_refused(spelling):
    with pytest.raises(DataTypeError):
        DataType.of(spelling)


TWO_BITS = pytest.mark.needs("onnx", "1.20")


@pytest.mark.parametrize(
    "dtype", [pytest.param(it, marks=[TWO_BITS] * (it.bits == 2)) for it in DataType]
)
def test_numpy_and_onnx_agree_with_the_table(dtype):
    assert DataType.of(dtype.numpy_dtype) is DataType.of(str(dtype)) is dtype
    assert onnx.helper.tensor_dtype_to_np_dtype(dtype.onnx_code) == dtype.numpy_dtype
    assert onnx.TensorProto.DataType.Name(dtype.onnx_code).lower() == dtype.onnx_name
    if dtype is not DataType.BYTES:
        assert dtype.itemsize == dtype.numpy_dtype.itemsize
        assert dtype.alignment == dtype.numpy_dtype.alignment


def test_triton_codes_are_those_of_its_header():
    prefix = "TRITONSERVER_TYPE_"
    theirs = {k.removeprefix(prefix): v for k, v in vars(tritonserver).items() if prefix in k}
    ours = {it.triton_name: it.triton_code for it in DataType if it.triton_name}
    assert {"INVALID": 0, **ours} == theirs
    for memory in set(MemoryType) - {MemoryType.OPAQUE}:
        assert getattr(tritonserver, f"TRITONSERVER_MEMORY_{memory.triton_name}") == (
            memory.triton_code
        )


def test_dlpack_codes_are_those_of_its_header():
    for dtype in set(DataType) - {DataType.BYTES}:
        name = str(dtype) if "_" in str(dtype) else str(dtype).rstrip("0123456789")
        name = "UInt" if name == "uint" else name.capitalize()
        assert getattr(dlpack, f"kDL{name}") == dtype.dlpack_code
    codes = [dlpack.kDLCPU, dlpack.kDLCUDAHost, dlpack.kDLCUDA, dlpack.kDLCUDAManaged, None]
    assert [memory.dlpack_code for memory in MemoryType] == codes


def test_sizes():
    assert (DataType.INT4.bits, DataType.INT4.itemsize) == (4, 1)
    assert (DataType.BYTES.bits, DataType.BYTES.itemsize) == (8, 1)
    assert DataType.of(ml_dtypes.bfloat16).bits == 16


def test_members_pickle_by_name():
    assert pickle.loads(b"cdevmem.dtypes\nDataType\n(Vfloat32\ntR.") is DataType.FLOAT32
    for member in (*DataType, *MemoryType):
        assert pickle.loads(pickle.dumps(member)) is member


def test_a_missing_ml_dtypes_is_named():
    source = """
        import sys, devmem
        sys.modules["ml_dtypes"] = None
        try:
            devmem.Buffer.alloc(2, "bfloat16").to_numpy()
        except devmem.DataTypeError as error:
            print(error)
    """
    assert "pip install --upgrade ml_dtypes" in run_python(source)


def test_each_type_has_the_kind_that_its_name_says():
    for dtype in DataType:
        assert dtype.kind in ("bool", "int", "uint", "float", "complex", "bytes")
        assert str(dtype).replace("bfloat", "float").startswith(dtype.kind)
        assert dtypes.lacks_infinity(dtype) == ("fn" in str(dtype))
