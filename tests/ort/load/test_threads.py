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
    for name in (cpus.VARIABLE, "ORT_INTRA_OP_NUM_THREADS", "ORT_INTER_OP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)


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


def test_the_librarys_own_variables_outrank_the_machines_limit(monkeypatch):
    monkeypatch.setattr(cpus, "machine_limit", lambda: cpus.Limit(2, "a quota"))
    monkeypatch.setenv("ORT_INTRA_OP_NUM_THREADS", "4")
    monkeypatch.setenv("ORT_INTER_OP_NUM_THREADS", "6")
    assert pool_of() == 3
    assert pool_of(execution_mode=ort.ExecutionMode.ORT_PARALLEL) == 3 + 5
    monkeypatch.setenv("ORT_INTRA_OP_NUM_THREADS", "0")
    assert pool_of() == 1
    monkeypatch.setenv(cpus.VARIABLE, "3")
    assert pool_of() == 2


def test_the_config_entry_is_the_attribute(monkeypatch):
    def load(model, options):
        options.add_session_config_entry("session.intra_op_num_threads", "5")
        return ort.InferenceSession(model, options)

    monkeypatch.setenv(cpus.VARIABLE, "2")
    assert pool_of(load) == 4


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
