import json
from pathlib import Path

import onnx
import pytest

from tests.cli.support import model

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
    assert devmem("inspect", described).ok().splitlines() == [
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
