import json
from pathlib import Path

import numpy as np
import onnx
import pytest

from devmem import ort
from tests.cli.support import model, spawn

GRAPH = """g (float[N, ?, 3] x, string[1] s, seq(int64[]) q, float[1] k)
    => (float[N, ?, 3] y) <float[1] k = {2}> { y = Mul(x, k) }"""


@pytest.fixture
def described():
    proto = onnx.load(model(GRAPH))
    proto.producer_name, proto.model_version = "maker\x1b[2J", 3
    proto.metadata_props.add(key="vocabulary", value="é " * 500)
    onnx.save(proto, "model.onnx")
    return "model.onnx"


def test_it_lists_the_signature_and_brief_harmless_metadata(described, devmem):
    assert devmem("inspect", described).ok().splitlines()[:13] == [
        "inputs",
        "  x  float32             [N, ?, 3]",
        "  s  string              [1]",
        "  q  seq(tensor(int64))",
        "inputs with defaults",
        "  k  float32  [1]",
        "outputs",
        "  y  float32  [N, ?, 3]",
        "metadata",
        "  producer name  maker\\x1b[2J",
        "  graph name     g",
        "  version        3",
        f"  vocabulary     {'é ' * 48}é...",
    ]


def test_json_has_everything(described, devmem):
    report = json.loads(devmem("inspect", described, "--json", "--provider", "cpu").ok())
    x = {"name": "x", "type": "tensor(float)", "dtype": "float32", "shape": ["N", None, 3]}
    assert (report["format"], report["inputs"][0], report["inputs"][2]["dtype"]) == (1, x, None)
    assert report["metadata"]["custom_metadata_map"] == {"vocabulary": "é " * 500}


@pytest.mark.parametrize("command", ["inspect", "run"])
def test_a_file_that_is_no_model_is_explained_in_one_line(command, devmem):
    Path("pointer.onnx").write_text("version https://git-lfs.github.com/spec/v1\n")
    for path, words in [("pointer.onnx", "git-LFS"), ("no.onnx", "no model file"), (".", "folder")]:
        (line,) = devmem(command, path).refused().splitlines()
        assert words in line


NESTED = """g (float[2] x, bool c) => (float[2] y) <float[2] w = {1, 2}> {
    k = Constant <value = float16[3] {1, 2, 3}> ()
    n = Constant <value_ints = [1, 2, 3, 4]> ()
    s = Add(x, w)
    y = If(c) <
        then_branch = a () => (float[2] p) <float[2] v = {3, 4}> { p = Add(s, v) },
        else_branch = b () => (float[2] q) { q = com.microsoft.Twice(s) }>
}
<domain: "com.microsoft", opset_import: ["" : 18]>
Twice (a) => (b) { b = Add(a, a) }"""


def test_it_counts_the_nodes_and_parameters_of_branches_functions_and_constants(devmem):
    assert devmem("inspect", model(NESTED)).ok().splitlines()[-16:] == [
        "opsets, with IR version 8",
        "  ai.onnx        18",
        "  ai.onnx.ml     3",
        "  com.microsoft  1",
        "nodes: 7",
        "  count  share                    operator",
        "      3  42.9%  ████████████████  Add",
        "      2  28.6%  ██████████▋       Constant",
        "      1  14.3%  █████▍            com.microsoft.Twice",
        "      1  14.3%  █████▍            If",
        "parameters: 11",
        "  count  share                    dtype",
        "      4  36.4%  ████████████████  float32",
        "      4  36.4%  ████████████████  int64",
        "      3  27.3%  ████████████      float16",
        f"size: {Path('model.onnx').stat().st_size} bytes",
    ]


def test_external_data_counts_even_when_it_is_missing(devmem):
    proto = onnx.load(model("g (float[500] x) => (float[500] y) { y = Add(x, w) }"))
    proto.graph.initializer.append(onnx.numpy_helper.from_array(np.ones(500, np.float32), "w"))
    onnx.save(proto, "model.onnx", save_as_external_data=True, location="weights")
    whole = devmem("inspect", "model.onnx", "--json").json()
    assert whole["size"]["bytes"] == Path("model.onnx").stat().st_size + 2000
    assert whole["parameters"] == {"count": 500, "by_dtype": {"float32": 500}}
    Path("weights").unlink()
    assert devmem("inspect", "model.onnx", "--json").json()["size"]["bytes"] > 2000
    result = devmem("inspect", "model.onnx")
    assert "weights (missing)" in result.ok()
    assert "does not load" in result.err


@pytest.mark.parametrize("fault", ["operator", "opset", "ir_version"])
def test_a_model_that_does_not_load_is_described_as_if_it_did(fault, described, devmem):
    proto = onnx.load(described)
    others = "g (map(int64, float) m, optional(float[2]) o, double[-1] d, bool b) => () {}"
    proto.graph.input.extend(onnx.parser.parse_graph(others).input)
    onnx.save(proto, described)
    loaded = devmem("inspect", described, "--json").json()
    if fault == "operator":
        proto.graph.node[0].op_type = "Absent"
    elif fault == "opset":
        proto.opset_import[0].version = 99
    else:
        proto.ir_version = 99
    onnx.save(proto, described)
    result = devmem("inspect", described, "--json")
    report = result.json()
    assert result.err == f"devmem: the model does not load: {report['load_error']}\n"
    assert loaded["load_error"] is None
    for key in ("inputs", "inputs_with_defaults", "outputs", "metadata", "parameters"):
        assert report[key] == loaded[key]


def test_it_needs_no_library_no_numpy_and_no_unicode():
    env = {"PYTHONIOENCODING": "ascii", "DEVMEM_ONNXRUNTIME": "absent"}  # the system may have one
    result = spawn("inspect", "double.onnx", bare=True, env=env)
    assert "x  float32  [N, 4]" in result.ok()
    assert "100.0%  ################  Add" in result.out
    assert "does not load: " in result.err
    assert "absent" in result.err


def test_an_ort_file_has_its_signature_and_size_and_runs_but_cannot_be_looked_into(devmem):
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = "double.ort"
    ort.InferenceSession("double.onnx", options).close()
    report = devmem("inspect", "double.ort", "--json").json()
    assert (report["outputs"][0]["name"], report["operators"]) == ("y", None)
    assert report["size"]["bytes"] == Path("double.ort").stat().st_size
    assert "y: float32" in devmem("run", "double.ort", "--random", "--fetch", "y").ok()
    assert "cannot read 'double.ort'" in devmem("run", "double.ort", "--random", "--find-nan").err


def test_a_tensor_a_cut_off_model_and_a_wrong_provider_are_still_errors(devmem):
    onnx.save_tensor(onnx.helper.make_tensor("x", onnx.TensorProto.INT64, [2], [8, 1]), "x.pb")
    devmem("inspect", "x.pb").refused()
    Path("cut.onnx").write_bytes(Path("double.onnx").read_bytes()[:30])
    assert "cut off" in devmem("inspect", "cut.onnx").refused()
    assert "cannot use CANN" in devmem("inspect", "double.onnx", "--provider", "cann").refused()
