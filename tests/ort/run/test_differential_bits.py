"""Both packages get the very same objects, again and again, and must give the same bits.

The data has fractions, so a sum that is taken in another order, or an element that goes through a
kernel's scalar code and not its vector code, shows in the result.
"""

import array
import asyncio
import functools
import struct
from collections import deque

import numpy as np
import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny_models
from devmem import Buffer, MemoryType, ort

pytestmark = pytest.mark.official

NUMBERS = """g ({T}[N, M] x) => ({T}[1, 1] total, {T}[N, M] grown, {T}[1, 1] mean, {T}[N, M] y) {{
    total = ReduceSum(x)
    grown = Exp(x)
    mean = ReduceMean(grown)
    y = Softmax(x)
}}"""
WORDS = "g (string[N, M] x) => (string[M, N] y) { y = Transpose(x) }"
SCORES = """g (float[N, {count}] x) => (seq(map({key}, float)) y, float[1, 1] total) {{
    scores = Softmax(x)
    y = ai.onnx.ml.ZipMap<classlabels_{key}s = [{labels}]>(scores)
    total = ReduceSum(scores)
}}"""
WAYS = {
    "run": lambda session, feed: session.run(None, feed),
    "timeout": lambda session, feed: session.run(None, feed, timeout=60),
    "arun": lambda session, feed: asyncio.run(session.arun(None, feed)),
    "values": lambda session, feed: [it.numpy() for it in session.run_with_ort_values(None, feed)],
    "Buffers": lambda session, feed: [
        it.to_numpy() if isinstance(it, Buffer) else it
        for it in session.run(None, feed, output_memory=MemoryType.CPU)
    ],
}
ways = st.sampled_from(["run"] * 4 + list(WAYS))


def open_session(package, graph):
    options = package.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    return package.InferenceSession(tiny_models.build(graph), options, ["CPUExecutionProvider"])


official_session = functools.cache(functools.partial(open_session, onnxruntime))


def bits(result):
    if isinstance(result, list):
        return list(map(bits, result))
    if isinstance(result, dict):  # whose order counts too
        return [(type(key), key, struct.pack("d", it)) for key, it in result.items()]
    contents = result.tolist() if result.dtype == object else result.tobytes()
    return result.dtype, result.shape, contents


def assert_same(graph, way, values, ours=lambda it: it):
    with open_session(ort, graph) as session:
        for x in values:
            expected = official_session(graph).run(None, {"x": x})
            assert bits(WAYS[way](session, {"x": ours(x)})) == bits(expected)


def sliced(data, skipped):
    """`data`, that many elements past an address that is aligned for any kernel."""
    memory = np.empty(data.size + skipped + 64, data.dtype)
    start = -memory.ctypes.data % 64 // data.itemsize + skipped
    view = memory[start : start + data.size].reshape(data.shape)
    view[...] = data
    return view


# Each is a form that the official package takes too.
FORMS = {
    "array": lambda it: it,
    "every other": lambda it: sliced(it.repeat(2, axis=1), 1)[:, ::2],
    "column-major": np.asfortranarray,
    "list of arrays": list,
    "list of wider arrays": lambda it: list(it.astype("f8") * 1.1),
    "list of lists": lambda it: it.tolist(),
    "list of scalars": lambda it: [list(row) for row in it],
    "other rows": lambda it: [deque(it[0].tolist()), *(array.array("d", row) for row in it[1:])],
}


@settings(max_examples=60)
@given(
    st.sampled_from(["float", "float", "double"]),
    st.sampled_from([(1, 3), (1, 37), (3, 333), (2, 5001)]),
    st.lists(st.integers(0, 17), min_size=1, max_size=8),
    st.sampled_from(["array"] * 5 + ["Buffer"] * 2 + list(FORMS)),
    ways,
)
def test_numbers_wherever_they_lie(element, shape, offsets, form, way):
    random, dtype = np.random.default_rng(offsets), {"float": "f4", "double": "f8"}[element]
    slices = [sliced(random.standard_normal(shape, dtype), it) for it in offsets]
    values = list(map(FORMS.get(form, np.asarray), slices))
    ours = Buffer.wrap if form == "Buffer" else lambda it: it
    assert_same(NUMBERS.format(T=element), way, values * 3 + values[:1] * 3, ours)


def test_each_row_of_a_table_in_turn():
    rows = np.random.default_rng(0).standard_normal((300, 1, 101), "f4")
    assert_same(NUMBERS.format(T="float"), "run", rows)


texts = st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"]), max_size=5)


@settings(max_examples=60)
@given(
    st.lists(st.lists(texts, min_size=1, max_size=4), min_size=1, max_size=3),
    st.sampled_from([1, 1, 31, 32, 200]),
    st.sampled_from([1, 1, 500]),
    st.sampled_from(
        [lambda it: it, np.transpose, lambda it: it.tolist(), lambda it: it.astype("U")]
    ),
    ways,
)
def test_strings_few_and_many_short_and_long(batches, rows, length, form, way):
    values = [np.resize(np.array(it, object) * length, (rows, 2)) for it in batches]
    assert_same(WORDS, way, list(map(form, values)) * 2)


@settings(max_examples=40)
@given(
    st.lists(st.integers(-(2**63), 2**63 - 1) | st.integers(0, 3), min_size=1, max_size=5)
    | st.lists(st.text("abBé字", max_size=2), min_size=1, max_size=5),
    st.lists(st.sampled_from([0, 1, 1, 2, 500]), min_size=1, max_size=3),
    ways,
)
def test_maps_with_any_labels(labels, batches, way):
    is_text = isinstance(labels[0], str)
    graph = SCORES.format(
        count=len(labels),
        key="string" if is_text else "int64",
        labels=", ".join(f'"{it}"' if is_text else str(it) for it in labels),
    )
    random = np.random.default_rng(0)
    values = [random.standard_normal((it, len(labels)), "f4") for it in batches]
    assert_same(graph, way, values * 4)


def test_maps_of_scores_that_were_rounded_on_the_way():
    graph = """g (float[N, 3] x) => (seq(map(int64, float)) y) {
        narrow = Cast<to = 10>(x)
        soft = Sigmoid(narrow)
        scores = Cast<to = 1>(soft)
        y = ai.onnx.ml.ZipMap<classlabels_int64s = [0, 1, 2]>(scores)
    }"""
    assert_same(graph, "run", np.random.default_rng(0).standard_normal((4, 9, 3), "f4"))
