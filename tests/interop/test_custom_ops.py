import subprocess
from pathlib import Path

import onnx
import pytest

from devmem import OrtError, ort
from tests.cuda.targets import CACHE

MODEL = onnx.parser.parse_model(
    """<ir_version: 8, opset_import: ["" : 18, "test" : 1]>
    g (float[1] x) => (float[1] y) { y = test.Triple(x) }"""
).SerializeToString()


def test_a_custom_op_library_lasts_as_long_as_its_session(tmp_path):
    header = next((CACHE / "headers").rglob("onnxruntime_c_api.h"))
    source, library = Path(__file__).with_name("triple.c"), tmp_path / "triple.so"
    subprocess.run(
        ["cc", "-shared", "-fPIC", f"-I{header.parent}", source, "-o", library], check=True
    )
    options = ort.SessionOptions()
    options.register_custom_ops_library(library)
    session = ort.InferenceSession(MODEL, options)
    del options
    assert session.run(None, {"x": [2]}) == [6]

    options = session.get_session_options()
    for entries in (1, 1, 2):  # the library's contents are part of a cached model's key
        if entries == 2:
            (tmp_path / "next.so").write_bytes(library.read_bytes() + b"another build")
            (tmp_path / "next.so").replace(library)
        assert ort.InferenceSession(MODEL, options, cache=tmp_path).run(None, {"x": [2]}) == [6]
        assert len(list(tmp_path.glob("models-1/*/model.onnx"))) == entries


def test_a_missing_custom_op_library_is_named(tmp_path):
    options = ort.SessionOptions()
    options.register_custom_ops_library(tmp_path / "missing.so")
    with pytest.raises(OrtError, match=r"missing\.so"):
        ort.InferenceSession(MODEL, options)
