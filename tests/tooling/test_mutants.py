"""Mutants follow the code, and only a test that fails or crashes has caught one."""

import shutil
import sys
import textwrap

import pytest

import mutants
from mutation import marks, trial
from tests.support import ROOT


def changes(**sources):
    found = marks.find({name: textwrap.dedent(text) for name, text in sources.items()})
    for mutant in found:
        compile(mutant.source, mutant.path, "exec")
    return [it.name.partition(": ")[2] for it in found]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("keep = é, b  # needed: why", ["é -> None", "b -> None"]),
        ("keep = [a]  # needed: why", ["a -> *()"]),
        ("# needed: why\nx = Handle(free, keep=owner)", ["owner -> None"]),
        ("x = Handle(\n    free,\n    owner,\n)  # needed: why", ["owner -> None"]),
        ("self.owner = owner  # needed: why", ["owner -> None"]),
        ("hold(a)  # type: ignore  # needed: why", ["hold(a) -> None"]),
        ("with lock:  # needed: why\n    a()", ["lock -> memoryview(b'')"]),
        ("if last:  # needed: why\n    a()", ["last -> not (last)"]),
        ("while left:  # needed: why\n    a()", ["left -> False"]),
        ("api.cudaSetDevice(0)", ["api.cudaSetDevice(0) -> None"]),
        ("a = '# needed: not a comment'", []),
    ],
)
def test_what_each_mark_takes_out(source, expected):
    assert changes(module=source) == expected


def test_renaming_moving_and_wrapping_lose_no_mutant():
    before = """
        def wait(): ...  # needed: each call
        def copy(source):
            keep = source  # needed: why
            wait()
    """
    moved = """
        class Queue:
            # needed: each call
            def drain(self): ...
    """
    renamed = """
        def transfer(origin, queue):
            held = (
                origin
            )  # needed: why
            queue.drain()
    """
    assert changes(a=before) == ["source -> None", "wait() -> None"]
    assert changes(b=moved, c=renamed) == ["origin -> None", "queue.drain() -> None"]


def test_a_mark_on_nothing_is_refused():
    with pytest.raises(ValueError, match="module:2: this mark"):
        changes(module="a = 1\nimport os  # needed: why")


def test_each_of_devmems_mutants_compiles_and_differs():
    found = mutants.find()
    assert len(found) > 100
    for mutant in found:
        compile(mutant.source, mutant.path, "exec")
        assert mutant.source != (ROOT / mutant.path).read_text()


@pytest.fixture
def verdict_on(tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "SECONDS", 2)
    shutil.copytree(ROOT / "tools" / "mutation", tmp_path / "tools" / "mutation")

    def run(source, test="test_it.py"):
        (tmp_path / "test_it.py").write_text(f"import os, pytest, subprocess, time\n{source}")
        return trial.run(tmp_path, sys.executable, [test])

    return run


@pytest.mark.parametrize(
    "source",
    [
        "def test_a(): assert False",
        "def test_a(): os.abort()",
        "@pytest.mark.parametrize('n', [0, 1])\ndef test_a(n): assert not n",
        "@pytest.fixture\ndef leak():\n yield\n assert False\ndef test_a(leak): pass",
        "def test_slow(): time.sleep(60)\ndef test_a(): assert False",
    ],
)
def test_a_failure_or_a_crash_is_a_catch(source, verdict_on):
    assert verdict_on(source) == trial.Verdict("test_it.py::test_a")


@pytest.mark.parametrize(
    ("source", "doubt"),
    [
        ("def test_a(): time.sleep(60)", "test_a timed out"),
        ("def test_a(): subprocess.run(['sleep', '60'], timeout=0.1)", "test_a timed out"),
        ("def test_a(): os.kill(os.getpid(), 9)", "status -9"),
        ("def test_a(): missing", "NameError"),
        ("def test_a(): None.attribute", "AttributeError"),
        ("import missing\ndef test_a(): pass", "collect phase"),
        ("assert False\ndef test_a(): pass", "collect phase"),
        ("os.abort()\ndef test_a(): pass", "status -6"),
        ("@pytest.fixture\ndef broken(): assert False\ndef test_a(broken): pass", "setup phase"),
        ("@pytest.fixture\ndef crash(): os.abort()\ndef test_a(crash): pass", "while setting up"),
        ("import atexit\ndef test_a(): atexit.register(os.abort)", "pytest ended with status -6"),
        ("import queue\ndef test_a(): queue.Queue().get(timeout=0.01)", "test_a timed out"),
        ("def test_a(): assert False, 'Traceback\\nNameError: in a child'", "NameError"),
        ("", "not found"),
    ],
)
def test_a_time_out_or_an_error_in_getting_there_is_not(source, doubt, verdict_on):
    catcher, (found,) = verdict_on(source)
    assert not catcher
    assert doubt in found


def test_a_test_that_passes_or_was_renamed_catches_nothing(verdict_on):
    assert verdict_on("def test_a(): pass") == trial.Verdict()
    assert not verdict_on("def test_a(): assert False", "test_it.py::test_old").catcher
