import json
import os

import pytest

from devmem import DataTypeError, LibraryError, RangeError, TensorRTError, tensorrt
from devmem.tensorrt import errors
from devmem.tensorrt._abi import api
from tests.tensorrt import models, targets


def settings(double, **options):
    inspector = double.engine("chain", **options).create_engine_inspector()
    return json.loads(inspector.get_engine_information())["Settings"].split()


def test_options_reach_the_builder(double):
    found = settings(double, workspace_bytes=2**33, optimization_level=0)
    strongly_typed = 2 if double.release[0] == 10 else 0
    assert found[:3] == [f"network={strongly_typed}", f"workspace={2**33}", "level=0"]


def test_fp16_is_an_option_of_tensorrt_10_alone(double):
    if double.release[0] == 10:
        assert settings(double, fp16=True) == ["network=0", "flag=0"]
    else:
        with pytest.raises(TensorRTError, match="convert the model to float16"):
            double.build("chain", fp16=True)


def test_targets_are_an_option_of_rtx_alone(double):
    if double.is_rtx:
        found = settings(double, compute_capabilities=[(8, 6), (12, 0), "current"])
        assert found[1:] == ["sm=86", "sm=120", "sm=1"]
    else:
        with pytest.raises(TensorRTError, match="builds for the current GPU"):
            double.build("chain", compute_capabilities=[(8, 6)])


FINE = models.BATCHES[0]


@targets.on("1.7")
@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"profiles": ()}, TensorRTError, r"'a' has shape \(-1, 4\), so each of profiles needs"),
        ({"profiles": {"a": FINE}}, TensorRTError, "'b' has shape"),
        ({"profiles": {"a": FINE, "b": FINE, "c": FINE}}, TensorRTError, "no input 'c'"),
        ({"profiles": {"a": FINE, "b": FINE[::-1]}}, RangeError, "smallest <= best <= largest"),
        ({"profiles": {"a": FINE, "b": (1, 2, 3)}}, RangeError, "rows of 2 numbers"),
        ({"profiles": {"a": FINE, "b": FINE[:2]}}, RangeError, "smallest, best, largest"),
        ({"profiles": [FINE]}, DataTypeError, "maps names to shapes"),
        ({"debug_tensors": ["sum"]}, TensorRTError, "no tensor 'sum'"),
        ({"workspace_bytes": 2**64}, RangeError, "workspace_bytes"),
        ({"optimization_level": 6}, RangeError, "optimization_level"),
        ({"compute_capabilities": (8, 6)}, DataTypeError, "lists pairs"),
    ],
)
def test_a_wrong_option_is_refused(trt, options, error, words):
    with pytest.raises(error, match=words):
        trt.build("pair", **options)


def test_a_model_that_cannot_be_read_is_an_error(trt, tmp_path):
    for model, error, words in [
        (b"", TensorRTError, "is empty"),
        (b"garbage", TensorRTError, "parsing the model as ONNX failed"),
        (tmp_path / "absent.onnx", TensorRTError, "No such file"),
        (None, DataTypeError, "a path or bytes"),
    ]:
        with pytest.raises(error, match=words):
            tensorrt.build_serialized_engine(model)


@targets.on("10.3")
def test_the_parser_must_be_beside_the_library(double, tmp_path, monkeypatch):
    target = targets.Target("10.3", tmp_path)
    os.remove(tmp_path / "10.3" / "libnvonnxparser.so.10")
    monkeypatch.setattr(api.LIBRARY, "bound", target.api)
    with pytest.raises(LibraryError, match=r"libnvonnxparser, a part of TensorRT 10\.3"):
        target.build("chain")


def test_a_failed_build_is_blamed_on_its_cause_and_not_on_a_skipped_tactic():
    messages = [
        "Error Code: 9: Skipping tactic 0x1: OutOfMemory",
        "Error Code: 10: none for node a",
    ]
    error = errors.from_log("building", messages)
    assert (type(error), error.code, "node a" in str(error)) == (TensorRTError, 10, True)
