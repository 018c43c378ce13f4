"""Input files as people save them, and as they get damaged."""

import contextlib
import io
import json
import pickle
import struct
import sys
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import helper, numpy_helper

import tiny_models
from devmem import ort
from devmem.cli.console import CommandError
from devmem.cli.run import limits
from devmem.cli.run.inputs import Inputs
from tests.cli.support import identity, model, spawn

X = np.arange(8, dtype=np.float32).reshape(2, 4)
TEXT = json.dumps({"x": X.tolist()}, indent=1)


def npy(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, np.asanyarray(array), version)
    return file.getvalue()


def forged(shape, descr="<f4", data=b""):
    header = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


def zipped(members, compression=zipfile.ZIP_DEFLATED, **lies):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
        for key, value in lies.items():
            setattr(archive.filelist[0], key, value)
    return file.getvalue()


def result(devmem, *arguments):
    devmem("run", *arguments, "-o", "out.npz").ok()
    with np.load("out.npz") as archive:
        return archive[archive.files[-1]].tolist()


FORMS = {
    "npy": npy(X),
    "Fortran order": npy(np.asfortranarray(X)),
    "big-endian": npy(X.astype(">f4")),
    "big-endian Fortran float64": npy(np.asfortranarray(X.astype(">f8"))),
    "integers": npy(X.astype(np.int64)),
    "version 2": npy(X, (2, 0)),
    "version 3": npy(X, (3, 0)),
    "Python 2": forged("(2L, 4L)", data=X.astype("<f4").tobytes()),
    "npz": zipped({"x.npy": npy(X)}, zipfile.ZIP_STORED),
    "compressed": zipped({"x.npy": npy(np.asfortranarray(X.astype(">f4")))}),
    "unnamed": zipped({"arr_0.npy": npy(X)}),
    "zipped by Finder": zipped({"in/": "", "in/x.npy": npy(X), "__MACOSX/in/._x.npy": "?"}),
    "JSON": TEXT.encode(),
    "a bare list": json.dumps(X.tolist()).encode(),
    "BOM and CRLF": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": TEXT.encode("utf-16"),
    "a blank line first": f"\n{TEXT}".encode(),
    "a blank line first in UTF-16": f"\n{TEXT}".encode("utf-16-le"),
    "ONNX": numpy_helper.from_array(X).SerializeToString(),
    "ONNX integers": helper.make_tensor("x", 7, X.shape, range(8)).SerializeToString(),
}


@pytest.mark.parametrize("prefix", ["", "x="])
@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_the_same(form, prefix, devmem):
    Path("données=1").write_bytes(FORMS[form])
    assert result(devmem, "double.onnx", f"{prefix}données=1") == (X + X).tolist()


@pytest.mark.parametrize("form", ["compressed", "UTF-16", "ONNX"])
def test_a_pipe_reads_like_a_file(form):
    assert "[ 8., 10., 12., 14.]" in spawn("run", "double.onnx", "-", given=FORMS[form]).ok()


@pytest.mark.parametrize("dtype", ["<U3", ">U3", "S6"])
def test_strings_keep_their_order_and_their_characters(dtype, devmem):
    texts = [["a\0b", "é"], ["", "𝄞"]]
    array = np.char.encode(texts, "utf-8") if dtype == "S6" else np.array(texts)
    np.save("x.npy", np.asfortranarray(array.astype(dtype)))
    assert result(devmem, identity("string"), "x.npy") == texts


@pytest.mark.parametrize("shape", [(), (1,)])
def test_strings_are_checked_to_be_unicode(shape, devmem):
    Path("x.npy").write_bytes(forged(shape, ">U1", b"\x00\x11\x00\x00"))
    assert "not Unicode" in devmem("run", identity("string"), "x.npy").refused()


def test_strings_of_no_length_take_no_bytes(devmem):
    Path("x.npy").write_bytes(forged((2,), "<U0"))
    assert result(devmem, identity("string"), "x.npy") == ["", ""]


def test_several_inputs_are_matched_by_name(devmem):
    Path("mix.onnx").write_bytes(tiny_models.mix())
    np.save("a.npy", X)
    np.save("other.npy", X)
    np.savez("some.npz", b=X + 1, c=X + 2)
    expected = ((2 * X + 1) * (X + 2)).tolist()
    assert result(devmem, "mix.onnx", "some.npz", "a.npy") == expected
    assert result(devmem, "mix.onnx", "a=other.npy", "c=some.npz", "b=some.npz") == expected
    for arguments, words in [
        (["a.npy"], "give these inputs, each as NAME=FILE:\n  b  float32  [N, 4]\n  c "),
        (["other.npy"], "other.npy: say which input it is"),
        (["a.npy", "a=other.npy"], "'a' is given twice"),
        (["a=some.npz"], "it has no array 'a'; it has 'b', 'c'"),
        (["aa=a.npy"], "no input 'aa'; did you mean 'a'?"),
        (["a=no.npy"], "no.npy: No such file"),
        (["."], "Is a directory"),
    ]:
        assert words in devmem("run", "mix.onnx", *arguments).refused()


def test_an_input_with_a_default_may_be_left_out(devmem):
    path = model("g (float x, float k) => (float y) <float k = {2}> { y = Mul(x, k) }")
    assert (result(devmem, path, "x=3"), result(devmem, path, "x=3", "k=5")) == (6, 15)


def test_a_conversion_is_announced_and_never_changes_an_integer(devmem):
    np.save("x.npy", [1.0, 2.0])
    assert (
        "converted input 'x' from float64 to int32" in devmem("run", identity("int32"), "x.npy").err
    )
    for values in ([1.5], [2**31]):
        np.save("x.npy", values)
        assert "does not fit int32" in devmem("run", "model.onnx", "x.npy").refused()
        assert "int32 holds integers" in devmem("run", "model.onnx", f"x={values}").refused()


class Trap:
    def __reduce__(self):
        return open, ("sprung", "w")


# With 32 bits, a petabyte would be refused for its shape before its size was looked at.
CLAIM, CLAIMED = (2**50, "claims 1 PiB") if sys.maxsize > 2**32 else (2**30, "claims 1 GiB")
PETABYTE = forged((CLAIM // 16, 4))
FAULTS = {
    "objects": (npy(np.array([Trap()])), "pickled objects"),
    "objects in an archive": (zipped({"x.npy": npy(np.array([Trap()]))}), "pickled objects"),
    "a pickle": (pickle.dumps(Trap()), "a pickle"),
    "a checkpoint": (zipped({"archive/data.pkl": pickle.dumps(Trap())}), "no .npy array"),
    "a petabyte": (PETABYTE, CLAIMED),
    "a petabyte in an archive": (zipped({"x.npy": PETABYTE}), CLAIMED),
    "an archive that agrees": (
        zipped({"x.npy": PETABYTE}, file_size=len(PETABYTE) + CLAIM),
        "more bytes than it can hold",
    ),
    "a size that wraps": (forged((sys.maxsize // 2 + 1, 4)), "the limit is"),
    "negative lengths": (forged((-2, -4), data=X.tobytes()), "each dimension"),
    "too many dimensions": (forged((1,) * 65, data=bytes(4)), "at most 64 dimensions"),
    "a huge header": (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{", "header is damaged"),
    "cut off": (npy(X)[:-1], "cut off"),
    "two arrays": (npy(X) * 2, "more than one array"),
    "a cut-off archive": (FORMS["npz"][:-30], "damaged or cut off"),
    "a flipped bit": (FORMS["npz"].replace(X.tobytes(), (-X).tobytes()), "CRC"),
    "bzip2": (zipped({"x.npy": npy(X)}, zipfile.ZIP_BZIP2), "other than deflate"),
    "encrypted": (zipped({"x.npy": npy(X)}, flag_bits=1), "encrypted"),
    "bfloat16": (forged((1, 4), "|V2", bytes(8)), "save it as float32"),
    "strings": (npy([["a"] * 4]), "wants float32, and was given strings"),
    "the wrong shape": (npy(X.T), "wants shape ['N', 4], and was given [4, 2]"),
    "empty": (b"", "empty"),
    "bad JSON": (b'{"x":\n[[1, 2,]]}', "line 2"),
    "a comment": (b"// note\n[]", "near '// note"),
    "Latin-1": ('{"é": 1}'.encode("latin-1"), "UTF-8"),
    "CSV": (b"1,2,3,4\n", "a table, such as CSV"),
    "CSV from pandas": (b",BMI,age\r\n0,1,2\r\n", "CSV"),
    "CSV with quotes": ('"é";"b"\n1;2'.encode("latin-1"), "CSV"),
    "CSV from Excel": ("a\tb\n1\t2".encode("utf-16"), "CSV"),
    "CSV with a BOM": ("BMI,age\n1,2".encode("utf-8-sig"), "CSV"),
    "one column": (b"BMI\n21.5\n30\n", "CSV"),
    "numpy.savetxt": (b"1.0e+00 -2.0e+00\n", "CSV"),
    "PNG": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "an image"),
    "JPEG": (b"\xff\xd8\xff\xe0\0\x10JFIF", "an image"),
    "GIF": (b"GIF89a\1\0\1\0\x80", "an image"),
    "BMP": (b"BM\xc6\0\0\0\0\0\0\0\x36", "an image"),
    "TIFF": (b"II*\0\x08\0\0\0", "an image"),
    "WebP": (b"RIFF\xa4\0\0\0WEBP", "an image"),
    "Parquet": (b"PAR1\x15\x04\x15\xf0", "Parquet"),
    "raw floats": (X.tobytes(), "a binary file"),
    "a model": (tiny_models.double(), "is it a model"),
    "a number past any float": (b"[[1, 2, 3, -1e400]]", "-1e400 is too large"),
    "a key twice": (b'{"x": 1, "x": 2}', "given twice"),
    "ragged": (b"[[1, 2, 3, 4], [1]]", "differ in length"),
    "a null": (b"[[1, 2, 3, null]]", "element 3"),
    "deep": (b"[" * 65 + b"1" + b"]" * 65, "64"),
    "very deep": (b"[" * 10**5 + b"]" * 10**5, "64"),
}


def refusal_in_little_memory(devmem, *arguments):
    devmem("run", "double.onnx", "x=[[1, 2, 3, 4]]").ok()  # so that imports are not counted
    tracemalloc.start()
    try:
        message = devmem("run", *arguments).refused()
        assert tracemalloc.get_traced_memory()[1] < 4 * 2**20
    finally:
        tracemalloc.stop()
    return message


@pytest.mark.parametrize("fault", FAULTS)
def test_a_faulty_file_is_refused_with_its_name_and_the_cause(fault, devmem):
    content, words = FAULTS[fault]
    Path("input").write_bytes(content)
    message = refusal_in_little_memory(devmem, "double.onnx", "input")
    assert message.startswith("devmem: error: input: ")
    assert (words in message, "codec" in message) == (True, False)
    assert not Path("sprung").exists()


def test_a_zip_bomb_is_never_unpacked(devmem):
    bomb = {"x.npy": forged((2**20, 4), data=bytes(2**24))}
    Path("honest.npz").write_bytes(zipped(bomb))
    Path("modest.npz").write_bytes(zipped(bomb, file_size=200))
    for name, words in [
        ("honest.npz", "16 MiB, and the limit is 8 MiB"),
        ("modest.npz", "damaged"),
    ]:
        assert words in refusal_in_little_memory(devmem, "double.onnx", name, "--max-input-size=8M")


def test_the_size_limit_counts_all_inputs_once_converted(devmem):
    Path("mix.onnx").write_bytes(tiny_models.mix())
    np.savez("in.npz", **dict.fromkeys("abc", np.ones((256, 4), np.uint8)))
    devmem("run", "mix.onnx", "in.npz", "--max-input-size=12K").ok()
    message = devmem("run", "mix.onnx", "in.npz", "--max-input-size=11K").refused()
    assert "input 'c': the inputs would take 12 KiB" in message


def test_the_size_limit_counts_strings_from_json(devmem):
    graph = "g (string[N] a, string[N] b) => (string[M] y) { y = Concat<axis = 0>(a, b) }"
    Path("join.onnx").write_bytes(tiny_models.build(graph))
    given = [f'{name}=["{"x" * 600}"]' for name in "ab"]
    devmem("run", "join.onnx", *given, "--max-input-size=2K").ok()
    message = devmem("run", "join.onnx", *given, "--max-input-size=1K").refused()
    assert "input 'b': the inputs would take" in message


@pytest.mark.parametrize(
    ("size", "words"),
    [(limits.INPUT_BYTES + 1, "limit of 2 GiB"), (limits.JSON_BYTES + 1, "JSON is 64 MiB")],
)
def test_a_large_file_is_refused_unread(size, words, devmem):
    with open("large", "wb") as file:
        file.write(b"[       ")
        file.truncate(size)
    assert words in refusal_in_little_memory(devmem, "double.onnx", "large")


@pytest.mark.uses("POSIX files")
def test_an_endless_stream_is_read_only_as_far_as_the_limit(devmem):
    message = refusal_in_little_memory(devmem, "double.onnx", "/dev/zero", "--max-input-size=1K")
    assert "limit of 1 KiB" in message


def test_the_string_limit(devmem, monkeypatch):
    Path("x.npy").write_bytes(forged((min(10**15, sys.maxsize),), "<U0"))
    assert "limit is 4,194,304" in refusal_in_little_memory(devmem, identity("string"), "x.npy")
    monkeypatch.setattr(limits, "STRINGS", 2)
    assert result(devmem, "model.onnx", 'x=["a", "b"]') == ["a", "b"]
    assert "3 strings" in devmem("run", "model.onnx", 'x=[["a"], ["b"], ["c"]]').refused()


def test_damage_anywhere_is_a_message_and_never_wrong_data_from_an_archive():
    unchecked = "npy", "UTF-16", "ONNX", "ONNX integers"  # which have no checksum
    with ort.InferenceSession("double.onnx") as session:

        @settings(max_examples=400)
        @given(st.sampled_from(["npz", "compressed", *unchecked]), st.data())
        def check(form, data):
            content = bytearray(FORMS[form])
            start = data.draw(st.integers(0, len(content)))
            patch = data.draw(st.binary(min_size=1, max_size=4))
            content[start : start + len(patch)] = patch
            Path("input").write_bytes(content)
            with contextlib.suppress(CommandError):
                x = Inputs(session, ["input"], limits.INPUT_BYTES).values["x"]
                assert x.dtype == np.float32
                assert form in unchecked or x.tolist() == X.tolist()

        check()


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("9007199254740993.0", 2**53 + 1),
        ("-9.007199254740993e15", -(2**53) - 1),
        ("9223372036854775807.000", 2**63 - 1),
        ("1.2e1", 12),
    ],
)
def test_an_integer_that_is_written_as_a_float_is_exact(text, number, devmem):
    assert result(devmem, identity("int64"), f"x=[[1], [{text}]]") == [[1], [number]]
    assert result(devmem, identity("double"), f"x={text}") == float(text)


@pytest.mark.parametrize(
    "text", ["9007199254740992.5", "1.00000000000000000001", "1e-400", "1e-" + "9" * 30]
)
def test_a_fraction_that_a_float_would_lose_is_refused_for_an_integer(text, devmem):
    assert "is not an integer" in devmem("run", identity("int64"), f"x=[{text}]").refused()
    assert result(devmem, identity("double"), f"x=[{text}]") == [float(text)]


def test_integers_are_exact_in_sequences_and_maps_too(devmem):
    path = model("g (seq(int64[]) x) => (seq(int64[]) y) { y = Identity(x) }")
    assert result(devmem, path, "x=[[9007199254740993.0]]") == [2**53 + 1]
    path = model(
        "g (map(string, int64) x) => (int64[] y) "
        '{ y = ai.onnx.ml.DictVectorizer<string_vocabulary = ["a"]>(x) }'
    )
    assert result(devmem, path, 'x={"a": 9007199254740993.0}') == [[2**53 + 1]]


def test_keys_that_are_the_same_integer_are_refused(devmem):
    path = model(
        "g (map(int64, float) x) => (float[] y) "
        "{ y = ai.onnx.ml.DictVectorizer<int64_vocabulary = [1]>(x) }"
    )
    assert "same integer" in devmem("run", path, 'x={"1": 1, "01": 2}').refused()


@pytest.mark.parametrize("text", ["a, b", 'a", b', "1 2"])
def test_a_file_with_one_string_is_not_taken_for_a_table(text, devmem):
    Path("x.json").write_text(json.dumps(text))
    assert result(devmem, identity("string"), "x.json") == text
