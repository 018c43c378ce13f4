import copy
import gc
import itertools

import pytest

from devmem.handle import Handle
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


def test_a_forked_child_releases_only_what_survives_a_fork():
    source = """
        import os, sys
        from devmem.handle import Handle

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
