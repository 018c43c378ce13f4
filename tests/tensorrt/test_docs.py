import pytest

from tests.tensorrt import models
from tests.test_docs import SNIPPETS, run


@pytest.mark.parametrize("code", [it for it in SNIPPETS if it.id == "tensorrt.md"])
def test_code_in_the_tensorrt_page_runs_and_its_assertions_hold(trt, code, tmp_path, monkeypatch):
    if "set_debug_listener" in code and trt.is_rtx and not trt.is_double:
        pytest.skip("TensorRT-RTX may not call listeners")
    for name in ("pair", "chain"):
        (tmp_path / f"{name}.onnx").write_bytes(models.onnx(name))
    (tmp_path / "pair.plan").write_bytes(trt.plan("pair"))
    run(code, tmp_path, monkeypatch)
