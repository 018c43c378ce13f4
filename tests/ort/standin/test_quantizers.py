"""The numpy quantizers, byte for byte beside the official compiled ones."""

import platform

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devmem import AccessError, DataTypeError, RangeError
from devmem.ort._standin import quantizers

NBITS = [f"quantize_matmul_{bits}bits" for bits in (2, 4, 8)]
QDQ = [f"quantize_qdq_matmul_{bits}bits" for bits in (2, 4)]
BNB4 = "quantize_matmul_bnb4"
ALL = [*NBITS, *QDQ, BNB4]
BLOCK_SIZES = [16, 32, 64, 128, 256]
FLOATS = [np.float32, np.float16]


def beside_official(test):
    # Elsewhere the compiler may fuse a multiply with an add, and converts NaN differently.
    x86 = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="not x86-64")
    return pytest.mark.official(pytest.mark.needs("onnxruntime", "1.32")(x86(test)))


def official():
    from onnxruntime.capi import onnxruntime_pybind11_state

    return onnxruntime_pybind11_state


def call(module, name, *, dst, src, scales, zero_points, block_size, n, k, mode):
    """`mode` is `is_symmetric`, or bnb4's `quant_type`, whose matrix is the other way round."""
    if name == BNB4:
        return getattr(module, name)(dst, src, scales, block_size, int(mode), k, n)
    return getattr(module, name)(dst, src, scales, zero_points, block_size, n, k, bool(mode))


def outcome(module, name, src, block_size, mode, k=None, dtype=None):
    """The result and the outputs, which start as noise and are too long, to show stray writes."""
    k, n = len(src) if k is None else k, src.shape[1]
    rng, blocks = np.random.default_rng(0), k // block_size + 1
    outputs = {
        "dst": rng.integers(0, 256, n * (k + 256), np.uint8),
        "scales": rng.random(n * blocks + 3).astype(dtype or src.dtype),
        "zero_points": rng.integers(0, 256, n * blocks + 3, np.uint8),
    }
    result = call(module, name, src=src, block_size=block_size, n=n, k=k, mode=mode, **outputs)
    return result, outputs


def assert_same(name, src, *arguments, **keywords):
    result, ours = outcome(quantizers, name, src, *arguments, **keywords)
    expected, theirs = outcome(official(), name, np.ascontiguousarray(src), *arguments, **keywords)
    assert result is expected
    for it in "scales", "zero_points", "dst":
        np.testing.assert_array_equal(ours[it].view(np.uint8), theirs[it].view(np.uint8), it)


def awkward_weights(seed, k, n, dtype, axis=1):
    """A matrix with one kind of trouble in each column, or with `axis=0` in each row."""
    rng, info = np.random.default_rng(seed), np.finfo(dtype)
    shape = (k, n) if axis else (n, k)
    normal = rng.normal(size=shape)
    special = rng.choice([np.nan, np.inf, -np.inf, info.max, info.min, 0.0, -0.0], shape)
    kinds = [
        normal,
        abs(normal),
        -abs(normal),
        np.broadcast_to(normal[0], shape),
        rng.choice([0.0, -0.0], shape),
        rng.choice([0.0, -0.0, np.nan], shape),
        np.broadcast_to(special[0], shape),
        np.where(rng.random(shape) < 0.05, special, normal),
        normal * float(info.smallest_subnormal) * 2.0 ** rng.integers(0, 32, shape[1]),
        rng.uniform(-1, 1, shape) * float(info.max),
    ]
    # These ranges make the scale 1, so that halves are ties, and their neighbours nearly so.
    for low, high in (-2, 1), (-8, 7), (-128, 127), (0, 15), (-1.5, 1.5), (-7.5, 7.5):
        ties = (rng.integers(2 * low, 2 * high, shape) / 2).astype(dtype)
        ties = np.nextafter(ties, ties + rng.integers(-1, 2, shape).astype(dtype))
        ties[::8], ties[1::8] = low, high
        kinds.append(ties)
    with np.errstate(over="ignore"):
        weights = np.choose(rng.integers(0, len(kinds), shape[1]), kinds).astype(dtype)
    return np.ascontiguousarray(weights if axis else weights.T)


@beside_official
def test_every_official_quantizer_is_here():
    names = [it for it in dir(official()) if it.startswith(("quantize_", "pack_"))]
    assert sorted(quantizers.__all__) == names


@beside_official
@pytest.mark.parametrize("name", ALL)
@settings(max_examples=60)
@given(data=st.data(), seed=st.integers(0, 2**32), mode=st.booleans())
def test_awkward_weights_give_the_official_bytes(name, data, seed, mode, monkeypatch):
    sizes = st.sampled_from(BLOCK_SIZES)
    block_size = data.draw(sizes | st.integers(1, 300) if name in QDQ else sizes)
    k = data.draw(st.integers(0, 4)) * block_size + data.draw(st.integers(1, block_size))
    n = data.draw(st.integers(1, 40) | st.sampled_from([128, 129, 259]))
    monkeypatch.setattr(quantizers, "_CHUNK", data.draw(st.sampled_from([1024, 1 << 17])))
    src = awkward_weights(seed, k, n, data.draw(st.sampled_from(FLOATS)), axis=name != BNB4)
    assert_same(name, src, block_size, mode)


@beside_official
@pytest.mark.parametrize("name", ALL)
def test_each_way_for_a_column_to_end_gives_the_official_padding(name):
    src = np.random.default_rng(0).normal(size=(70, 3)).astype(np.float32)
    for k in range(1, 71):
        assert_same(name, src, 16, k % 3 == 0, k=k)


@beside_official
@pytest.mark.parametrize("quant_type", [0, 1])
def test_bnb4_changes_code_exactly_where_the_official_one_does(quant_type):
    edges = np.float32([*quantizers._FP4_EDGES, *quantizers._NF4_EDGES])
    near = (edges.view(np.int32)[:, None] + np.arange(-3, 4, dtype=np.int32)).view(np.float32)
    ones = np.ones((len(edges), 1), np.float32)
    assert_same(BNB4, np.hstack([ones, near, -near, ones]), 16, quant_type)


@beside_official
@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize(
    "change",
    [
        np.asfortranarray,
        lambda it: it[::2, 1::3],
        lambda it: it.astype(np.float16),
        lambda it: it.astype(np.float64)[::-1, ::2],
        lambda it: it.astype(">f4"),
        lambda it: np.frombuffer(it.tobytes(), it.dtype).reshape(it.shape),
    ],
    ids=["fortran", "strided", "float16", "float64", "big-endian", "read-only"],
)
def test_unusual_sources_give_the_bytes_of_their_contiguous_copies(name, change):
    src = np.random.default_rng(0).normal(size=(50, 9)).astype(np.float32)
    assert_same(name, change(src), 16, False, dtype=np.float32)


@beside_official
@pytest.mark.parametrize("name", [*NBITS, BNB4])
@pytest.mark.parametrize("shape", [(0, 3), (3, 0)])
def test_an_empty_matrix_writes_nothing(name, shape):
    assert_same(name, np.zeros(shape, np.float32), 16, False)


@beside_official
@pytest.mark.parametrize(("n", "k"), [(2, 2), (6, 10), (130, 4098)])
@pytest.mark.parametrize("order", "CF")
def test_fp4_weights_are_packed_as_the_official_function_packs_them(n, k, order):
    codes = np.random.default_rng(0).integers(0, 256, (n, k // 2), np.uint8).copy(order)
    ours = quantizers.pack_fp4_weights_for_cuda_moe_gemm(q_weights=codes, N=n, K=k)
    theirs = official().pack_fp4_weights_for_cuda_moe_gemm(q_weights=codes.copy(), N=n, K=k)
    np.testing.assert_array_equal(ours, theirs, strict=True)


@pytest.mark.parametrize(("n", "k"), [(0, 4), (3, 4), (4, 5), (2, 8)])
def test_fp4_weights_of_the_wrong_shape_are_refused(n, k):
    with pytest.raises(RangeError, match="must"):
        quantizers.pack_fp4_weights_for_cuda_moe_gemm(np.zeros((4, 2), np.uint8), n, k)


def fitting(name, k=32, n=4, block_size=16):
    """Arguments whose outputs are just large enough."""
    bits, blocks = int(name[-5]) if name in NBITS else 4, k // block_size
    zero_points = n * -(-blocks * bits // 8) if name in NBITS else n * blocks // 2
    return {
        "dst": np.zeros(k * n * bits // 8, np.uint8),
        "src": np.ones((k, n), np.float32),
        "scales": np.zeros(n * blocks, np.float32),
        "zero_points": np.zeros(zero_points, np.uint8),
        "block_size": block_size,
        "n": n,
        "k": k,
        "mode": False,
    }


def test_a_worked_example():
    arguments = fitting("quantize_matmul_4bits", k=16, n=1)
    arguments["src"][:, 0] = np.arange(-3, 13) / 2
    call(quantizers, "quantize_matmul_4bits", **arguments)
    assert arguments["dst"].tobytes().hex() == "1032547698badcfe"
    assert (arguments["scales"].tolist(), arguments["zero_points"].tolist()) == ([0.5], [0x83])


OUTPUT_MISTAKES = [
    (lambda it: it[:-1], RangeError, "needs"),
    (lambda it: it.astype(np.float64), DataTypeError, "not float64"),
    (lambda it: it.astype(np.float16), DataTypeError, "not float16"),
    (lambda it: it.tolist(), DataTypeError, "not list"),
    (lambda it: it.repeat(2)[::2], AccessError, "contiguous"),
    (lambda it: np.frombuffer(it.tobytes(), it.dtype), AccessError, "writable"),
]
MISTAKES = [
    *((it, *mistake) for it in ("dst", "scales", "zero_points") for mistake in OUTPUT_MISTAKES),
    ("src", lambda it: it[:-1], RangeError, "32 by 4"),
    ("src", lambda it: it.T.copy(), RangeError, "32 by 4"),
    ("block_size", lambda it: 0, RuntimeError, "block size"),
    ("block_size", float, TypeError, "integer"),
    ("k", lambda it: -1, RuntimeError, "negative"),
]


@pytest.mark.parametrize("name", ALL)
def test_mistakes_are_refused_before_anything_is_written(name):
    call(quantizers, name, **fitting(name))
    for argument, spoil, error, message in MISTAKES:
        if (name, argument) != (BNB4, "zero_points"):
            good = fitting(name)
            with pytest.raises(error, match=message):
                call(quantizers, name, **{**good, argument: spoil(good[argument])})
            assert not any(good[it].any() for it in ("dst", "scales", "zero_points"))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        *((it, {"block_size": size}, "one of") for it in (*NBITS, BNB4) for size in (8, 24, 512)),
        *((it, {"k": 0}, "nothing to quantize") for it in QDQ),
        (BNB4, {"mode": 2}, "quant_type"),
    ],
)
def test_what_the_official_functions_refuse_is_a_runtime_error_too(name, change, message):
    with pytest.raises(RuntimeError, match=message):
        call(quantizers, name, **{**fitting(name), **change})


@pytest.mark.parametrize("name", [*NBITS, *QDQ])
def test_symmetric_quantization_needs_no_zero_points(name):
    call(quantizers, name, **{**fitting(name), "mode": True, "zero_points": np.empty(0)})


@pytest.mark.skipif(platform.python_implementation() != "CPython", reason="needs tracemalloc")
@pytest.mark.parametrize(("name", "block_size"), [(NBITS[1], 32), (QDQ[1], 2048), (BNB4, 64)])
def test_a_large_matrix_needs_little_extra_memory(name, block_size):
    import tracemalloc

    arguments = fitting(name, k=2048, n=2048, block_size=block_size)
    tracemalloc.start()
    try:
        call(quantizers, name, **arguments)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < arguments["src"].nbytes / 4
