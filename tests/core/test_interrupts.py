"""What a signal's handler raises around a callback reaches the caller, and C gets a true result."""

import textwrap

import pytest

from tests.support import run_python

pytestmark = pytest.mark.uses("POSIX signals")

# `map` stands in for a native loop: it calls through C, and runs no Python of its own in between.
PRELUDE = """
    import ctypes, signal, sys
    from operator import methodcaller
    from devmem._core import callbacks

    Answer = ctypes.CFUNCTYPE(ctypes.c_long)
    libc, results = ctypes.CDLL(None), []
    for it in (signal.SIGALRM, signal.SIGUSR1):
        signal.signal(it, signal.default_int_handler)

    def natively(*steps):
        results.extend(map(methodcaller("__call__"), steps))
"""


def run(source):
    return run_python(textwrap.dedent(PRELUDE) + textwrap.dedent(source))


def test_a_signal_that_is_waiting_stops_no_callback_and_is_raised_after_the_last():
    source = """
        from functools import partial
        send, answer = partial(libc["raise"], signal.SIGUSR1), callbacks.make(Answer, lambda: 7)
        try:
            natively(send, answer, answer, answer)
        except KeyboardInterrupt:
            print(results)
    """
    assert run(source) == "[0, 7, 7, 7]"


def test_a_callback_that_is_interrupted_gives_its_other_result():
    source = """
        answer = callbacks.make(Answer, lambda: signal.raise_signal(signal.SIGUSR1), lambda: -1)
        try:
            natively(answer)
        except KeyboardInterrupt:
            print(results)
    """
    assert run(source) == "[-1]"


@pytest.mark.parametrize("handler", ["fail", "partial(fail)", "Failing()", "once", "forgetful"])
def test_any_exception_from_any_kind_of_handler_is_an_interrupt(handler):
    source = f"""
        from functools import partial

        def fail(*arguments):
            raise TimeoutError

        class Failing:
            __call__ = fail

        def once(number, frame):
            signal.signal(number, signal.SIG_IGN)
            raise TimeoutError

        def forgetful(number, frame):
            del number, frame
            raise TimeoutError

        signal.signal(signal.SIGUSR1, {handler})
        answer = callbacks.make(Answer, lambda: signal.raise_signal(signal.SIGUSR1), lambda: -1)
        try:
            natively(answer)
        except TimeoutError:
            print(results)
    """
    assert run(source) == "[-1]"


def test_any_other_exception_is_printed_and_gives_zero():
    source = """
        sys.unraisablehook = lambda it: print(it.exc_type.__name__)
        print(callbacks.make(Answer, lambda: 1 / 0, lambda: -1)())
    """
    assert run(source).split() == ["ZeroDivisionError", "0"]


def test_no_moment_loses_an_interrupt_or_a_result():
    source = """
        import random
        steps, caught = [callbacks.make(Answer, lambda: 7, lambda: 7)] * 20, 0
        random.seed(0)
        for _ in range(20_000):
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-6, 3e-5))
                for _ in range(100_000):
                    natively(*steps)
            except KeyboardInterrupt:
                caught += 1
            results[:] = {*results}
        print(caught, results)
    """
    assert run(source) == "20000 [7]"


def test_no_burst_of_interrupts_leaves_c_without_a_result():
    """Pending calls stand in for signals, since each raises at the very next check."""
    source = """
        from functools import partial

        class Interrupt:
            __bool__ = staticmethod(partial(signal.default_int_handler, 0, None))

        api, escaped, interrupt = ctypes.pythonapi, [], Interrupt()
        strike = partial(api.Py_AddPendingCall, api.PyObject_IsTrue, ctypes.py_object(interrupt))
        answer = callbacks.giving_pointer(0, lambda: 7, lambda: 8)
        sys.unraisablehook = escaped.append
        for count in range(1, 12):
            try:
                natively(*[strike] * count, *[answer] * 20)
            except KeyboardInterrupt:
                pass
        print(set(results) - {None, 0, 8}, bool(escaped) and sys.version_info >= (3, 11))
    """
    assert run(source) == "{7} False"
