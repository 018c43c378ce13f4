"""NVIDIA's own libraries, as far as they go with no GPU."""

import ctypes
import textwrap

import pytest

from tests.support import run_python
from tests.tensorrt import targets

PROLOGUE = """
import logging, sys
sys.path.append(sys.argv[1])  # as if its wheels were installed
import devmem
from devmem import tensorrt
from devmem.tensorrt import build_serialized_engine as build

records = []
logging.getLogger("devmem.tensorrt").addHandler(handler := logging.Handler())
handler.emit = records.append

def fails(function, *arguments, **options):
    try:
        function(*arguments, **options)
    except devmem.DevmemError as error:
        return f"{type(error).__name__} {getattr(error, 'code', '')}: {error}".replace("\\n", " ")
"""


def run(wheels, source, *arguments):
    imports = "import tiny_models\nfrom tests.tensorrt import models\n" * ("models." in source)
    source = PROLOGUE + imports + textwrap.dedent(source)
    env = {"DEVMEM_TENSORRT": "", "CUDA_VISIBLE_DEVICES": ""}
    return run_python(source, targets.installed(wheels), *arguments, env=env).splitlines()


def no_gpu():
    """What an error says here, where any GPU has been hidden."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "No NVIDIA driver is installed."
    return "failed"


def test_rtx_is_found_logs_and_makes_a_runtime():
    source = """
        print(tensorrt.get_version_string(), tensorrt.get_library_path())
        with tensorrt.Runtime(tensorrt.Logger()) as runtime:
            runtime.engine_host_code_allowed = True
            print(runtime.engine_host_code_allowed)
        logging.getLogger("devmem.tensorrt").setLevel(logging.DEBUG)
        build(models.onnx("chain"))
        print(*sorted({it.levelname for it in records}))
        print(*(it.getMessage() for it in records if "Detected" in it.getMessage()))
    """
    found, allowed, levels, detected = run("rtx", source)
    assert found.startswith("1.7.")
    assert found.endswith("tensorrt_rtx_libs/libtensorrt_rtx.so.1")
    assert (allowed, levels) == ("True", "DEBUG INFO")
    assert "1 inputs and 1 output" in detected


def test_rtx_builds_the_contracts_models_and_heeds_each_option(tmp_path):
    source = """
        import numpy, onnx
        for name in ("chain", "pair", "fill"):
            plan = build(models.onnx(name), **models.options(name))
            print(b"tensor_0" in plan, b"length" in plan)

        weights = onnx.numpy_helper.from_array(numpy.full((64, 64), 1.5, "float32"), "w")
        model = onnx.load_from_string(tiny_models.build(
            "g (float[1, 64] x) => (float[1, 64] y) { y = MatMul(x, w) }"
        ))
        model.graph.initializer.append(weights)
        onnx.save(model, sys.argv[2], save_as_external_data=True)
        print(weights.raw_data[:1024] in build(sys.argv[2]))

        def chain(*targets, **options):
            return build(models.onnx("chain"), compute_capabilities=targets, **options)

        one = chain((8, 6))
        print(one == chain((8, 6)) != chain((8, 6), detailed_layers=True))
        print(len({one, chain((12, 0)), chain((8, 6), (12, 0))}) == 3)
        options = dict(workspace_bytes=2**20, optimization_level=1, debug_unfused_tensors=True)
        print(b"tensor_0" in chain((8, 6), **options))
        print(fails(chain, (9, 0)))
        print(fails(build, tiny_models.build("g (float[1] x) => (float[1] y) { y = Odd(x) }")))
        print(fails(build, models.onnx("chain")[:50]))
        print(fails(build, tiny_models.double(), profiles={"x": [(1, 5)] * 3}))
    """
    *built, target, operator, cut_off, profile = run("rtx", source, tmp_path / "model.onnx")
    assert built == ["True False", "False False", "False True", *["True"] * 4]
    assert target.startswith("TensorRTError 3: choosing the target sm_90 failed")
    assert "parsing the model as ONNX failed: in node Odd: " in operator
    assert "Failed to parse the ONNX model" in cut_off
    assert profile.startswith("TensorRTError 4: building the engine failed")


def test_rtx_gives_a_clean_error_for_each_bad_plan_and_for_the_missing_driver():
    source = """
        plan, runtime = build(models.onnx("chain")), tensorrt.Runtime()
        for it in (b"garbage!" * 100, b"", plan[: len(plan) // 2], plan[:9], plan):
            print(fails(runtime.deserialize_cuda_engine, it))
    """
    garbage, empty, half, stub, whole = run("rtx", source)
    assert garbage.startswith("TensorRTError 1: the plan is not a plan")
    assert empty == "TensorRTError 3: the plan is empty"
    assert half.startswith("TensorRTError 1: the plan is cut off")
    assert stub.startswith("TensorRTError 2: the plan is too short")
    assert whole.startswith("TensorRTError 1: loading the plan failed")
    assert no_gpu() in whole
    assert "NVIDIA driver" not in garbage + half + stub


@pytest.mark.parametrize("major", [10, 11])
def test_the_lean_library_with_no_driver_is_an_error_and_not_a_crash(major):
    source = """
        print(tensorrt.get_version_string())
        print(fails(tensorrt.Runtime))
        print(fails(tensorrt.Runtime, tensorrt.Logger(tensorrt.Logger.INTERNAL_ERROR)))
        print(fails(build, b"a model"))
        print(sum(it.levelname == "ERROR" and "createInfer" in it.getMessage() for it in records))
    """
    version, runtime, quiet, builder, logged = run(f"lean{major}", source)
    assert version.startswith(f"{major}.")
    assert runtime.startswith("TensorRTError 6: creating a TensorRT runtime failed")
    assert no_gpu() in runtime
    assert (quiet, logged) == (runtime, "1")
    assert "has no builder" in builder
