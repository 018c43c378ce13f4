"""Checks each message that docs/troubleshooting.md quotes in an entry's heading."""

import ast
import pickle
import re
from pathlib import Path

import numpy as np
import onnx
import pytest

import tiny_models
from devmem import Buffer, DevmemError, MemoryType, ort
from devmem._discovery import loader
from tests.ort.models import ENDLESS
from tests.support import PETABYTE, ROOT, run_python

PAGE = (ROOT / "docs" / "troubleshooting.md").read_text("utf-8")
DOUBLE = ROOT / "examples" / "double.onnx"
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 3\n"
DECODER = """decoder (int64[B, N] ids, int64[B, P] past_0) => (int64[B, T] present_0) {
    present_0 = Concat <axis = 1> (past_0, ids)
}"""


def says(text, quote):
    return re.search(".+".join(map(re.escape, quote.split("…"))), text)


def load(graph):
    return ort.InferenceSession(tiny_models.build(graph))


def load_node(operator, dtype="float", **versions):
    graph = f"one ({dtype}[N] x) => ({dtype}[N] y) {{ y = {operator}(x) }}"
    ort.InferenceSession(tiny_models.build(graph, **versions))


def save_with_external_weights():
    model = onnx.load(DOUBLE)
    model.graph.node[0].input[1] = "w"
    model.graph.initializer.append(onnx.numpy_helper.from_array(floats(4), "w"))
    onnx.save(model, "model.onnx", save_as_external_data=True, location="w", size_threshold=0)
    return Path("model.onnx")


def load_a_git_lfs_pointer():
    Path("model.onnx").write_bytes(LFS_POINTER)
    ort.InferenceSession("model.onnx")


def load_from_a_wrong_variable():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DEVMEM_ONNXRUNTIME", "nowhere")
        loader.load(loader.ONNXRUNTIME, lambda library: library)


def floats(*shape):
    return np.ones(shape, np.float32)


def run(feeds, **keywords):
    ort.InferenceSession(DOUBLE).run(None, feeds, **keywords)


def run_in_place():
    x = floats(2, 4)
    run({"x": x}, out={"y": x})


def step_with_more_rows():
    with load(DECODER).stepper() as stepper:
        stepper.step({"ids": [[1]]})
        stepper.step({"ids": [[1], [2]]})


def use_after_with():
    with Buffer.alloc(4, "float32") as buffer:
        pass
    buffer.to_numpy()


def view_gpu_memory():
    stand_in = floats(4)  # which is never read, so this needs no GPU
    address = stand_in.ctypes.data
    Buffer.from_address(address, 4, "float32", memory_type=MemoryType.GPU).as_numpy()


PROVOKED = {
    "cannot load libonnxruntime. Tried:": load_from_a_wrong_variable,
    "Correct DEVMEM_ONNXRUNTIME, or leave it out": load_from_a_wrong_variable,
    "is a git-LFS pointer": load_a_git_lfs_pointer,
    "Protobuf parsing failed": load_a_git_lfs_pointer,
    "is cut off": lambda: ort.InferenceSession(DOUBLE.read_bytes()[:40]),
    "model_path must not be empty": lambda: ort.InferenceSession(
        save_with_external_weights().read_bytes()
    ),
    "Unsupported model IR version": lambda: load_node("Relu", ir_version=99),
    "Opset … is under development": lambda: load_node("Relu", opset=99),
    "is not a registered function/op": lambda: load_node("my.Unknown"),
    "No Op registered for": lambda: load_node("Unknown"),
    "Could not find an implementation for": lambda: load_node("Relu", "int16"),
    "has no such provider": lambda: ort.InferenceSession(DOUBLE, providers=["NoExecutionProvider"]),
    "the model wants …, and was given": lambda: run({"x": np.ones((2, 4))}),
    "the model wants shape": lambda: run({"x": floats(4)}),
    "required inputs … are missing": lambda: run({}),
    "the model has no input": lambda: run({"X": floats(2, 4)}),
    "Non-zero status code returned while running": step_with_more_rows,
    "a result does not fit its output": lambda: run({"x": floats(2, 4)}, out={"y": floats(3, 4)}),
    "overlaps input": run_in_place,
    "the run did not finish in … seconds": lambda: load(ENDLESS).run(
        None, {"x": floats(1)}, timeout=0.01
    ),
    'no "present" output has a "past" input': lambda: ort.InferenceSession(DOUBLE).stepper(),
    "the stepper's capacity is": lambda: load(DECODER).stepper(capacity=1).step({"ids": [[1, 2]]}),
    "do not fit a …-byte buffer": lambda: Buffer.wrap(floats(4)).copy_from_slice(12, bytes(8)),
    "view … must be a multiple of": lambda: Buffer.wrap(floats(4)).view(2, 6),
    "this buffer holds …, and the other side holds": lambda: Buffer.wrap(floats(4)).copy_from_slice(
        0, np.ones(2)
    ),
    "this … is closed": use_after_with,
    "the memory is read-only": lambda: Buffer.wrap(b"a").copy_from_slice(0, b"b"),
    "is not C-contiguous": lambda: Buffer.wrap(floats(2, 4).T),
    "the host cannot touch … memory": view_gpu_memory,
    "cannot allocate … bytes": lambda: Buffer.alloc(PETABYTE, "uint8"),
    "cannot be pickled": lambda: pickle.dumps(load(DECODER).stepper()),
}
MISSING_WEIGHTS = ("External data path does not exist", "cannot get file size")  # new, and old
NOT_CACHED = "is not cached:"
FORKED = "was created before a fork"
# These need another installation or machine, the stand-in or Triton. Each has its source file.
IN_SOURCE = {
    "needs ONNX Runtime 1.…, and … is": "ort/_native/api.py",
    "the shim never replaces it": "cli/standin/shim.py",
    "is from an ONNX Runtime wheel for a later Python": "ort/_standin/subpackages.py",
    "No module named …: onnxruntime is devmem.ort here": "ort/_standin/subpackages.py",
    "is not in available provider names": "ort/_standin/providers.py",
    "Unexpected input data type": "ort/_standin/feeds.py",
    "Invalid rank for input": "ort/_standin/feeds.py",
    "Got invalid dimensions for input": "ort/_standin/feeds.py",
    "Invalid input name": "ort/_standin/feeds.py",
    "No NVIDIA driver is installed": "cuda/runtime.py",
    "the Python backend in NVIDIA's wheel needs numpy 1": "triton/_python_backend/stub.py",
    "and the config says": "triton/_backend/contract.py",
    "did not give its output": "triton/_backend/contract.py",
    "whose C++ ABI devmem has not checked": "tensorrt/_abi/releases.py",
}
# Other programs print these, so no change to devmem can make them stale.
FOREIGN = {
    "No matching distribution found for onnxruntime": "pip",
    "Usage: devmem ADDRESS": "BusyBox",
    "No module named 'onnx'": "Python",
    "No module named 'onnxruntime'": "Python",
    "'tokenizers.Tokenizer' object has no attribute 'encode'": "Python",
    "Schema error: Trying to register schema": "Debian's build of ONNX Runtime",
    "Failed to load library …libonnxruntime_providers_cuda.so": "ONNX Runtime's GPU build",
}


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_page_quotes_exactly_the_messages_that_are_checked():
    headings = re.findall(r"^### (.*)", PAGE, re.MULTILINE)
    assert [it for it in headings if not re.fullmatch(r"`[^`]+`( or `[^`]+`)*", it)] == []
    quoted = re.findall(r"`([^`]+)`", "".join(headings))
    checked = [*PROVOKED, *MISSING_WEIGHTS, NOT_CACHED, FORKED, *IN_SOURCE, *FOREIGN]
    assert sorted(quoted) == sorted(checked)


@pytest.mark.parametrize("quote", PROVOKED)
def test_the_mistake_raises_the_quoted_message(quote):
    with pytest.raises((DevmemError, TypeError)) as raised:
        PROVOKED[quote]()
    message = str(raised.value)
    del raised  # whose traceback holds native objects
    assert says(message, quote), message


def test_missing_weights_raise_one_of_the_quoted_messages():
    model = save_with_external_weights()
    Path("w").unlink()
    with pytest.raises(DevmemError, match="|".join(MISSING_WEIGHTS)):
        ort.InferenceSession(model)


def test_a_session_that_passes_the_cache_by_logs_the_quoted_message(caplog):
    options = ort.SessionOptions()
    options.optimized_model_filepath = "optimised.onnx"
    ort.InferenceSession(DOUBLE, options, cache="cache")
    assert says(caplog.text, NOT_CACHED)


@pytest.mark.uses("fork")
def test_an_inherited_object_raises_the_quoted_message():
    source = """
        import os, sys, warnings
        from devmem import ForkError, ort

        warnings.simplefilter("ignore", DeprecationWarning)  # of a fork beside threads
        options = ort.SessionOptions()
        options.execution_mode = ort.ExecutionMode.ORT_PARALLEL
        binding = ort.InferenceSession(sys.argv[1], options).io_binding()
        if os.fork():
            os.wait()
        else:
            try:
                binding.bind_output("y")
            except ForkError as error:
                print(error)
    """
    assert says(run_python(source, DOUBLE), FORKED)


def field(node):
    return f"{{{ast.unparse(node.value)}}}"


def literals(node):
    """Yields each string in the code, with split literals joined and fields as `{name}`."""
    if isinstance(node, ast.JoinedStr):
        parts = (it.value if isinstance(it, ast.Constant) else field(it) for it in node.values)
        yield "".join(parts)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):  # a docstring
        for child in ast.iter_child_nodes(node):
            yield from literals(child)


@pytest.mark.parametrize("quote", IN_SOURCE)
def test_the_source_has_the_quoted_message(quote):
    tree = ast.parse((ROOT / "devmem" / IN_SOURCE[quote]).read_text("utf-8"))
    assert any(says(text.replace("{role}", "input"), quote) for text in literals(tree))
