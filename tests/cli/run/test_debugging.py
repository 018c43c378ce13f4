"""`run` with --fetch of an inner tensor, --profile, --find-nan and --json."""

import os
from pathlib import Path

import pytest

from tests.cli.support import identity, model

LOG = "g (float[N] x) => (float[N] y) { inner = Log(x) y = Sub(inner, inner) }"


def test_fetch_takes_an_inner_tensor_beside_an_output(devmem):
    arguments = "run", model(LOG), "x=[1]", "--fetch", "y", "--fetch"
    assert (
        devmem(*arguments, "inner").ok() == "y: float32 [1]\n  [0.]\ninner: float32 [1]\n  [0.]\n"
    )
    assert "did you mean 'inner'" in devmem(*arguments, "iner").refused()


@pytest.mark.uses("POSIX files")
def test_fetch_takes_an_output_of_a_model_in_a_pipe(devmem):
    reader, writer = os.pipe()
    with open(reader, "rb"):
        with open(writer, "wb") as pipe:
            pipe.write(Path("double.onnx").read_bytes())
        assert "y: float32" in devmem("run", f"/dev/fd/{reader}", "--random", "--fetch", "y").ok()


def test_json_summarizes_the_outputs_and_the_latency(devmem):
    arguments = "x=[1, NaN, 3, Infinity]", "--json", "--repeat", 2, "-o", "out.npz"
    report = devmem("run", identity("float"), *arguments).json()
    figures = {"min": 1, "max": 3, "mean": 2, "nans": 1, "infinities": 1}
    assert report["outputs"] == [{"name": "y", "dtype": "float32", "shape": [4], **figures}]
    assert (report["latency"]["runs"], report["saved"], report["profile"]) == (2, "out.npz", None)
    (output,) = devmem("run", identity("string"), 'x=["a"]', "--json").json()["outputs"]
    assert (output["dtype"], output["min"]) == ("string", None)


def test_a_profile_ranks_operators_and_nodes_with_one_row_for_the_rest(devmem):
    nodes = " ".join(f"t{it + 1} = {'Sin' if it % 4 else 'Cos'}(t{it})" for it in range(20))
    graph = f"g (float[9999] t0) => (float[9999] t20) {{ {nodes} }}"
    arguments = "run", model(graph), "--random", "--profile", "--repeat"
    profile = devmem(*arguments, 2, "--json").json()["profile"]
    assert {it["op_type"]: it["nodes"] for it in profile["operators"]} == {"Sin": 15, "Cos": 5}
    assert (profile["runs"], len(profile["nodes"])) == (2, 20)
    _, *rows, rest = devmem(*arguments, 1).ok().partition("time by node\n")[2].splitlines()
    shares = [float(it.split()[1].rstrip("%")) for it in (*rows, rest)]
    assert shares[:-1] == sorted(shares[:-1], reverse=True)
    assert sum(shares) == pytest.approx(100, abs=1)
    assert ("█" * 16 in rows[0], rest.endswith("(8 more)")) == (True, True)
    assert "at most 1,000" in devmem(*arguments, 1001).refused()


def test_find_nan_names_the_first_infinity_and_then_the_first_nan(devmem):
    result = devmem("run", model(LOG), "x=[0, 1]", "--find-nan")
    assert result.code == 1
    assert result.out.splitlines()[3:] == [
        "first infinity",
        "  node        Log_0 (Log)",
        "  tensor      inner: float32 [2]",
        "  values      0 NaN, 1 infinite",
        "  bad inputs  none, so this node is the cause",
        "first NaN",
        "  node        Sub_1 (Sub)",
        "  tensor      y: float32 [2]",
        "  values      1 NaN, 0 infinite",
        "  bad inputs  'inner'",
    ]
    assert "No NaN or infinity" in devmem("run", "model.onnx", "x=[1]", "--find-nan").ok()


def test_find_nan_explains_a_float16_overflow(devmem):
    graph = "g (float16[1] x) => (float16[1] y) { square = Mul(x, x) y = Sqrt(square) }"
    result = devmem("run", model(graph), "x=[300]", "--find-nan")
    assert (result.code, "square: float16" in result.out, "65504" in result.out) == (1, True, True)


def test_an_infinity_that_comes_to_nothing_is_shown_and_is_no_failure(devmem):
    graph = "g (float[1] x) => (float[1] y) { inner = Log(x) y = Relu(inner) }"
    assert "no NaN and no infinite" in devmem("run", model(graph), "x=[0]", "--find-nan").ok()


def test_find_nan_gives_a_loops_iteration(devmem):
    graph = """g (int64 n, float[1] x) => (float[1] y) {
        y = Loop(n, , x) <body = b (int64 i, bool c, float[1] v) => (bool d, float[1] w)
            { d = Identity(c) w = Log(v) }> }"""
    result = devmem("run", model(graph), "n=5", "x=[2]", "--find-nan")
    assert "loop iteration  2, counting from 0" in result.out


@pytest.mark.parametrize("x", [-1, 0])
def test_find_nan_reports_though_the_run_then_fails(x, devmem):
    graph = """g (float[1] x, int64[1] i) => (float[1] y) { bad = Log(x) y = Gather(bad, i) }"""
    arguments = "run", model(graph), f"x=[{x}]", "i=[9]", "--find-nan", "-o", "out.npz"
    result = devmem(*arguments)
    assert (result.code, "Log_0" in result.out, "data bounds" in result.err) == (1, True, True)
    report = devmem(*arguments, "--json").json(1)
    assert (report["nonfinite"]["first"]["tensor"], report["outputs"]) == ("bad", [])
    assert not Path("out.npz").exists()


def test_find_nan_says_when_only_the_optimised_run_is_not_finite(devmem):
    # The optimiser multiplies the two weights first, which overflows.
    graph = """g (float[1, 1, 1, 1] x) => (float[1, 1, 1, 1] y)
        <float[1, 1, 1, 1] w = {1e30}, float k = {1e30}> { c = Conv(x, w) y = Mul(c, k) }"""
    result = devmem("run", model(graph), "x=[[[[1e-30]]]]", "--find-nan")
    assert (result.code, "optimised run are not finite: 'y'" in result.out) == (1, True)
