"""Outputs, and runs that fail."""

import errno
import json
import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest

import tiny_models
from devmem.cli import signals
from devmem.cli.run import run
from tests.cli.support import identity, model
from tests.ort.models import GATHER

X = "x=[[1, 2, 3, 4]]"


def saved(path="out.npz"):
    with np.load(path, allow_pickle=False) as archive:
        return {name: (it.dtype.name[:7], it.tolist()) for name, it in archive.items()}


def test_the_summary_has_statistics_of_the_finite_values(devmem):
    lines = devmem("run", identity("float"), "x=[1, NaN, 0.5, Infinity]").ok().splitlines()
    assert lines[:2] == ["y: float32 [4]", "  min 0.5, max 1.0, mean 0.75, 2 NaN or infinite"]


@pytest.mark.parametrize("shape", [(10**5,), (300, 300), (2,) * 16, (), (0, 3), (1, 1, 500, 9)])
def test_a_summary_is_short_for_any_shape(shape, devmem):
    np.save("x.npy", np.ones(shape, np.float32))
    lines = devmem("run", identity("float"), "x.npy").ok().splitlines()
    assert lines[0] == f"y: float32 {list(shape)}"
    assert len(lines) < 12


def test_outputs_are_saved_under_any_name_and_can_be_chosen(devmem):
    graph = "g (float[1] x) => (float[1] file, float[1] z) { file = Neg(x) z = Abs(x) }"
    devmem("run", model(graph), "-o", "out.npz", "x=[3]").ok()
    assert saved() == {"file": ("float32", [-3]), "z": ("float32", [3])}
    devmem("run", "model.onnx", "x=[3]", "--fetch", "z", "--threads", 1, "-o", "out.npz").ok()
    assert saved() == {"z": ("float32", [3])}
    assert "no tensor 'zz'" in devmem("run", "model.onnx", "x=[3]", "--fetch", "zz").refused()


def test_strings_are_saved_without_pickle(devmem):
    devmem("run", identity("string"), 'x=[["é", ""]]', "-o", "out.npz").ok()
    assert saved() == {"y": ("str32", [["é", ""]])}


@pytest.mark.uses("ml_dtypes")
def test_bfloat16_is_saved_without_pickle(devmem):
    devmem("run", identity("bfloat16"), "x=[1.5, -2]", "-o", "out.npz").ok()
    assert saved() == {"y": ("float32", [1.5, -2])}


def test_sequences_and_maps_come_from_json_and_go_to_arrays(devmem):
    graph = """g (seq(float[]) q, map(int64, float) m)
        => (seq(float[]) r, seq(map(int64, float)) z) {
        r = Identity(q)
        v = ai.onnx.ml.DictVectorizer<int64_vocabulary = [7, 9]>(m)
        z = ai.onnx.ml.ZipMap<classlabels_int64s = [3, 4]>(v)
    }"""
    devmem("run", model(graph), "q=[[1], [2, 3]]", 'm={"9": 0.5}', "-o", "out.npz").ok()
    assert saved() == {
        "r/0": ("float32", [1]),
        "r/1": ("float32", [2, 3]),
        "z/keys": ("int64", [3, 4]),
        "z/values": ("float64", [[0, 0.5]]),
    }


def test_repeat_makes_that_many_more_runs(devmem, monkeypatch):
    calls, original = [], run.ort.InferenceSession.run
    monkeypatch.setattr(
        run.ort.InferenceSession, "run", lambda *it: calls.append(1) or original(*it)
    )
    last = devmem("run", "double.onnx", X, "--repeat", 20).ok().splitlines()[-1]
    assert re.fullmatch(r"Latency in ms, over 20 runs: min \S+ p50 .* mean [\d.]+", last)
    assert len(calls) == 21


def test_percentiles_are_by_nearest_rank():
    seconds = run.latency([it * 10**9 for it in range(200, 0, -1)])["seconds"]
    assert seconds == {"min": 1, "p50": 100, "p90": 180, "p99": 198, "max": 200, "mean": 100.5}


def test_a_missing_provider_is_an_error_or_with_a_fallback_a_warning(devmem):
    assert "cannot use CANN" in devmem("run", "double.onnx", X, "--provider", "cann").refused()
    result = devmem("run", "double.onnx", X, "--provider", "cann", "--provider", "CPU")
    assert result.ok().startswith("y: ")
    assert re.fullmatch("devmem: cannot use CANN.*Using CPUExecutionProvider\n", result.err)


def test_an_existing_output_survives_a_failed_run_and_a_failed_write(devmem, monkeypatch):
    Path("out.npz").write_text("precious")
    arguments = "run", model(GATHER), "x=[1, 2, 3]", "-o", "out.npz"
    before = sorted(os.listdir())
    assert "out of data bounds" in devmem(*arguments, "i=[9]").refused()

    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail)
    assert "cannot write out.npz: No space" in devmem(*arguments, "i=[0]").refused()
    assert (Path("out.npz").read_text(), sorted(os.listdir())) == ("precious", before)


def test_a_signal_during_the_write_leaves_the_old_file_and_no_other():
    def write():
        with signals.replacing("double.onnx") as file:
            file.write(b"half")
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(signals.Stopped):
        write()
    assert [it.read_bytes() for it in Path().iterdir()] == [tiny_models.double()]


@pytest.mark.uses("POSIX files")
def test_replacing_an_output_keeps_its_link_and_its_permissions(devmem):
    Path("real.npz").touch(0o600)
    Path("out.npz").symlink_to("real.npz")
    devmem("run", "double.onnx", X, "-o", "out.npz").ok()
    assert saved("real.npz") == {"y": ("float32", [[2, 4, 6, 8]])}
    assert Path("real.npz").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("output", "words"),
    [("no/out.npz", "no folder"), ("pipe.npz", "not a plain file"), ("./x.npz", "also an input")],
)
def test_a_bad_destination_is_refused(output, words, devmem):
    np.savez("x.npz", x=np.ones((1, 4), np.float32))
    getattr(os, "mkfifo", os.mkdir)("pipe.npz")
    assert words in devmem("run", "double.onnx", "x.npz", "-o", output).refused()


def test_outputs_whose_names_clash_in_the_file_are_refused(devmem):
    graph = """g (float[1] x) => (seq(float[1]) y, float[1] yQ0)
        { y = SequenceConstruct(x) yQ0 = Neg(x) }"""
    Path("model.onnx").write_bytes(tiny_models.build(graph).replace(b"yQ0", b"y/0"))
    assert "saved as 'y/0'" in devmem("run", "model.onnx", "x=[1]", "-o", "out.npz").refused()


def test_strings_that_would_be_padded_past_the_limit_are_refused(devmem):
    Path("x.json").write_text(json.dumps(["a" * 10**6] + ["a"] * 3000))
    assert "pads" in devmem("run", identity("string"), "x.json", "-o", "out.npz").refused()


@pytest.mark.parametrize(
    ("given", "words"), [("x=null", "wants a number"), ("x=hello", "double quotes")]
)
def test_a_slip_in_inline_json_is_explained(given, words, devmem):
    assert words in devmem("run", identity("string"), given).refused()


@pytest.mark.parametrize(("provider", "count"), [("cuda", 1), ("TensorRT", 1), ("cann", 0)])
def test_nvidias_libraries_are_preloaded_for_its_providers(devmem, monkeypatch, provider, count):
    calls = []
    monkeypatch.setattr(run.ort, "preload_dlls", lambda: calls.append(1))
    devmem("run", "double.onnx", X, "--provider", provider, "--provider", "CPU")
    assert len(calls) == count


def test_the_mean_of_finite_values_is_finite(devmem):
    assert "mean 1.6e+308" in devmem("run", identity("double"), "x=[1.5e308, 1.7e308]").ok()


def test_a_string_that_an_archive_would_shorten_is_refused(devmem):
    arguments = "run", identity("string"), 'x=["a\\u0000"]'
    assert "'a\\x00'" in devmem(*arguments).ok()
    assert "ends in a NUL" in devmem(*arguments, "-o", "out.npz").refused()
    assert not Path("out.npz").exists()


def test_so_is_a_key_of_a_map(devmem):
    graph = """g (float[1, 1] x) => (seq(map(string, float)) z)
        { z = ai.onnx.ml.ZipMap<classlabels_strings = ["keyQ"]>(x) }"""
    Path("model.onnx").write_bytes(tiny_models.build(graph).replace(b"keyQ", b"key\0"))
    assert "ends in a NUL" in devmem("run", "model.onnx", "x=[[1]]", "-o", "out.npz").refused()
