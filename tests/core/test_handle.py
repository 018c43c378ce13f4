import copy
import gc
import itertools

import pytest

from devmem._core.handle import Finalizer, Handle, OverlapGuard
from tests.support import run_python


def make(log, name, *parents):
    handle = Handle(lambda address: log.append(name), *parents)
    handle.value = 1
    return handle


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("in_a_cycle", [False, True])
def test_children_are_released_before_their_parents(order, in_a_cycle):
    log = []
    handles = {0: make(log, "root")}
    handles[1] = make(log, "child", handles[0])
    handles[2] = make(log, "leaf", handles[1])
    for index in order:
        holder = [handles.pop(index)]
        if in_a_cycle:
            holder.append(holder)
        del holder
    gc.collect()
    assert log == ["leaf", "child", "root"]


def test_a_finalizer_in_the_same_cycle_runs_before_the_release():
    log = []

    class User:
        def __del__(self):
            log.append("finalizer")

    handle = make(log, "release")
    user = User()
    user.handle, user.cycle = handle, user
    del handle, user
    gc.collect()
    assert log == ["finalizer", "release"]


def test_null_and_disowned_handles_release_nothing():
    log = []
    Handle(log.append)
    assert make(log, "release").disown() == 1
    assert log == []


def test_a_handle_cannot_be_copied():
    with pytest.raises(TypeError):
        copy.copy(make([], "release"))


@pytest.mark.uses("fork")
def test_a_forked_child_releases_only_what_survives_a_fork():
    source = """
        import os, sys
        from devmem._core.handle import Handle

        parent = os.getpid()
        def report(address):
            print("parent" if os.getpid() == parent else "child", address, flush=True)

        handles = [Handle(report), Handle(report, survives_fork=True)]
        handles[0].value, handles[1].value = 1, 2
        if os.fork():
            os.wait()
        while handles:
            del handles[0]
    """
    assert run_python(source).splitlines() == ["child 2", "parent 1", "parent 2"]


@pytest.mark.uses("fork")
def test_a_forked_child_does_not_release_what_another_thread_kept_for_itself():
    source = """
        import os, threading, warnings
        from devmem._core.handle import Finalizer

        def keep():
            local.kept = Finalizer(lambda: print(os.getpid() == parent, flush=True))
            barrier.wait(), barrier.wait()

        warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads
        parent, local, barrier = os.getpid(), threading.local(), threading.Barrier(2)
        threading.Thread(target=keep).start()
        barrier.wait()
        os.fork() or os._exit(0)
        os.wait(), barrier.wait()
    """
    assert run_python(source) == "True"


@pytest.mark.uses("fork")
@pytest.mark.parametrize("on_another_thread", [False, True])
def test_a_release_at_the_last_moment_before_a_fork_is_made_and_noticed(on_another_thread):
    source = f"""
        import os, threading, warnings

        def release():
            Finalizer(lambda: print("released", flush=True))

        def hook():
            thread = threading.Thread(target=release)
            (thread.start(), thread.join()) if {on_another_thread} else release()

        os.register_at_fork(before=hook)  # which runs after devmem's own hook
        from devmem._core.handle import Finalizer
        from devmem._core.process import FORKS, PROCESS

        warnings.simplefilter("ignore", DeprecationWarning)
        os.fork() and os.wait()
        PROCESS.is_left_behind()
        print(FORKS.busy, PROCESS.running is PROCESS.identity)
    """
    child = f"{on_another_thread:d} True"
    assert run_python(source).splitlines() == ["released", child, "0 True"]


def test_a_finalizer_acts_once_before_its_parents_unless_it_is_disowned():
    log = []
    finalizer = Finalizer(lambda: log.append("action"), make(log, "parent"))
    assert log == []
    del finalizer
    Finalizer(lambda: log.append("disowned")).disown()
    gc.collect()
    assert log == ["action", "parent"]


def test_a_refused_call_leaves_the_guard_with_the_call_that_holds_it():
    guard = OverlapGuard(lambda: RuntimeError("in use"))

    def overlap(value):
        for _ in range(2):
            with pytest.raises(RuntimeError, match="in use"):
                guard.call(abs, value)
        return value

    assert guard.call(overlap, -1) == -1
    assert guard.call(abs, -1) == 1


@pytest.mark.parametrize("kind", [KeyError, KeyboardInterrupt])
def test_a_call_that_raises_frees_the_guard_and_keeps_its_error(kind):
    guard = OverlapGuard(lambda: RuntimeError("in use"))

    def fail(name):
        raise kind(name)

    with pytest.raises(kind, match="mine"):
        guard.call(fail, "mine")
    assert guard.call(abs, -1) == 1


def test_a_daemon_thread_whose_release_is_overtaken_by_exit_prints_nothing():
    source = """
        import threading
        from devmem._core.handle import Finalizer
        from devmem._core.process import PROCESS

        def release():
            begun.set()
            while True:
                PROCESS.end_thread_if_exiting()

        begun = threading.Event()
        threading.Thread(target=lambda: Finalizer(release), daemon=True).start()
        print(begun.wait())
    """
    assert run_python(source) == "True"
