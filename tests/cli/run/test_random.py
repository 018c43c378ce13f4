from pathlib import Path

import numpy as np
import pytest

from tests.cli.support import model

TWO = """
    two (float[batch, 3] x, int64[batch, length] ids, int64[batch, length] mask, float[?] z)
    => (float[] a, int64[] b, int64[] c, float[] d)
    { a = Identity(x)  b = Identity(ids)  c = Identity(mask)  d = Identity(z) }
"""


@pytest.fixture
def saved(devmem):
    def saved(graph, *arguments):
        result = devmem("run", model(graph), "--random", "-o", "out.npz", *arguments)
        result.ok()
        with np.load("out.npz") as arrays:
            return dict(arrays), result.err

    return saved


def test_a_model_runs_with_no_files_and_is_timed(devmem):
    result = devmem("run", "double.onnx", "--random", "--dim", "N=8", "--repeat", 100)
    assert result.ok().startswith("y: float32 [8, 4]\n")
    assert ("over 100 runs" in result.out, result.err) == (True, "")


def test_each_dimension_that_is_not_given_is_reported_once(saved):
    arrays, said = saved(TWO, "--dim", "batch=2")
    assert [it.shape for it in arrays.values()] == [(2, 3), (2, 1), (2, 1), (1,)]
    assert said.splitlines() == [
        f"devmem: dimension {it!r} was not given, so it is 1: --dim sets it"
        for it in ("length", "z:0")
    ]
    arrays, said = saved(TWO, "--dim", "batch=0", "--dim=length=5", "--dim", "z:0=4")
    assert ([it.shape for it in arrays.values()], said) == ([(0, 3), (0, 5), (0, 5), (4,)], "")


@pytest.mark.needs("onnx", "1.21")  # to parse a name in quotes
def test_a_dimension_that_is_named_as_a_sum_is_that_sum(saved):
    graph = """
        decoder (float["past + length + 1"] x, float[past, length] z) => (float[] y)
        { y = Identity(x) }
    """
    arrays, said = saved(graph, "--dim", "past=5")
    assert (arrays["y"].shape, "'past + length + 1' was not given, so it is 7" in said) == (
        (7,),
        True,
    )


def test_a_seed_repeats_and_an_input_does_not_depend_on_the_others(saved):
    first, again, other, partly = (
        saved(TWO, *it)[0] for it in ([], ["--seed=0"], ["--seed=1"], ["x=[[1, 2, 3]]"])
    )
    np.testing.assert_equal(first, again)
    assert not np.array_equal(first["a"], other["a"])
    assert (partly["a"].tolist(), partly["d"]) == ([[1, 2, 3]], first["d"])
    assert len(set(first["a"].flat)) == 3
    assert 0 <= first["a"].min() <= first["a"].max() <= 1


def test_integers_index_even_a_table_of_one_row_and_a_mask_hides_nothing(saved):
    graph = """
        lookup (int32[50] ids, int64[4] attention_mask) => (float[] y, int64[] z)
        <float[1] table = {7}> { y = Gather(table, ids)  z = Identity(attention_mask) }
    """
    arrays, _ = saved(graph)
    assert (arrays["y"].tolist(), arrays["z"].tolist()) == ([7] * 50, [1] * 4)


def test_a_range_includes_both_ends_and_a_given_input_sets_its_dimensions(saved):
    arrays, _ = saved(TWO, "x=[[1,2,3], [4,5,6]]", "--dim=length=99", "--range", "ids=-1:1")
    assert (arrays["b"].shape, set(arrays["b"].flat)) == ((2, 99), {-1, 0, 1})
    arrays, _ = saved(TWO, "--range", "x=-2.5:-2", "--range", f"ids={2**63 - 1}:{2**63 - 1}")
    assert -2.5 <= arrays["a"].min() <= arrays["a"].max() <= -2
    assert arrays["b"].item() == 2**63 - 1


@pytest.mark.parametrize(
    ("kind", "dtype"),
    [("bool", "bool"), ("uint8", "uint8"), ("float16", "float16"), ("string", "<U5")],
)
def test_each_kind_of_tensor_is_made(saved, kind, dtype):
    arrays, _ = saved(
        f"same ({kind}[2] x, {kind} s) => ({kind}[] y, {kind}[] t) "
        "{ y = Identity(x) t = Identity(s) }"
    )
    assert (arrays["y"].shape, arrays["t"].shape) == ((2,), ())
    assert arrays["y"].dtype.kind == np.dtype(dtype).kind


def test_a_sequence_must_be_given_and_an_optional_is_left_out(saved, devmem):
    graph = """
        parts (seq(float[n]) x, optional(float[1]) maybe) => (int64 count, bool has)
        { count = SequenceLength(x)  has = OptionalHasElement(maybe) }
    """
    assert "cannot make a seq" in devmem("run", model(graph), "--random").refused()
    arrays, _ = saved(graph, "x=[[1, 2]]")
    assert (arrays["count"], arrays["has"]) == (1, False)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--dim", "bach=2"], 1, "no dimension 'bach'; did you mean 'batch'?"),
        (["--dim", "batch=2", "--dim", "batch=3"], 1, "'batch' is given as 2 and 3"),
        (["--dim", "batch=2", "x=[[1, 2, 3]]"], 1, "'batch' is given as 1 and 2"),
        (["--dim", f"batch={2**62}"], 1, "--max-input-size raises it"),
        (["--dim", "batch=0", "--dim", f"length={2**62}"], 1, "input 'ids'"),
        (["--dim", "batch=-1"], 2, "not a whole number"),
        (["--dim", "8"], 2, "not NAME=N"),
        (["--range", "ids=0:1.5"], 1, "int64 holds integers"),
        (["--range", f"ids=0:{2**63}"], 1, "int64 holds integers"),
        (["--range", "idz=0:1"], 1, "did you mean 'ids'?"),
        (["--range", "z=0:1", "z=[1]"], 1, "not for 'z'"),
        (["--range", "x=2:1"], 2, "not INPUT=LOW:HIGH"),
        (["--range", "x=0:nan"], 2, "not INPUT=LOW:HIGH"),
    ],
)
def test_a_wrong_request_is_refused_in_its_own_terms(devmem, arguments, code, words):
    assert words in devmem("run", model(TWO), "--random", "-o", "out.npz", *arguments).refused(code)
    assert not Path("out.npz").exists()


def test_nothing_is_made_up_unless_asked_for(devmem):
    assert "Or let --random make them up" in devmem("run", "double.onnx").refused()
    assert "are for --random" in devmem("run", "double.onnx", "--dim", "N=2").refused()


@pytest.mark.parametrize(
    ("kind", "span"),
    [
        ("float16", "0:65600"),
        ("float", "-3.5e38:0"),
        pytest.param("float8e4m3fn", "0:449", marks=pytest.mark.uses("ml_dtypes")),
    ],
)
def test_a_range_past_the_type_is_refused_whatever_is_drawn(kind, span, devmem):
    graph = f"g ({kind}[1] x) => (int64[1] y) {{ y = Shape(x) }}"
    message = devmem("run", model(graph, opset=21), "--random", f"--range=x={span}").refused()
    assert "input 'x': --range: " in message
