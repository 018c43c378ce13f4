import json
import sys
from pathlib import Path

import pytest

from devmem import ort
from tests.cli.support import spawn
from tests.ort.load.test_cache import X, write_model


@pytest.fixture(autouse=True)
def no_variables(monkeypatch):
    monkeypatch.delenv("DEVMEM_MODEL_CACHE", raising=False)
    monkeypatch.delenv("DEVMEM_MODEL_CACHE_SIZE", raising=False)


def listed(devmem, *arguments):
    return json.loads(devmem("cache", "list", "--json", *arguments).ok())


def test_what_is_added_is_listed_used_and_cleared(devmem, home):
    text = devmem("cache", "add", write_model(), "double.onnx").ok()
    assert text.splitlines() == [f"{it}.onnx is cached in {home}" for it in ("model", "double")]
    ort.InferenceSession("model.onnx", cache=True).close()
    report = listed(devmem)
    assert (report["format"], report["limit"]) == (1, 10 * 2**30)
    assert {Path(it["model"]).name for it in report["entries"]} == {"model.onnx", "double.onnx"}
    stored = [*home.glob("models-1/*/model.onnx"), *home.glob("models-1/*/weights-*")]
    assert report["bytes"] == sum(it.stat().st_size for it in stored) > 64 * 64 * 4
    summary, heading, *rows = devmem("cache", "list").ok().splitlines()
    assert (summary.endswith("of at most 10 GiB"), heading.split()[0], len(rows)) == (
        True,
        "key",
        2,
    )
    assert "Removed 2 of 2 entries" in devmem("cache", "clear").ok()
    assert {it.name for it in (home / "models-1").iterdir()} == {"digests", "lock"}


def test_a_running_session_outlasts_a_clear(devmem):
    with ort.InferenceSession(write_model(2), cache=True) as session:
        result = devmem("cache", "clear")
        assert result.code == 0 or (sys.platform == "win32" and "in use" in result.err)
        assert (session.run(None, {"x": X})[0] == 2 * X).all()
    with ort.InferenceSession("model.onnx", cache=True) as session:
        assert (session.run(None, {"x": X})[0] == 2 * X).all()


def test_an_absent_cache_is_empty_and_stays_absent(devmem, home):
    assert listed(devmem)["entries"] == []
    assert "Removed 0" in devmem("cache", "clear").ok()
    assert not home.exists()


def test_the_variable_or_the_option_names_the_folder(devmem, monkeypatch):
    monkeypatch.setenv("DEVMEM_MODEL_CACHE", "named")
    devmem("run", "double.onnx", "--random").ok()
    devmem("doctor", "onnxruntime").ok()
    assert (len(listed(devmem)["entries"]), listed(devmem, "--folder", "other")["entries"]) == (
        1,
        [],
    )


def test_a_model_that_is_not_cached_is_a_failure_with_one_reason(devmem, monkeypatch):
    monkeypatch.setenv("DEVMEM_MODEL_CACHE_SIZE", "1K")
    result = spawn("cache", "add", write_model(), "double.onnx")
    assert (result.code, result.err.count("not cached")) == (1, 1)
    assert "double.onnx is cached" in result.out
    assert "not cached: it would take" in devmem("cache", "list").ok()
    devmem("cache", "add", "double.onnx").ok()
    assert "not cached" not in devmem("cache", "list").ok()


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["add"], 1, "one or more models"),
        (["clear", "double.onnx"], 1, "take none"),
        (["add", "absent.onnx"], 1, "there is no model file"),
        (["list", "--folder", ""], 1, "a folder"),
        (["empty"], 2, "invalid choice"),
    ],
)
def test_a_wrong_request_is_refused(devmem, arguments, code, words):
    assert words in devmem("cache", *arguments).refused(code)


def test_an_unedited_program_uses_it_through_exec(devmem):
    program = "import onnxruntime; onnxruntime.InferenceSession('double.onnx')"
    spawn("exec", "--", sys.executable, "-c", program, env={"DEVMEM_MODEL_CACHE": "1"}).ok()
    assert len(listed(devmem)["entries"]) == 1
