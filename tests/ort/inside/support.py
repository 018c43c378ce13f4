import numpy as np

from devmem import ort

X = np.array([[1, 2], [3, 4]], np.float32)
SCALE = "g (float[N, 2] x) => (float[N, 2] y) { y = my.Scale <factor = 2.0> (x) }"
UNARY = "g (float[N, 2] x) => (float[] y) { y = my.F(x) }"


@ort.operator(
    "my",
    "Scale",
    inputs=["T"],
    outputs=["T"],
    types={"T": ["float32", "float16", "int64"]},
    shapes=lambda x: x,
)
def scale(x, *, factor=1):
    return (x * factor).astype(x.dtype)


def unary(function, dtype="float32", **keywords):
    """`function` as the operator my.F."""
    return ort.operator("my", "F", inputs=[dtype], outputs=[dtype], **keywords)(function)


def having(*operators):
    options = ort.SessionOptions()
    options.log_severity_level = 4
    options.add_operators(*operators)
    return options
