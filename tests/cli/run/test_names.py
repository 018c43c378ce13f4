"""A model's names are any text, and reach both the terminal and the .npz file."""

import os

import numpy as np
import onnx
import pytest

from tests.cli.support import model
from tests.ort.models import GATHER

FORGED = "a\nSaved in b.npz"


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
    ],
)
def test_no_name_can_start_a_line(arguments, devmem):
    proto = onnx.load(model(GATHER))
    graph = proto.graph
    graph.input[0].name = graph.node[0].input[0] = graph.node[0].name = FORGED
    graph.output[0].name = graph.node[0].output[0] = f"y{FORGED}"
    graph.input[0].type.tensor_type.shape.dim[0].dim_param = FORGED
    proto.metadata_props.add(key=FORGED, value=FORGED)
    onnx.save(proto, "model.onnx")
    _, out, err = devmem(arguments[0], "model.onnx", *arguments[1:])
    assert "Saved in b.npz" in out + err
    assert not [it for it in (out + err).splitlines() if it.startswith("Saved")]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("../../up", "%2E%2E/%2E%2E/up"),
        ("a/../b", "a/%2E%2E/b"),
        ("..\\up", "%2E%2E\\up".replace(os.sep, "/")),
        ("a\nb\x1b", "a%0Ab%1B"),
        *[(it, it) for it in ("/layer.0/Add_output_0", "y:0", "a../b..", "é 100%")],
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
