import functools

import pytest

from devmem import tensorrt
from tests.releases.records import released_programs
from tests.tensorrt import models
from tests.test_docs import SNIPPETS, run
from tests.test_docstrings import run_examples

PROGRAMS = [it for it in SNIPPETS if it.id == "tensorrt.md"]
PROGRAMS += released_programs(lambda page: page == "tensorrt.md")


@pytest.fixture(autouse=True)
def build_for_this_gpu(trt, monkeypatch):
    """TensorRT-RTX's default targets leave out the GPUs of data centres, such as 9.0."""
    if trt.is_rtx and not trt.is_double:
        build = functools.partial(tensorrt.build_serialized_engine, compute_capabilities="current")
        monkeypatch.setattr(tensorrt, "build_serialized_engine", build)


@pytest.mark.parametrize("code", PROGRAMS)
def test_code_in_the_tensorrt_page_runs_and_its_assertions_hold(trt, code, tmp_path, monkeypatch):
    if "set_debug_listener" in code and trt.is_rtx and not trt.is_double:
        pytest.skip("TensorRT-RTX may not call listeners")
    for name in ("pair", "chain"):
        (tmp_path / f"{name}.onnx").write_bytes(models.onnx(name))
    (tmp_path / "pair.plan").write_bytes(trt.plan("pair"))
    run(code, tmp_path, monkeypatch)


def test_the_package_opens_with_an_example_that_runs(trt, tmp_path, monkeypatch):
    (tmp_path / "chain.onnx").write_bytes(models.onnx("chain"))
    run_examples("devmem.tensorrt", tmp_path, monkeypatch)
    run_examples("devmem.tensorrt.raw", tmp_path, monkeypatch)
