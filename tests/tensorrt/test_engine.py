import json
import pickle

import numpy as np
import pytest

from devmem import (
    AccessError,
    Buffer,
    DataType,
    DataTypeError,
    MemoryType,
    RangeError,
    TensorRTError,
    dtypes,
    tensorrt,
)
from devmem.tensorrt import LayerInformationFormat, TensorIOMode, TensorLocation
from devmem_raw import tensorrt as raw
from devmem_raw import tensorrt11
from tests.tensorrt import models


def test_an_engine_describes_its_tensors(trt):
    engine = trt.engine("pair")
    names = [engine.get_tensor_name(it) for it in range(engine.num_io_tensors)]
    assert names == list(engine) == ["a", "b", "total", "whole"]
    modes = [TensorIOMode.INPUT] * 2 + [TensorIOMode.OUTPUT] * 2
    assert [engine.get_tensor_mode(it) for it in names] == modes
    assert [engine.get_tensor_dtype(it) for it in names] == [DataType.FLOAT32] * 3 + [
        DataType.INT32
    ]
    assert {engine.get_tensor_shape(it) for it in names} == {(-1, 4)}
    assert {engine.get_tensor_location(it) for it in names} == {TensorLocation.DEVICE}
    assert (engine.device_id, bool(engine.name), engine.num_layers > 0) == (0, True, True)
    assert "b: float32[-1, 4]) -> (total: float32[-1, 4]" in repr(engine)


def test_an_engine_describes_its_profiles(trt):
    engine = trt.engine("pair")
    found = [engine.get_tensor_profile_shape("b", it) for it in range(2)]
    assert (engine.num_optimization_profiles, found) == (2, list(map(list, models.BATCHES)))
    assert trt.engine("chain").get_tensor_profile_shape("tensor_0", 0) == [(1,)] * 3


def test_an_input_that_holds_a_shape_has_a_profile_of_values(trt):
    engine = trt.engine("fill")
    assert [engine.is_shape_inference_io(it) for it in ("x", "length")] == [False, True]
    assert engine.get_tensor_location("length") is TensorLocation.HOST
    assert engine.get_tensor_profile_values("length", 0)[0] == (1,)
    assert engine.get_tensor_profile_values(0, "length") == [(1,), (4,), (1000,)]


@pytest.mark.parametrize(
    ("method", "arguments", "error", "words"),
    [
        ("get_tensor_shape", ["c"], TensorRTError, "no input or output 'c'; it has 'a', 'b'"),
        ("get_tensor_dtype", ["a\0"], RangeError, "NUL"),
        ("is_debug_tensor", ["a" * 4096], RangeError, "4095"),
        ("get_tensor_mode", [0], DataTypeError, "str, not int"),
        ("get_tensor_name", [4], RangeError, "0 to 3"),
        ("get_tensor_name", [2**32], RangeError, "0 to 3"),
        ("get_tensor_profile_shape", ["a", 2], RangeError, "0 to 1"),
        ("get_tensor_profile_shape", ["total", 0], TensorRTError, "no input 'total'"),
        ("get_tensor_profile_values", [0, "a"], TensorRTError, "holds no shape"),
    ],
)
def test_a_wrong_question_is_an_error(trt, method, arguments, error, words):
    with pytest.raises(error, match=words):
        getattr(trt.engine("pair"), method)(*arguments)


def test_the_inspector_gives_json(trt):
    engine = trt.engine("chain", detailed_layers=True)
    with engine.create_engine_inspector() as inspector:
        layers = json.loads(inspector.get_engine_information())["Layers"]
        assert len(layers) == engine.num_layers
        assert json.loads(inspector.get_layer_information(0))["Name"] == layers[0]["Name"]
        assert layers[0]["Name"] in inspector.get_engine_information(LayerInformationFormat.ONELINE)
        with pytest.raises(RangeError):
            inspector.get_layer_information(engine.num_layers)
        with pytest.raises(RangeError):
            inspector.get_engine_information(2)


def test_a_plan_is_a_path_or_any_host_bytes(trt, tmp_path):
    plan, path = trt.engine("chain").serialize(), tmp_path / "chain.plan"
    path.write_bytes(plan)
    array = np.frombuffer(plan, np.uint8)
    with tensorrt.Runtime() as runtime:
        for source in (
            path,
            str(path),
            bytearray(plan),
            memoryview(plan),
            array,
            Buffer.wrap(plan),
        ):
            assert list(runtime.deserialize_cuda_engine(source)) == ["tensor_0", "tensor_4"]
        with pytest.raises(AccessError):
            runtime.deserialize_cuda_engine(Buffer.from_array(array, MemoryType.GPU))


def test_each_bad_plan_is_explained_and_the_runtime_carries_on(trt, tmp_path):
    plan, runtime = trt.plan("chain"), tensorrt.Runtime()
    for bad, words in [
        (b"", "is empty"),
        (b"garbage!" * 100, "not a plan"),
        (plan[:-100], "cut off"),
        (models.onnx("chain"), "looks like ONNX"),
        (b"version https://git-lfs.github.com/spec/v1\n" * 3, "git lfs pull"),
        (tmp_path / "absent.plan", "No such file"),
        (tmp_path, "Is a directory"),
    ]:
        with pytest.raises(TensorRTError, match=words) as caught:
            runtime.deserialize_cuda_engine(bad)
        copy = pickle.loads(pickle.dumps(caught.value))
        assert (str(copy), copy.code > 0) == (str(caught.value), True)
    assert runtime.deserialize_cuda_engine(plan).num_io_tensors == 2


def test_host_code_is_refused_until_it_is_allowed(trt):
    runtime = tensorrt.Runtime()
    assert runtime.engine_host_code_allowed is False
    runtime.engine_host_code_allowed = True
    assert runtime.engine_host_code_allowed is True


def test_data_types_have_tensorrts_numbers():
    constants = {**vars(raw), **vars(tensorrt11)}
    names = {value: name[10:] for name, value in constants.items() if name.startswith("DataType_k")}
    assert {names[code]: str(it) for code, it in dtypes.BY_TENSORRT_CODE.items()} == {
        **{it.upper(): it for it in ("int4", "int8", "int32", "int64", "uint8", "bool")},
        "FLOAT": "float32",
        "HALF": "float16",
        "BF16": "bfloat16",
        "FP8": "float8_e4m3fn",
        "FP4": "float4_e2m1fn",
        "E8M0": "float8_e8m0fnu",
    }


def test_the_official_helpers_size_an_array():
    assert (tensorrt.nptype(DataType.FLOAT16), tensorrt.volume((2, 3))) == (np.float16, 6)
    with pytest.raises(RangeError):
        tensorrt.volume((-1, -1, 3))
