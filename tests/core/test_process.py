"""A signal that comes during a fork."""

import pytest

from tests.support import run_python

pytestmark = [pytest.mark.uses("fork"), pytest.mark.uses("POSIX signals")]

# A hook that is C alone leaves its signal to the next Python code, as the system call does.
PRELUDE = """
import ctypes, itertools, os, signal, sys

signal.signal(signal.SIGUSR1, signal.default_int_handler)
send = map(getattr(ctypes.CDLL(None), "raise"), itertools.repeat(int(signal.SIGUSR1))).__next__
"""


def test_it_reaches_the_caller_and_the_fork_is_recorded_as_over():
    source = """if True:
        os.register_at_fork(after_in_parent=send)
        from devmem._core.process import FORKS, PROCESS

        era = FORKS.era
        try:
            os.fork() or os._exit(0)
            for _ in range(10**6):
                pass
        except KeyboardInterrupt:
            print("interrupted")
        os.wait()
        PROCESS.is_left_behind()
        print(FORKS.any_since(era), FORKS.any_since(FORKS.era), PROCESS.running is PROCESS.identity)
    """
    assert run_python(PRELUDE + source).splitlines() == ["interrupted", "True False True"]


def test_one_just_before_it_reaches_the_parent_and_leaves_the_child_wary():
    source = """if True:
        def during():
            print(FORKS.any_since(FORKS.era), PROCESS.running is FORKS, flush=True)

        os.register_at_fork(before=during)
        from devmem._core.process import FORKS, PROCESS

        os.register_at_fork(before=send)
        try:
            os.fork()
            print("child", FORKS.busy)
        except KeyboardInterrupt:
            os.wait()
            print("interrupted", FORKS.busy)
    """
    assert run_python(PRELUDE + source).splitlines() == ["True True", "child 1", "interrupted 0"]


def test_one_as_the_child_starts_reaches_it_and_leaves_its_records_right():
    source = """if True:
        os.register_at_fork(after_in_child=send)
        from devmem._core.process import FORKS, PROCESS

        era, identity = FORKS.era, PROCESS.identity
        try:
            os.fork() and os.wait()
            int()
        except KeyboardInterrupt:
            print(PROCESS.is_running(identity), FORKS.any_since(era), FORKS.any_since(FORKS.era))
    """
    assert run_python(PRELUDE + source) == "False True False"


@pytest.mark.parametrize("moment", ["before", "after_in_parent"])
def test_it_is_not_raised_in_a_later_hook_such_as_that_of_logging(moment):
    source = f"""if True:
        def hook():
            sum(int() for _ in range(3))
            steps.append("hook")

        steps = []
        if "{moment}" != "before":
            os.register_at_fork({moment}=send)
        import devmem._core.process
        if "{moment}" == "before":
            os.register_at_fork({moment}=send)
        os.register_at_fork(after_in_parent=hook)
        try:
            os.fork() or os._exit(0)
            int()
        except KeyboardInterrupt:
            steps.append("interrupted")
        os.wait()
        print(*steps)
    """
    assert run_python(PRELUDE + source) == "hook interrupted"
