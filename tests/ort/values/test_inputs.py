"""What is not an array becomes one, starting from the model's type, and in bulk."""

import array
import tracemalloc
from collections import UserList, deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from devmem import AccessError, Buffer, DataType, DataTypeError, MemoryType, RangeError, ort
from tests.ort import models
from tests.support import python_calls

WEIGHTED = "g (float[2] x, float[2] w) => (float[2] y) <float[2] w = {1, 2}> { y = Add(x, w) }"


class Column:
    """As a pandas Series or a pyarrow array is: it has `__array__`, and perhaps DLPack."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return self.values


class ColumnWithoutDLPack(Column):
    def __dlpack__(self, **keywords):
        raise TypeError("only arrays with no nulls")


@pytest.fixture
def echo(load):
    def run(dtype, x, **keywords):
        session = load(models.identity(DataType.of(dtype)))
        first, *later = (session.run(None, {"x": x}, **keywords)[0] for _ in range(4))
        assert keywords or all(it.tolist() == first.tolist() for it in later)
        return first

    return run


@pytest.mark.parametrize("dtype", ["float32", "float16", "int64"])
@pytest.mark.parametrize(
    "row",
    [
        array.array("f", [1, 2]),
        deque([1, 2]),
        UserList([1, 2]),
        range(1, 3),
        [Decimal(1), Fraction(2)],
        [np.int8(1), 2.0],
        np.uint8([1, 2]),
        np.array([1, 2], ">f8"),
        np.array([True, 2.0], object),
        Column(np.float64([1, 2])),
    ],
    ids=lambda it: type(it).__name__,
)
def test_a_row_may_be_any_sequence_or_array(echo, dtype, row):
    for x in ([row, row], [row, [1, 2]], (np.int32([1, 2]), row)):
        np.testing.assert_array_equal(echo(dtype, x), np.array([[1, 2]] * 2, dtype), strict=True)


def test_a_row_may_be_a_buffer(echo):
    assert echo("float32", [Buffer.from_array([1, 2])] * 2).tolist() == [[1, 2]] * 2


@pytest.mark.parametrize("wrap", [np.asarray, Column])
def test_an_object_array_is_converted_as_a_list_is(echo, wrap):
    assert echo("float32", wrap(np.array([[1.5, True]], object))).tolist() == [[1.5, 1]]
    assert echo("float32", wrap(np.empty((0, 4), object))).shape == (0, 4)
    embeddings = np.empty(2, object)
    embeddings[:] = [np.ones(3), np.zeros(3)]
    assert echo("float32", wrap(embeddings)).tolist() == [[1] * 3, [0] * 3]


def test_integers_beside_floats_keep_every_digit(echo):
    for other in (np.float32([1]), np.uint64([1]), [1.0]):
        assert echo("int64", [np.int64([2**62 + 1]), other]).tolist() == [[2**62 + 1], [1]]


@pytest.mark.parametrize(
    ("dtype", "x", "error", "words"),
    [
        ("float32", np.array([1, None], object), DataTypeError, "1 is NoneType, not float32"),
        ("float32", np.array([1, "2"], object), DataTypeError, "1 is str, not float32"),
        ("float32", [Decimal("1e39")], DataTypeError, "1E\\+39 does not fit float32"),
        ("float64", [Decimal("1e400")], DataTypeError, "1E\\+400 does not fit float64"),
        ("float32", [np.float64([1e39])], DataTypeError, "does not fit float32"),
        ("float32", [np.complex64([1j])], DataTypeError, "complex64 does not convert"),
        ("float32", [np.datetime64(1, "s")], DataTypeError, "not a supported data type"),
        ("int64", [Decimal("1.5")], DataTypeError, "1.5, but int64 holds integers"),
        ("float32", [Decimal("sNaN")], DataTypeError, "does not convert to float32"),
        ("bytes", [b"a"] * 199 + [np.float64(1)], DataTypeError, "199 is float64, not str"),
        ("int64", [1, float("nan")], DataTypeError, "1 is nan"),
        ("int64", [np.float32([1.5])], DataTypeError, "1.5 does not fit int64"),
        ("uint8", [np.int64([256])], DataTypeError, "256 does not fit uint8"),
        ("float32", [np.ones(2, "f4"), np.ones(3, "f4")], RangeError, "along axis 1"),
        ("float32", [np.ones((2, 2)), np.ones((2, 3))], RangeError, "along axis 2"),
        ("float32", [np.ones(2), 1.0], RangeError, "along axis 1"),
        ("float32", [np.ma.masked_equal([1, 2], 2)], DataTypeError, r"filled\("),
        ("float32", ColumnWithoutDLPack(np.ones(1, "f4")), AccessError, "with no nulls"),
        ("bytes", np.ones(1, "f4"), DataTypeError, "wants bytes, and was given float32"),
        ("bytes", ["a"] * 99 + [None], DataTypeError, "99 is NoneType, not str or bytes"),
        ("bytes", ["a"] * 99 + ["\ud800"], DataTypeError, "99 is not valid Unicode"),
    ],
)
def test_a_refusal_names_the_input_and_the_cause(echo, dtype, x, error, words):
    with pytest.raises(error, match=f"input 'x': .*{words}") as caught:
        echo(dtype, x)
    assert isinstance(caught.value, ort.InvalidArgument)


def test_a_list_that_holds_itself_is_refused(echo):
    x = []
    x.append(x)
    with pytest.raises(RangeError, match="nested more than"):
        echo("float32", x)


def test_strings_are_not_asked_for_by_dlpack(echo):
    assert echo("bytes", ColumnWithoutDLPack(np.array(["a"], object))).tolist() == ["a"]


@pytest.mark.parametrize("count", [1, 3, 64, 1000])
@pytest.mark.parametrize("odd", ["", "\0", "a\0b\0", "é" * 9000, b"bytes", np.str_("é")])
def test_any_string_comes_back_among_any_number(echo, count, odd):
    expected = [*map(str, range(count - 1)), odd.decode() if isinstance(odd, bytes) else odd]
    given = [*expected[:-1], odd]
    for x in (given, np.array(given, object), [it.encode() for it in expected]):
        assert echo("bytes", x).tolist() == expected
        assert echo("bytes", x, output_memory=MemoryType.CPU).to_strings() == expected


@pytest.mark.parametrize("count", [1, 3, 100])
def test_a_character_that_is_split_between_strings_is_not_text(echo, count):
    with pytest.raises(DataTypeError, match="element 0 is not utf-8"):
        echo("bytes", [b"\xc3", *[b"\xa9"] * (count - 1)])


def test_a_few_strings_of_the_wrong_shape_are_refused(load):
    session = load("g (string[N, 1] x) => (string[N, 1] y) { y = Identity(x) }")
    for text in ("long", "a", ""):
        assert session.run(None, {"x": [[text]]})[0].tolist() == [[text]]
    with pytest.raises(RangeError, match=r"input 'x'.*\[1, 2\]"):
        session.run(None, {"x": [["a", "b"]]})


@pytest.mark.parametrize(
    ("dtype", "make"),
    [
        ("float32", lambda n: [[0.5, float("nan")]] * n),
        ("float32", lambda n: [np.ones(2, "f4")] * n),
        ("float32", lambda n: [np.ones(2, "f8")] * n),
        ("float32", lambda n: [np.float32(1)] * n),
        ("float32", lambda n: [deque([Decimal(1)])] * n),
        ("float32", lambda n: np.full(n, 1.5, object)),
        ("int64", lambda n: [1.0] * n),
        ("bytes", lambda n: ["é"] * n),
        ("bytes", lambda n: [b"a"] * n),
        ("bytes", lambda n: np.full(n, "a" * 300)),
    ],
)
def test_no_python_runs_for_each_element(load, dtype, make):
    session = load(models.identity(DataType.of(dtype)))
    _, few, many = (python_calls(session.run, None, {"x": make(n)}) for n in (99, 100, 5000))
    assert many < few + 100


def test_a_list_of_arrays_takes_the_memory_of_one_copy(load):
    session, images = load(models.identity(DataType.FLOAT32)), [np.ones(2**16, "f4")] * 16
    session.run(None, {"x": images[:1]})
    tracemalloc.start()
    try:
        session.run(None, {"x": images})
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1.5 * 16 * images[0].nbytes


@pytest.mark.parametrize("name", ["w", "token_type_ids"])
def test_none_leaves_out_a_weight_or_a_name_that_the_model_lacks(load, name):
    session, x = load(WEIGHTED), np.ones(2, "f4")
    stepper, y = session.stepper({}, {}), np.zeros(2, "f4")
    for _ in range(4):
        assert session.run(None, {"x": x, "w": x})[0].tolist() == [2, 2]
        assert session.run(None, {"x": x, name: None})[0].tolist() == [2, 3]
        assert stepper.step({"x": x, name: None})[0].tolist() == [2, 3]
    session.prepare({"x": x, name: None}, {"y": y})()
    assert y.tolist() == [2, 3]


def test_a_name_that_the_model_lacks_is_refused_once_it_has_a_value(double):
    x = np.ones((1, 4), "f4")
    for _ in range(4):
        assert double.run(None, {"x": x, "mask": None})[0].max() == 2
    with pytest.raises(ort.InvalidArgument, match="no input 'mask'"):
        double.run(None, {"x": x, "mask": x})
    with pytest.raises(ort.InvalidArgument, match=r"\['x'\] are missing"):
        double.run(None, {"mask": None})


def test_finding_a_missing_input_reads_the_others_once(load):
    class Name(str):
        hashed = 0

        def __hash__(self):
            Name.hashed += 1
            return str.__hash__(self)

    names = [f"x{it}" for it in range(300)]
    inputs = ", ".join(f"float[1] {it}" for it in names)
    session = load(f"g ({inputs}) => (float[1] y) {{ y = Sum({', '.join(names)}) }}")
    feed = dict.fromkeys(map(Name, names[1:]), np.ones(1, "f4"))
    with pytest.raises(ort.InvalidArgument, match=r"\['x0'\] are missing"):
        session.run(None, feed)
    assert Name.hashed < 10 * len(names)
