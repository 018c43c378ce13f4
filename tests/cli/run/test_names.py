"""A model's names are any text, and reach both the terminal and the .npz file."""

import os

import numpy as np
import onnx
import pytest

from tests.cli.support import model, spawn
from tests.ort.models import GATHER

FORGED = "a\nSaved in b.npz"


def assert_escaped(text):
    assert text.count("Saved in b.npz") == text.count("a\\nSaved in b.npz") > 0, text


def with_output(name):
    proto = onnx.load(model("g (float[N] x) => (float[N] y) { y = Neg(x) }"))
    proto.graph.output[0].name = proto.graph.node[0].output[0] = name
    onnx.save(proto, "model.onnx")
    return "model.onnx"


@pytest.mark.parametrize(
    "arguments",
    [
        ["inspect"],
        ["run"],
        ["run", "--random"],
        ["run", "--random", "--range", "i=9:9"],
        ["run", f"{FORGED}=[true, []]"],
        ["run", f"{FORGED}=1", "i=[0]"],
        ["run", "--random", "--dim", "other=1"],
        ["run", "--random", "--fetch", "other"],
        ["run", "--random", "--profile"],
        ["run", f"{FORGED}=[NaN, 1, 1]", "i=[0]", "--find-nan"],
        ["compare", "model.onnx", "--random"],
    ],
)
def test_no_name_can_start_a_line(arguments, devmem):
    proto = onnx.load(model(GATHER))
    graph = proto.graph
    graph.input[0].name = graph.node[0].input[0] = graph.node[0].name = FORGED
    graph.output[0].name = graph.node[0].output[0] = f"y{FORGED}"
    graph.input[0].type.tensor_type.shape.dim[0].dim_param = FORGED
    proto.metadata_props.add(key=FORGED, value="any")
    onnx.save(proto, "model.onnx")
    _, out, err = devmem(arguments[0], "model.onnx", *arguments[1:])
    assert_escaped(out + err)


@pytest.mark.parametrize("command", ["inspect", "run", "cache add"])
def test_nor_in_the_librarys_refusal_of_a_model(command, devmem):
    proto = onnx.load(with_output("y"))
    proto.graph.node[0].name, proto.graph.node[0].op_type = FORGED, "Absent"
    onnx.save(proto, "model.onnx")
    result = devmem(*command.split(), "model.onnx")
    assert_escaped(result.err if command == "inspect" else result.refused())


@pytest.mark.uses("POSIX files")
def test_nor_can_a_models_path_in_a_log_record_or_the_caches_list(devmem, monkeypatch):
    monkeypatch.setenv("DEVMEM_MODEL_CACHE", "1")
    monkeypatch.setenv("DEVMEM_MODEL_CACHE_SIZE", "1")
    os.rename("double.onnx", FORGED)
    assert_escaped(spawn("run", FORGED, "x=[[1, 2, 3, 4]]").err)
    assert_escaped(devmem("cache", "add", FORGED).refused())
    assert_escaped(devmem("cache", "list").ok())
    assert_escaped(devmem("run", FORGED, f"{FORGED}.npy").refused())


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("../../up", "%2E%2E/%2E%2E/up"),
        ("a/../b", "a/%2E%2E/b"),
        ("..\\up", "..%5Cup"),
        ("/layer.0/Add_output_0", "%2Flayer.0/Add_output_0"),
        ("C:/up", "C%3A/up"),
        ("a\nb\x1b", "a%0Ab%1B"),
        *[(it, it) for it in ("layer.0/Add", "y.npy", "y:0", "a../b..", "é 100%")],
    ],
)
def test_only_what_is_unsafe_in_an_archive_is_escaped(name, key, devmem):
    result = devmem("run", with_output(name), "x=[1]", "-o", "out.npz")
    assert (len(result.ok().splitlines()), "is saved as" in result.err) == (2, key != name)
    with np.load("out.npz") as archive:
        assert (archive.files, archive[key].tolist()) == ([key], [-1])


def test_a_name_that_an_archive_cannot_hold_is_refused_briefly(devmem):
    error = devmem("run", with_output("é" * 35_000), "x=[1]", "-o", "out.npz").refused()
    assert ("too long" in error, len(error) < 300) == (True, True)
    assert not os.path.exists("out.npz")


def test_an_output_that_is_named_as_anothers_member_keeps_its_own_values(devmem):
    proto = onnx.load(
        model("g (float x) => (float a, float b, float c) { a = Neg(x) b = Abs(x) c = Add(x, x) }")
    )
    for output, node, name in zip(
        proto.graph.output, proto.graph.node, ("y.npy", "y", "y.npy.npy")
    ):
        output.name = node.output[0] = name
    onnx.save(proto, "model.onnx")
    devmem("run", "model.onnx", "x=3", "-o", "out.npz").ok()
    with np.load("out.npz") as archive:
        assert dict(archive) == {"y%2Enpy": -3, "y": 3, "y.npy%2Enpy": 6}


@pytest.mark.parametrize("prefix", ["", "/layer/out="])
def test_an_encoded_output_is_the_next_models_input(prefix, devmem):
    devmem("run", with_output("/layer/out"), "x=[1]", "-o", "out.npz").ok()
    proto = onnx.load(with_output("y"))
    proto.graph.input[0].name = proto.graph.node[0].input[0] = "/layer/out"
    onnx.save(proto, "model.onnx")
    assert devmem("run", "model.onnx", f"{prefix}out.npz").ok().endswith("[1.]\n")
