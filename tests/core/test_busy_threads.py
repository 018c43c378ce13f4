"""How a fork and exit find out whether another thread is inside a library."""

import gc

import pytest

from devmem._core.process import _others_are_busy
from tests.support import run_python

PARKED_THREAD = """
import os, threading
from devmem._core.process import FORKS, _others_are_busy, delays_exit

arrived, may_leave = threading.Event(), threading.Event()

def park():
    arrived.set()
    may_leave.wait()

@delays_exit
def call_back(function):
    function()
    raise SystemExit
"""


@pytest.mark.parametrize(("target", "busy"), [("park", False), ("lambda: call_back(park)", True)])
def test_a_thread_is_busy_while_a_marked_function_is_anywhere_on_its_stack(target, busy):
    source = f"""if True:
        thread = threading.Thread(target={target})
        thread.start()
        arrived.wait()
        print(_others_are_busy())
        may_leave.set()
        thread.join()
        print(_others_are_busy())
    """
    assert run_python(PARKED_THREAD + source).split() == [str(busy), "False"]


def test_the_asking_thread_does_not_count():
    source = "call_back(lambda: print(_others_are_busy()))"
    assert run_python(PARKED_THREAD + source) == "False"


@pytest.mark.uses("fork")
def test_a_child_knows_of_a_busy_thread_but_does_not_wait_for_it():
    source = """if True:
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        threading.Thread(target=call_back, args=[park]).start()
        arrived.wait()
        if os.fork():
            os.wait()
            may_leave.set()
        else:
            print(FORKS.busy, _others_are_busy(), flush=True)
            os._exit(0)
    """
    assert run_python(PARKED_THREAD + source) == "1 False"


@pytest.mark.uses("fork")
def test_a_thread_that_forks_inside_a_marked_function_is_still_inside_it_in_the_child():
    source = """if True:
        def fork():
            if os.fork():
                os.wait()
            else:
                asker = threading.Thread(target=lambda: print(_others_are_busy(), flush=True))
                asker.start()
                asker.join()
                os._exit(0)

        call_back(fork)
    """
    assert run_python(PARKED_THREAD + source) == "True"


@pytest.mark.parametrize("switch", [gc.enable, gc.disable])
def test_asking_leaves_the_collector_as_it_was(switch):
    switch()
    try:
        _others_are_busy()
        assert gc.isenabled() is (switch is gc.enable)
    finally:
        gc.enable()


def test_asking_is_safe_while_stacks_change_and_finalizers_let_other_threads_run():
    source = """
        import gc, threading, time
        from devmem._core.process import _others_are_busy

        class Garbage:
            def __init__(self):
                self.cycle = self

            def __del__(self):
                time.sleep(0.0002)

        def descend(depth):
            descend(depth - 1) if depth else time.sleep(0)

        def descents():
            while True:
                yield descend(5)

        def come_and_go():
            while not done.is_set():
                thread = threading.Thread(target=descend, args=[30])
                thread.start()
                for _ in range(20):
                    descend(30)
                    next(descents())
                thread.join()

        gc.set_threshold(10)
        done = threading.Event()
        threads = [threading.Thread(target=come_and_go) for _ in range(3)]
        for thread in threads:
            thread.start()
        answers = set()
        for _ in range(5000):
            Garbage()
            answers.add(_others_are_busy())
        done.set()
        print(answers)
    """
    assert run_python(source) == "{False}"
