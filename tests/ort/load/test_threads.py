"""The threads that the real library starts for a session that asks for none."""

import os
import pickle

import pytest

from devmem import RangeError, ort
from devmem._core import cpus
from devmem.cli.doctor.probes import doubling_model
from tests.support import run_python

pytestmark = pytest.mark.skipif(
    not os.path.isdir("/proc/self/task") or not hasattr(os, "sched_getaffinity"),
    reason="the platform lacks a list of a process's threads",
)


@pytest.fixture(autouse=True)
def no_variable(monkeypatch):
    monkeypatch.delenv(cpus.VARIABLE, raising=False)


def pool_of(make=ort.InferenceSession, **settings):
    """How many threads the session has besides its caller's."""
    options = ort.SessionOptions()
    for name, value in settings.items():
        setattr(options, name, value)
    ort.get_version_string()
    before = set(os.listdir("/proc/self/task"))
    with make(doubling_model(), options):
        return len(set(os.listdir("/proc/self/task")) - before)


def test_the_variable_sets_the_threads_of_a_session_that_sets_none(monkeypatch):
    librarys_own = pool_of(intra_op_num_threads=0)
    monkeypatch.setenv(cpus.VARIABLE, "7")
    assert pool_of() == 6
    assert pool_of(intra_op_num_threads=2) == 1
    assert pool_of(intra_op_num_threads=0) == librarys_own


def test_with_no_limit_nothing_changes(monkeypatch):
    monkeypatch.setattr(cpus, "machine_limit", lambda: cpus.NO_LIMIT)
    assert pool_of() == pool_of(intra_op_num_threads=0)


def test_both_pools_keep_to_the_machines_limit(monkeypatch):
    monkeypatch.setattr(cpus, "machine_limit", lambda: cpus.Limit(5, "a quota"))
    assert pool_of() == 4
    assert pool_of(execution_mode=ort.ExecutionMode.ORT_PARALLEL) == 8


def test_the_default_is_worked_out_where_a_pickle_is_loaded(monkeypatch):
    monkeypatch.setenv(cpus.VARIABLE, "7")
    with ort.InferenceSession(doubling_model()) as session:
        assert repr(session.get_session_options()) == "SessionOptions()"
        stored = pickle.dumps(session)
    monkeypatch.setenv(cpus.VARIABLE, "4")
    assert pool_of(lambda *_: pickle.loads(stored)) == 3


def test_a_bad_variable_fails_only_the_sessions_that_it_concerns(monkeypatch):
    monkeypatch.setenv(cpus.VARIABLE, "many")
    with pytest.raises(RangeError, match=cpus.VARIABLE):
        pool_of()
    assert pool_of(intra_op_num_threads=1) == 0


@pytest.mark.parametrize("threads", ["", "3"])
def test_no_thread_leaves_the_mask(threads):
    source = """
        import os
        from devmem import ort
        from devmem.cli.doctor.probes import doubling_model
        mask = {min(os.sched_getaffinity(0))}
        os.sched_setaffinity(0, mask)
        before = set(os.listdir("/proc/self/task"))
        session = ort.InferenceSession(doubling_model())
        new = set(os.listdir("/proc/self/task")) - before
        print(len(new), all(os.sched_getaffinity(int(it)) == mask for it in new))
    """
    assert run_python(source, env={cpus.VARIABLE: threads}) == f"{int(threads or 1) - 1} True"


def test_a_session_that_is_held_to_one_thread_is_shared_with_a_forked_child(tmp_path):
    source = """
        import os, sys, warnings
        from devmem import MemoryType, ort
        warnings.simplefilter("ignore")  # an emulator has threads of its own
        session = ort.InferenceSession(sys.argv[1])
        os.remove(sys.argv[1])  # so that it cannot be loaded again
        if not os.fork():
            print(session.run(None, {"x": [1, 2, 3]}, output_memory=MemoryType.CPU)[0].tolist())
            sys.exit()
        os.wait()
    """
    (tmp_path / "model.onnx").write_bytes(doubling_model())
    assert (
        run_python(source, tmp_path / "model.onnx", env={cpus.VARIABLE: "1"}) == "[2.0, 4.0, 6.0]"
    )
