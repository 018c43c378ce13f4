"""A `with` block made from a generator acts as contextlib's does, and always cleans up."""

import contextlib
import gc
import sys
import weakref

import pytest

from devmem._core.blocks import contextmanager
from tests.support import run_python


def passing(log):
    try:
        yield 7
    finally:
        log.append("left")


def swallowing(log):
    with contextlib.suppress(KeyError):
        yield 7
    log.append("left")


def translating(log):
    try:
        yield 7
    except KeyError as error:
        raise ValueError from error


def refusing(log):
    raise OSError
    yield


def outcome(decorator, steps, kind):
    log = []
    try:
        with decorator(steps)(log) as value:
            log.append(value)
            if kind:
                raise kind
    except BaseException as error:
        log.append((type(error), type(error.__cause__)))
    return log


@pytest.mark.parametrize("steps", [passing, swallowing, translating, refusing])
@pytest.mark.parametrize("kind", [None, KeyError, StopIteration, GeneratorExit, KeyboardInterrupt])
def test_it_acts_as_contextlib_does(steps, kind):
    assert outcome(contextmanager, steps, kind) == outcome(contextlib.contextmanager, steps, kind)


def test_a_block_cannot_be_used_again():
    block = contextmanager(passing)([])
    with block:
        pass
    with pytest.raises(RuntimeError, match="entered before"), block:
        pass


@pytest.mark.parametrize("steps", [passing, swallowing, translating])
def test_an_error_leaves_no_cycle_to_keep_the_blocks_objects(steps):
    def fail(held):
        with contextmanager(steps)([]):
            raise KeyError

    held = set()
    reference = weakref.ref(held)
    gc.disable()
    try:
        with contextlib.suppress(KeyError, ValueError):
            fail(held)
        del held
        assert reference() is None
    finally:
        gc.enable()


PRELUDE = """
        import gc, random, signal
        from devmem._core.blocks import contextmanager
        signal.signal(signal.SIGALRM, signal.default_int_handler)
"""


@pytest.mark.uses("POSIX signals")
@pytest.mark.skipif(sys.version_info < (3, 11), reason="signals may come between any two lines")
def test_an_interrupt_reaches_the_caller_only_after_the_clean_up():
    source = """
        @contextmanager
        def inside():
            global is_inside
            try:
                is_inside = True
                yield
            finally:
                is_inside = False

        is_inside, left_inside = False, 0
        random.seed(0)
        for _ in range(5000):
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-6, 3e-5))
                while True:
                    with inside():
                        pass
            except KeyboardInterrupt:
                left_inside += is_inside
        print(left_inside)
    """
    assert run_python(PRELUDE + source) == "0"


@pytest.mark.uses("POSIX signals")
def test_no_interrupt_is_lost_as_the_collector_ends_a_block_that_was_never_left():
    source = """
        @contextmanager
        def interrupted(cycle):
            try:
                yield
            finally:
                signal.raise_signal(signal.SIGALRM)

        cycle = []
        cycle.append(interrupted(cycle))
        cycle[0].__enter__()
        try:
            del cycle
            gc.collect()
            int()
        except KeyboardInterrupt:
            print("raised")
    """
    assert run_python(PRELUDE + source) == "raised"
