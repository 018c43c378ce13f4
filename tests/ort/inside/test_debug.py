"""`watch`, `find_nonfinite`, `profile` and `compare`."""

import math
import time

import numpy as np
import onnx
import pytest

from devmem import DataType, OrtError, ort
from devmem.ort import debug
from tests.ort.inside.support import X, having, unary
from tests.support import run_python
from tiny_models import build

CHAIN = "g (float[N, 2] x) => (float[N, 2] y) { a = Neg(x) b = Log(a) y = Abs(b) }"
SQUARING = """g (float[2] x, int64 n) => (float[2] y) {
    go = Constant <value = bool {1}> ()
    y = Loop(n, go, x) <body = b (int64 i, bool c, float[2] v) => (bool d, float[2] w)
        { d = Identity(c) w = BODY }> }"""


def looping(body="Mul(v, v)"):
    return build(SQUARING.replace("BODY", body))


def watched(model, feed, **keywords):
    seen = []
    outputs = debug.watch(model, feed, lambda *it: seen.append(it), **keywords)
    return seen, outputs


def test_watch_shows_each_tensor_in_order_and_returns_the_outputs(load):
    seen, (y,) = watched(build(CHAIN), {"x": -X})
    described = [(node, node.op_type, node.inputs, name) for node, name, _ in seen]
    assert described == [
        ("Neg_0", "Neg", ("x",), "a"),
        ("Log_1", "Log", ("a",), "b"),
        ("Abs_2", "Abs", ("b",), "y"),
    ]
    assert seen[0][2].tolist() == X.tolist()
    assert y.tobytes() == seen[2][2].tobytes() == load(CHAIN).run(None, {"x": -X})[0].tobytes()


def test_watch_shows_a_tensor_before_the_next_node_runs():
    order = []
    graph = "g (float[N, 2] x) => (float[] y) { a = my.F(x) b = my.F(x) c = my.F(a) y = Add(b, c) }"
    options = having(unary(lambda x: order.append("node") or x))
    debug.watch(
        build(graph), {"x": X}, lambda _, name, __: order.append(name), sess_options=options
    )
    assert order == ["node", "a", "node", "b", "node", "c", "y"]


def test_watch_follows_the_flow_of_a_model_whose_nodes_are_out_of_order():
    model = onnx.load_from_string(build(CHAIN))
    model.graph.node.reverse()
    assert [it[1] for it in watched(model.SerializeToString(), {"x": -X})[0]] == ["a", "b", "y"]


def test_watch_sees_each_iteration_of_a_loop():
    seen, _ = watched(looping(), {"x": [2, 1], "n": 3})
    assert [array[0] for _, name, array in seen if name in "wy"] == [4, 16, 256, 256]


def test_watch_passes_over_values_that_are_not_tensors():
    graph = """g (float[N, 2] x) => (float[] y, seq(map(int64, float)) maps) {
        s = SequenceConstruct(x, x) t = Identity(s) y = ConcatFromSequence <axis = 0> (t)
        maps = ai.onnx.ml.ZipMap <classlabels_int64s = [5, 6]> (x) }"""
    seen, (y, maps) = watched(build(graph), {"x": X})
    assert ([it[1] for it in seen], y.shape, maps[0]) == (["y"], (4, 2), {5: 1, 6: 2})


def test_watch_shows_what_came_before_a_node_that_fails():
    seen = []
    graph = "g (float[N, 2] x, int64[1] s) => (float[] y) { a = Neg(x) y = Reshape(a, s) }"
    with pytest.raises(OrtError, match="Reshape"):
        debug.watch(build(graph), {"x": X, "s": [3]}, lambda *it: seen.append(it[1]))
    assert seen == ["a"]


def test_what_a_hook_raises_ends_the_run():
    def hook(node, name, array):
        raise LookupError(name)

    with pytest.raises(LookupError, match="a"):
        debug.watch(build(CHAIN), {"x": X}, hook)


def test_a_session_brings_its_options_and_is_left_open(load):
    session = load("g (float[N, 2] x) => (float[] y) { y = my.F(x) }", having(unary(np.negative)))
    assert watched(session, {"x": X})[0][0][0].op_type == "F"
    assert [it.op_type for it in debug.profile(session, {"x": X})] == ["F"]
    assert session.run(None, {"x": X})[0][0, 0] == -1
    with pytest.raises(ort.InvalidArgument, match="its own options"):
        debug.profile(session, {"x": X}, providers=["CPUExecutionProvider"])


def test_the_first_nan_is_traced_to_its_node():
    assert debug.find_nonfinite(build(CHAIN), {"x": -X}) is None
    found = debug.find_nonfinite(build(CHAIN), {"x": [[-1, 0], [1, 1]]})
    assert found == ("Log_1", "Log", "b", DataType.FLOAT32, (2, 2), 2, 1, (), 0, True)


@pytest.mark.parametrize(("x", "w", "source"), [(math.nan, 1, "x"), (1, math.inf, "w")])
def test_a_bad_input_or_weight_is_named(x, w, source):
    model = onnx.load_from_string(build("g (float x) => (float y) { y = Mul(x, w) }"))
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(w), "w"))
    found = debug.find_nonfinite(model.SerializeToString(), {"x": x})
    assert (found.op_type, found.bad_inputs) == ("Mul", (source,))


def test_an_overflow_inside_a_loop_is_found_with_its_iteration():
    found = debug.find_nonfinite(looping(), {"x": [10, 1], "n": 9})
    assert (found.op_type, found.tensor, found.iteration) == ("Mul", "w", 5)


def test_a_float16_overflow_is_found_though_the_cpu_hides_it(load):
    graph = "g (float16[1] x) => (float16[1] y) { a = Pow(x, x) b = Log(a) y = Sin(b) }"
    assert np.isfinite(load(graph).run(None, {"x": [8.0]})[0])
    found = debug.find_nonfinite(build(graph), {"x": [8.0]})
    assert (found.tensor, found.dtype, found.infinities) == ("a", DataType.FLOAT16, 1)
    assert debug.find_nonfinite(build(graph), {"x": [8.0]}, nan_only=True) is None


@pytest.mark.parametrize(
    ("mask", "last", "blamed"),
    [
        ([0, -math.inf], "Softmax", None),
        ([-math.inf, -math.inf], "Softmax", "y"),
        ([0, -math.inf], "Floor", "a"),
    ],
)
def test_a_mask_counts_only_if_it_does_harm(mask, last, blamed):
    graph = f"g (float[2] x, float[2] mask) => (float[2] y) {{ a = Add(x, mask) y = {last}(a) }}"
    found = debug.find_nonfinite(build(graph), {"x": [1, 2], "mask": mask})
    assert (found and found.tensor) == blamed


@pytest.mark.parametrize(
    ("nodes", "blamed", "spreads"),
    [
        ("y = Relu(pole)", "pole", False),
        ("r = Relu(pole) big = Exp(x) y = Add(big, r)", "big", True),
        ("big = Exp(x) both = Add(big, pole) y = Sub(both, both)", "big", True),
        ("masked = Add(x, mask) y = Softmax(masked)", "pole", False),
        ("masked = Add(x, mask) big = Mul(masked, most) y = Softmax(big)", "big", True),
        (
            "big = Exp(x) s = SequenceConstruct(big) y = ConcatFromSequence <axis = 0> (s)",
            "big",
            True,
        ),
    ],
)
def test_the_blame_goes_to_the_node_whose_values_do_the_harm(nodes, blamed, spreads):
    graph = f"""g (float[2] x, float[2] zero, float[2] mask) => (float[] y)
        <float most = {{-1e38}}> {{ pole = Log(zero) {nodes} }}"""
    found = debug.find_nonfinite(
        build(graph), {"x": [99, 1], "zero": [1, 0], "mask": [0, -math.inf]}
    )
    assert (found.tensor, found.spreads) == (blamed, spreads)


def test_a_mask_does_not_excuse_an_overflow_beside_it():
    graph = """g (float16[2] x, float16[2] mask) => (float16[2] y)
        { masked = Add(x, mask) square = Mul(x, x) big = Mul(masked, square) y = Softmax(big) }"""
    assert (
        debug.find_nonfinite(build(graph, 13), {"x": [-99.0, 1.0], "mask": [0, -math.inf]}).tensor
        == "big"
    )


@pytest.mark.since(23)
@pytest.mark.uses("ml_dtypes")
@pytest.mark.needs("onnx", "1.17")
def test_a_tensor_of_four_bits_is_unpacked():
    graph = """g (float[N] x) => (float[N] y) <float s = {1}>
        { q = QuantizeLinear <output_dtype = 22> (x, s) y = DequantizeLinear(q, s) }"""
    seen, _ = watched(build(graph, 21, 10), {"x": [1, -2, 3]})
    assert [array.tolist() for *_, array in seen] == [[1, -2, 3]] * 2


def test_strings_that_are_not_utf8_are_seen_as_bytes():
    graph = "g (string[1] x) => (int64[1] y) { a = Identity(x) y = Shape(a) }"
    assert watched(build(graph), {"x": [b"\xff"]})[0][0][2].tolist() == [b"\xff"]


@pytest.mark.parametrize("as_session", [False, True])
def test_a_profile_has_the_slowest_first_and_counts_no_time_twice(load, as_session):
    model, options = looping("my.F(v)"), having(unary(lambda x: time.sleep(0.005) or x))
    arguments = (load(model, options), None) if as_session else (model, options)
    found = debug.profile(arguments[0], {"x": [1, 1], "n": 3}, runs=2, sess_options=arguments[1])
    slowest, loop = found[0], next(it for it in found if it.op_type == "Loop")
    assert slowest._replace(seconds=0) == ("F_1", "F", "CPUExecutionProvider", 0, 3)
    assert (loop.calls, slowest.seconds >= 0.015) == (1, True)
    assert [it.seconds for it in found] == sorted((it.seconds for it in found), reverse=True)


def test_a_profile_keeps_odd_names_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model = onnx.load_from_string(build(CHAIN))
    names = ['a "quoted" é', "back\\slash", "two\nlines"]
    for node, name in zip(model.graph.node, names):
        node.name = name
    assert {it.node for it in debug.profile(model.SerializeToString(), {"x": X})} == {*names}
    assert list(tmp_path.iterdir()) == []


def test_a_session_that_profiles_itself_can_be_profiled(load, tmp_path):
    options = having()
    options.enable_profiling, options.profile_file_prefix = True, tmp_path / "own"
    assert {it.calls for it in debug.profile(load(CHAIN, options), {"x": X})} == {1}


def test_compare_shows_where_two_models_part():
    graph = "g (float[2] x) => (float[2] y) { a = Neg(x) b = STEP y = Neg(b) }"
    first, second = (build(graph.replace("STEP", it)) for it in ("Abs(a)", "Add(x, x)"))
    assert debug.compare(first, second, {"x": [3, 4]}) == [
        ("Neg_0", "Neg", "a", 0, 0, 0),
        ("Abs_1", "Abs", "b", 4, 1, 1),
        ("Neg_2", "Neg", "y", 4, 1, 0),
    ]


def test_compare_feeds_each_model_in_its_own_precision():
    first, second = (build(CHAIN.replace("float", it)) for it in ("float", "float16"))
    found = debug.compare(first, second, {"x": -X / 7})
    assert [0 < it.relative < 1e-3 for it in found] == [True] * 3


@pytest.mark.parametrize(
    ("dtype", "x", "second", "largest"),
    [
        ("float", [math.nan, math.inf], "Identity(x)", 0),
        ("float", [1, math.inf], "Neg(x)", math.inf),
        ("float", [1, 2], "Concat <axis = 0> (x, x)", math.inf),
        ("double", [1e200, 1], "Neg(x)", 2e200),
        ("int64", [2**62, 0], "Add(x, one)", 1),
        ("int8", [-128, 0], "BitwiseNot(x)", 255),
        ("string", ["a", "b"], "Gather(x, ones)", 1),
    ],
)
def test_compare_measures_awkward_values(dtype, x, second, largest):
    weights = "<int64 one = {1}, int64[2] ones = {1, 1}>"
    graph = f"g ({dtype}[2] x) => ({dtype}[] y) {weights} {{ y = STEP }}"
    (found,) = debug.compare(
        *(build(graph.replace("STEP", it)) for it in ("Identity(x)", second)), {"x": x}
    )
    assert (found.largest, bool(found.relative), math.isnan(found.added)) == (
        largest,
        bool(largest),
        False,
    )


def test_compare_pairs_the_iterations_of_a_loop():
    found = debug.compare(looping(), looping("Add(v, v)"), {"x": [2, 2], "n": 2})
    assert {it.tensor: it.largest for it in found} == {"d": 0, "w": 8, "y": 8}


def test_a_loop_and_its_body_are_not_blamed_for_what_they_are_given():
    graph = SQUARING.replace("BODY", "Relu(v)").replace(
        "y = Loop(n, go, x)", "a = STEP y = Loop(n, go, a)"
    )
    first, second = (build(graph.replace("STEP", it)) for it in ("Abs(x)", "Add(x, x)"))
    found = debug.compare(first, second, {"x": [3, 4], "n": 2})
    assert {it.tensor: it.added for it in found} == {"a": 1, "d": 0, "w": 0, "y": 0}


def test_a_mask_does_not_swamp_a_difference():
    graph = "g (float[2] x, float[2] mask) => (float[2] y) { a = STEP y = Add(a, mask) }"
    first, second = (build(graph.replace("STEP", it)) for it in ("Abs(x)", "Add(x, x)"))
    found = debug.compare(first, second, {"x": [3, 4], "mask": [0, -3.4e38]})
    assert [it.relative for it in found] == [1, 1]


def test_compare_says_when_it_is_the_second_model_that_fails():
    with pytest.raises(ort.InvalidArgument, match=r"^the second model: input 'x'"):
        debug.compare(build(CHAIN), build(CHAIN.replace("2]", "3]")), {"x": X})


def test_models_with_nothing_in_common_are_refused():
    other = build("g (float[N, 2] x) => (float[N, 2] z) { z = Neg(x) }")
    with pytest.raises(ort.InvalidArgument, match="no tensor of the same name"):
        debug.compare(build(CHAIN), other, {"x": X})


def test_none_of_it_needs_the_onnx_package():
    source = """
        import sys
        sys.modules["onnx"] = sys.modules["google.protobuf"] = None
        from devmem.ort import debug
        path, feed = "examples/double.onnx", {"x": [[1, 2, 3, 3e38]]}
        debug.watch(path, feed, lambda node, name, array: print(name))
        print(debug.find_nonfinite(path, feed).op_type, debug.profile(path, feed)[0].op_type)
        print(debug.compare(path, path, feed)[0].largest)
    """
    assert run_python(source).split() == ["y", "Add", "Add", "0.0"]
