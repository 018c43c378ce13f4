"""What a Python operator is given, what it may return, and which nodes it takes."""

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny_models
from devmem import Buffer, DataType, DataTypeError, OrtError, RangeError, ort
from tests.ort.inside.support import SCALE, UNARY, X, having, scale, unary
from tests.support import dtype_param


def edited(graph, change):
    model = onnx.load_from_string(tiny_models.build(graph))
    change(model)
    return model.SerializeToString()


def test_a_function_computes_a_node_and_can_still_be_called(load):
    assert load(SCALE, having(scale)).run(None, {"x": X})[0].tolist() == [[2, 4], [6, 8]]
    assert (scale(X, factor=3).tolist(), scale.__name__) == ([[3, 6], [9, 12]], "scale")


@pytest.mark.parametrize(
    "dtype",
    [dtype_param(it) for it in DataType if it.onnx_code <= 17 and it.kind != "complex"],
)
@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)])
def test_each_dtype_and_shape_passes_through(load, dtype, shape):
    values = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    is_text = dtype is DataType.BYTES
    values = values.astype(str).astype(object) if is_text else values.astype(dtype.numpy_dtype)
    seen = []
    graph = f"g ({dtype.onnx_name}[] x) => ({dtype.onnx_name}[] y) {{ y = my.F(x) }}"
    session = load(graph, having(unary(lambda x: seen.append(x) or x, dtype)))
    for it in (*session.run(None, {"x": values}), *seen):
        assert (it.dtype, it.shape, it.tolist()) == (values.dtype, shape, values.tolist())


def test_strings_keep_their_nuls_and_accents(load):
    graph = "g (string[N] x) => (string[N] y) { y = my.F(x) }"
    session = load(graph, having(unary(lambda x: [it.upper() for it in x], "string")))
    for texts in (["été", "", "a\0b"], ["word"] * 100):
        assert session.run(None, {"x": texts})[0].tolist() == [it.upper() for it in texts]


def test_one_operator_serves_nodes_of_several_dtypes(load):
    graph = """g (float[N, 2] x, int64[2] n) => (float[N, 2] y, int64[2] m)
        { a = my.Scale <factor = 2> (x) y = Neg(a) b = my.Scale <factor = 3> (n) m = Neg(b) }"""
    y, m = load(graph, having(scale)).run(None, {"x": X, "n": [1, 2]})
    assert (y.tolist(), m.tolist()) == ([[-2, -4], [-6, -8]], [-3, -6])


@pytest.mark.parametrize("dtypes", [["float16"], ["float32", "float16"]])
def test_a_float16_node_is_not_widened_with_its_neighbours(load, dtypes):
    seen = []
    operator = unary(lambda x: seen.append(x.dtype) or x, "T", types={"T": dtypes})
    graph = "g (float16[1] x) => (float16[1] y) { a = Sin(x) b = my.F(a) y = Sin(b) }"
    load(graph, having(operator)).run(None, {"x": [1.0]})
    assert seen == [np.float16]


def test_every_kind_of_attribute_arrives(load):
    values = {"i": -(2**63), "f": 0.5, "s": "é\0", "ints": [1, -2], "floats": [1.5], "raw": b"\xff"}
    values |= {"texts": ["a", ""], "zero": 0, "long": list(range(300))}

    def change(model):
        attributes = model.graph.node[0].attribute
        attributes.extend(onnx.helper.make_attribute(*it) for it in values.items())
        attributes.add(name="empty", type=onnx.AttributeProto.INTS)
        attributes.append(onnx.helper.make_attribute("t", onnx.numpy_helper.from_array(X)))

    seen = {}
    operator = unary(lambda x, **attributes: seen.update(attributes) or x)
    load(edited(UNARY, change), having(operator)).run(None, {"x": X})
    tensor = seen.pop("t")
    assert (tensor.tolist(), tensor.flags.writeable) == (X.tolist(), False)
    expected = {k: tuple(it) if type(it) is list else it for k, it in values.items()}
    assert seen == {**expected, "empty": ()}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [("x", (None, 7)), ('x, "", x', (None, 10)), ("x, x", (10, 7)), ('x, x, ""', (10, 7))],
)
def test_an_optional_input_that_is_left_out_gets_its_default_or_none(load, arguments, expected):
    seen = []

    @ort.operator(
        "my",
        "F",
        inputs=["float32", *["float32?"] * 2],
        outputs=["float32"],
        shapes=lambda *it: it[0],
    )
    def function(x, low, high=7):
        seen.extend(it if it is None else np.sum(it) for it in (low, high))
        return x

    def change(model):
        model.graph.node[0].input[:] = arguments.replace('"', "").split(", ")

    load(edited(UNARY, change), having(function)).run(None, {"x": X})
    assert tuple(seen) == expected


@settings(max_examples=25)
@given(
    st.lists(st.sampled_from("xnt"), max_size=4), st.lists(st.booleans(), min_size=1, max_size=3)
)
def test_variadic_inputs_and_outputs_are_as_many_as_the_node_has(inputs, named):
    outputs = [f"y{index}" * is_named for index, is_named in enumerate([*named, True])]
    feed = {"x": X, "n": np.array([5], np.int64), "t": np.array(["a"], object)}

    @ort.operator("my", "F", inputs=["any*"], outputs=["string*"])
    def describe(*given, count):
        return [f"{index} {[it.tolist() for it in given]}" for index in range(count)]

    def change(model):
        model.graph.node[0].CopyFrom(
            onnx.helper.make_node("F", inputs, outputs, domain="my", count=len(outputs))
        )
        del model.graph.output[:]
        model.graph.output.extend(onnx.ValueInfoProto(name=it) for it in outputs if it)

    graph = "g (float[2, 2] x, int64[1] n, string[1] t) => (float y) { y = my.F(x) }"
    with ort.InferenceSession(edited(graph, change), having(describe)) as session:
        found = [it.item() for it in session.run(None, feed)]
    fed = [feed[it].tolist() for it in inputs]
    assert found == [f"{index} {fed}" for index, it in enumerate(outputs) if it]


def test_a_node_may_use_only_the_first_outputs(load):
    both = ort.operator("my", "F", inputs=["float32"], outputs=["float32", "int64"])
    assert load(UNARY, having(both(lambda x: (-x, None)))).run(None, {"x": X})[0][0, 0] == -1


@pytest.mark.parametrize(
    "convert",
    [np.ndarray.tolist, np.asfortranarray, Buffer.from_array, lambda it: it.astype(">f4")],
)
def test_a_result_may_be_whatever_a_run_takes(load, convert):
    session = load(UNARY, having(unary(convert)))
    assert session.run(None, {"x": X})[0].tolist() == X.tolist()


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda x: x.astype(float), "output 0: the model wants float32, and was given float64"),
        (lambda x: None, "output 0: it is None"),
        (lambda x: "text", "output 0"),
    ],
)
def test_a_wrong_result_fails_the_run(load, function, words):
    with pytest.raises(ort.Fail, match=words) as caught:
        load(UNARY, having(unary(function))).run(None, {"x": X})
    assert isinstance(caught.value.__cause__, DataTypeError)


def test_several_outputs_come_as_a_tuple_of_that_many(load):
    both = ort.operator("my", "F", inputs=["float32"], outputs=["float32", "float32"])
    with pytest.raises(ort.Fail, match="a tuple of 2 outputs, and got a ndarray"):
        load(UNARY, having(both(lambda x: x))).run(None, {"x": X})


def test_a_result_of_another_shape_is_not_written_into_out(load):
    out = np.zeros((1, 2), np.float32)
    with pytest.raises(OrtError):
        load(SCALE, having(scale)).run(None, {"x": X}, out={"y": out})
    assert not out.any()


def test_a_builtin_operator_is_replaced_only_for_the_dtypes_that_are_listed(load):
    graph = """g (float[2] x, double[2] d) => (float[2] y, double[2] z)
        { a = LeakyRelu(x) y = Neg(a) b = LeakyRelu <alpha = 0.5> (d) z = Neg(b) }"""
    declare = ort.operator("", "LeakyRelu", inputs=["float64"], outputs=["float64"])
    session = load(graph, having(declare(lambda x, alpha: x + alpha)))
    y, z = session.run(None, {"x": [-100.0, 1.0], "d": [-100.0, 1.0]})
    assert (y.tolist(), z.tolist()) == ([1, -1], [99.5, -1.5])


def test_a_node_of_the_same_type_on_a_sequence_is_left_to_the_library(load):
    graph = """g (double[1] x) => (double[] y) { a = Identity(x) s = SequenceConstruct(a)
        t = Identity(s) y = ConcatFromSequence <axis = 0> (t) }"""
    negate = ort.operator("", "Identity", inputs=["float64"], outputs=["float64"])(np.negative)
    assert load(graph, having(negate)).run(None, {"x": [1]})[0].tolist() == [-1]


def test_a_load_that_fails_says_which_operators_there_are(load):
    with pytest.raises(ort.Fail, match=r"have Python operators for my\.Scale"):
        load(UNARY, having(scale))


def test_a_replaced_operator_may_give_other_shapes_from_run_to_run(load):
    lengths = iter(range(1, 9))
    declare = ort.operator("", "Neg", inputs=["float32"], outputs=["float32"])
    operator = declare(lambda x: np.zeros(next(lengths), np.float32))
    session = load("g (float[2] x) => (float[] y) { y = Neg(x) }", having(operator))
    assert [len(session.run(None, {"x": X[0]})[0]) for _ in range(8)] == list(range(1, 9))


def test_a_node_in_a_loop_is_computed_at_each_iteration(load):
    graph = """g (float[2] x, int64 count, bool go) => (float[2] y) {
        y = Loop(count, go, x) <body = b (int64 i, bool c, float[2] v) => (bool d, float[2] w)
            { d = Identity(c) w = my.Scale <factor = 10> (v) }> }"""
    (y,) = load(graph, having(scale)).run(None, {"x": X[0], "count": 2, "go": True})
    assert y.tolist() == [100, 200]


def test_a_function_of_the_model_is_replaced_whole_or_not_at_all(load):
    graph = UNARY + ' <domain: "my", opset_import: ["": 18]> F (a) => (b) { b = Neg(a) }'
    assert load(graph, having(unary(np.square))).run(None, {"x": X})[0][1, 1] == 16
    negate = ort.operator("", "Neg", inputs=["float32"], outputs=["float32"])(np.negative)
    with pytest.raises(ort.InvalidGraph, match="inside the model's function 'F': inline it"):
        load(graph, having(negate))


@pytest.mark.parametrize(
    ("node", "words"),
    [
        ("y = my.Scale <step = 1> (x)", "no parameter for its attribute 'step'"),
        ("y = my.Scale(x, x)", "it has 2 inputs, and not 1"),
        ("y, z = my.Scale(x)", "it has 2 outputs, and not 1"),
        ("y = my.Scale()", "leaves out the input that decides"),
        ("y = my.Scale(d)", r"its inputs are float64, and not \(T; T is float32 or float16 or"),
        ("y = my.Sum <k = 1> (x, d)", "its inputs are float32, float64"),
        ("y = my.Sum <k = 1> (x)", "leaves out input 1, which is not optional"),
        ("y = my.Sum(x, x)", "lacks the attribute 'k'"),
        (
            "y = my.Sum <k = b () => (float z) { z = Constant <value_float = 1.0> () }> (x, x)",
            "not numbers, text or a",
        ),
    ],
)
def test_a_node_that_does_not_suit_the_function_is_refused_at_the_load(load, node, words):
    types = {"T": ["float32", "float64"]}
    add = ort.operator("my", "Sum", inputs=["T", "T"], outputs=["T"], types=types)
    graph = f"g (float x, double d) => (float x) {{ {node} }}"
    with pytest.raises((ort.Fail, ort.InvalidGraph), match=rf"node '\w+_0' \(my\.\w+\): .*{words}"):
        load(graph, having(scale, add(lambda a, b, *, k: a + b)))


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"inputs": "T"}, "must be a list"),
        ({"inputs": ["U"]}, "'U' is not in types"),
        ({"inputs": ["T*", "T"]}, "only the last"),
        ({"inputs": ["T", "T"]}, "cannot take 2 inputs"),
        ({"inputs": ["int8"]}, "no input decides"),
        ({"outputs": ["any"]}, "no input decides"),
        ({"outputs": []}, "needs an output"),
        ({"types": {"T": "float32"}}, "must be a list of dtypes"),
        ({"types": {"T": ["int4"]}}, "cannot take or give int4"),
        ({"shapes": 3}, "expected a function"),
    ],
)
def test_a_wrong_description_is_refused_at_once(keywords, words):
    usual = {"inputs": ["T"], "outputs": ["T"], "types": {"T": "any"}}
    with pytest.raises((DataTypeError, ort.InvalidArgument), match=words):
        ort.operator("my", "F", **{**usual, **keywords})(lambda x: x)


def test_a_plain_function_is_not_an_operator():
    with pytest.raises(DataTypeError, match="decorate it"):
        having(len)


def test_a_later_operator_replaces_one_of_the_same_name(load):
    options = having(unary(np.negative), unary(np.square))
    assert load(UNARY, options).run(None, {"x": X})[0][1, 1] == 16


@pytest.mark.since(17)
def test_shapes_reach_the_library(load):
    operator = unary(
        lambda x, *, width=3: np.zeros((len(x), width, 5), np.float32),
        shapes=lambda x, width: (x[0], width, None),
    )
    *known, unknown = load(UNARY, having(operator)).get_outputs()[0].shape
    assert (known, type(unknown)) == (["N", 3], str)


@pytest.mark.parametrize("declared", ["[]", "[N, 2]"])
def test_shapes_that_cannot_be_worked_out_at_the_load_stay_unknown(load, declared):
    operator = unary(lambda x: x[:1], shapes=lambda x: (x[0] - 1, x[1]))
    graph = f"g (float{declared} x) => (int64[] y) {{ a = my.F(x) y = Shape(a) }}"
    assert load(graph, having(operator)).run(None, {"x": X})[0].tolist() == [1, 2]


def test_a_symbol_is_not_multiplied_as_text_and_minus_one_is_any_length(load):
    for shapes in (lambda x: (x[0] * x[1],), lambda x: (-1,)):
        session = load(UNARY, having(unary(np.ravel, shapes=shapes)))
        assert "NN" not in session.get_outputs()[0].shape
        assert session.run(None, {"x": X})[0].shape == (4,)


def test_a_result_that_breaks_the_promised_shape_fails(load):
    session = load(UNARY, having(unary(np.ravel, shapes=lambda x: x)))
    with pytest.raises(ort.Fail, match=r"its shape is \(4,\), and shapes= gave \(2, 2\)") as caught:
        session.run(None, {"x": X})
    assert isinstance(caught.value.__cause__, RangeError)


@pytest.mark.since(17)
def test_an_error_in_shapes_fails_the_load(load):
    graph = "g (float[2] x) => (float[] y) { y = my.F(x) }"
    with pytest.raises(ort.Fail, match="F_0") as caught:
        load(graph, having(unary(np.ravel, shapes=lambda x: x[5])))
    assert isinstance(caught.value.__cause__, IndexError)
