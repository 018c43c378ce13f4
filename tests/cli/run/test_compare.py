import pytest

from tests.cli.support import model


def variant(path, middle, output="y"):
    nodes = f"p = Neg(x) {middle} {output} = Abs(q)"
    return model(f"g (float[N] x) => (float[N] {output}) {{ {nodes} }}", path)


@pytest.fixture
def a():
    return variant("a.onnx", "q = Identity(p)")


def test_it_shows_the_outputs_difference_and_the_node_that_adds_it(a, devmem):
    assert devmem("compare", a, variant("b.onnx", "q = Floor(p)"), "x=[2.5]").ok().splitlines() == [
        "outputs",
        "  relative  largest  output",
        "  0.2       0.5      y",
        "2 of 3 tensors differ, starting at q",
        "where the models part",
        "  added   share                    relative  operator           tensor",
        "    0.2  100.0%  ████████████████  0.2       Identity -> Floor  q",
        "of those, where B has another operator",
        "  added   share                    relative  operator           node",
        "    0.2  100.0%  ████████████████  0.2       Identity -> Floor  Identity_1",
    ]


def test_replaced_nodes_have_a_table_of_their_own_and_constants_are_left_out(devmem):
    nodes = "k = Constant <value_float = {}> () r = {}(p) q = Mul(r, r)"
    a = variant("a.onnx", nodes.format(1e-12, "Identity"))
    b = variant("b.onnx", nodes.format(1e-7, "Floor"))
    lines = devmem("compare", a, b, "x=[2.5]").ok().splitlines()[4:]
    ends = " ".join(it.split()[-1] for it in lines)
    assert ends == "part tensor q r operator node Identity_1"


def test_equal_models_on_random_inputs_have_no_difference(a, devmem):
    options = "--random", "--dim", "N=8", "--range", "x=-5:5", "--seed", 1, "--threads", 1
    assert "No difference, in 3 tensors" in devmem("compare", a, a, *options).ok()


def test_an_infinite_difference_is_ranked_and_is_null_in_json(a, devmem):
    arguments = "compare", a, variant("b.onnx", "q = Log(p)", "z"), "x=[1]"
    assert "inf" in devmem(*arguments).ok().splitlines()[-1]
    report = devmem(*arguments, "--json").json()
    assert [(it["tensor"], it["added"]) for it in report["tensors"]] == [("p", 0), ("q", None)]
    assert (report["outputs"], report["outputs_not_compared"]) == ([], ["y"])


def test_an_error_says_which_model_is_at_fault(a, devmem):
    assert (
        "the second model: "
        in devmem("compare", a, variant("b.onnx", "q = No(p)"), "x=[1]").refused()
    )
    assert "absent.onnx" in devmem("compare", "absent.onnx", a, "x=[1]").refused()
    assert "give these inputs" in devmem("compare", a, a).refused()


def test_a_tensor_that_no_node_of_b_makes_is_compared_all_the_same(devmem):
    loop = """once = Constant <value = int64 {1}> () q = Loop(once, , p) <body =
        b (int64 i, bool c, float[N] v) => (bool d, float[N] w) { d = Identity(c) w = Neg(v) }>"""
    a, b = variant("a.onnx", "v = Identity(p) q = Neg(v)"), variant("b.onnx", loop)
    assert "No difference" in devmem("compare", a, b, "x=[1]").ok()
