"""Which outputs have shapes that the shapes of the inputs decide."""

import pytest

import tiny_models
from devmem.ort._onnx import shapes
from tests.ort.run.test_frames import KEEP_NONZERO


def branches(second):
    return f"""<then_branch = a () => (float[?] p) {{ p = Concat<axis = 0>(x, x) }},
        else_branch = b () => (float[?] q) {{ q = {second} }}>"""


@pytest.mark.parametrize(
    ("nodes", "is_fixed"),
    [
        ("y = Add(x, x)", True),
        ("y = Reshape(x, weight)", True),
        ("s = Shape(x) t = Add(s, s) y = ConstantOfShape(t)", True),
        ("c = Constant<value = int64[1] {1}>() y = Slice(x, c, weight)", True),
        ("y = Reshape(x, n)", False),
        ("y = Reshape(x, default)", False),
        ("m = Abs(n) y = Expand(x, m)", False),
        ("y = Slice(x, weight, weight, weight, n)", False),
        ("w = NonZero(x) y = Cast<to = 1>(w)", False),
        ("w = NonZero(x) s = Shape(w) y = ConstantOfShape(s)", False),
        ("r = RandomUniform<shape = [1]>() s = Cast<to = 7>(r) y = Tile(x, s)", False),
        ("y = other.Add(x, x)", False),
        (f"s = Size(x) c = Cast<to = 9>(s) y = If(c) {branches('Neg(x)')}", True),
        (f"s = Size(x) c = Cast<to = 9>(s) y = If(c) {branches('Expand(x, n)')}", False),
        (f"c = Cast<to = 9>(n) y = If(c) {branches('Neg(x)')}", False),
    ],
)
def test_a_shape_is_fixed_only_if_no_value_of_a_run_can_change_it(nodes, is_fixed):
    model = tiny_models.build(f"""g (float[N] x, int64[1] n, int64[1] default) => (float[?] y)
        <int64[1] weight = {{-1}}, int64[1] default = {{-1}}> {{ {nodes} }}""")
    assert ("y" in shapes.prove(model, {"x", "n", "default"})) is is_fixed


def test_a_model_that_is_cut_off_proves_no_more_than_the_whole():
    model = tiny_models.build(KEEP_NONZERO)
    assert all("y" not in shapes.prove(model[:cut], {"x"}) for cut in range(len(model)))
    assert shapes.prove(b"....ORTM", {"x"}) == set()
