"""Ctrl-C at a random moment of a loop that makes and drops things: none is lost, and few leak."""

import sys
import textwrap

import pytest

from tests.support import run_python

pytestmark = pytest.mark.uses("POSIX signals")

STORM = """
    import gc, os, random, signal
    import numpy as np
    import tiny_models
    from devmem import Buffer, ipc, mr, ort

    fired = []

    def interrupt(*_):
        fired.append(None)
        raise KeyboardInterrupt

    def storm(work, count, longest=3e-4):
        "Returns how many of the interrupts reached it."
        [work() for _ in range(4)]
        caught = 0
        for _ in range(count):
            fired.clear()
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(longest / 10, longest))
                while not fired:
                    work()
                int()  # where Python raises one that it has put off
            except KeyboardInterrupt:
                caught += 1
        gc.collect()
        return caught

    def allocating(resource):
        return lambda: Buffer.alloc(4096, "uint8", resource).close()

    random.seed(0)
    signal.signal(signal.SIGALRM, interrupt)
"""


def run(source):
    return run_python(textwrap.dedent(STORM) + textwrap.dedent(source)).split()


def test_none_is_lost_as_sessions_and_their_results_are_released():
    source = """
        model, x = tiny_models.double(), np.ones((2000, 4), "f4")

        def load():
            with ort.InferenceSession(model) as session:
                session.run(None, {"x": x}, ort.RunOptions())

        session = ort.InferenceSession(model)
        print(storm(load, 300, 5e-3), storm(lambda: session.run(None, {"x": x}), 1000))
    """
    assert run(source) == ["300", "1000"]


def test_none_is_lost_as_a_large_buffer_is_released():
    assert run('print(storm(lambda: Buffer.alloc(2**23, "uint8"), 200, 5e-3))') == ["200"]


@pytest.mark.parametrize("ending", ["buffer.close()", "buffer.__exit__()"])
def test_one_that_lands_in_a_release_is_raised_by_close_itself(ending):
    source = f"""
        release = lambda _: signal.raise_signal(signal.SIGALRM)
        buffer = Buffer.from_address(256, 1, "uint8", mr.HostResource.memory_type, release=release)
        try:
            {ending}
        except KeyboardInterrupt:
            print(buffer.closed, len(fired))
    """
    assert run(source) == ["True", "1"]


def test_one_that_lands_in_a_release_stops_none_of_those_that_follow():
    source = """
        from devmem._core.handle import Finalizer
        log = []
        chain = Finalizer(lambda: (int(), log.append("parent")))
        chain = Finalizer(lambda: signal.raise_signal(signal.SIGALRM), chain)
        others = [Finalizer(lambda: (int(), log.append("other"))), chain]
        del chain
        try:
            others.clear()
            int()
        except KeyboardInterrupt as error:
            log.append("raised")
        print(*sorted(log))
    """
    assert run(source) == ["other", "parent", "raised"]


RESOURCES = {
    "limiting": "counted",
    "tracking": "mr.TrackingResource(counted)",
    "pool": "mr.PoolResource(counted)",
    "full pool": "mr.PoolResource(counted, 0)",
    "guarded": "mr.GuardedResource(counted)",
    "shared": "mr.SharedResource(counted)",
    "allocator": "(counted := mr.LimitingResource(ort.Allocator(), 2**30))",
    "shared memory": "ipc.SharedMemoryResource()",
}


@pytest.mark.uses("POSIX files")
@pytest.mark.parametrize("resource", RESOURCES.values(), ids=RESOURCES)
def test_at_most_two_in_a_hundred_leak_a_block(resource):
    source = f"""
        counted = mr.LimitingResource(mr.HostResource(), 2**30)
        resource, files = {resource}, len(os.listdir("/dev/fd"))
        caught = storm(allocating(resource), 1000)
        getattr(resource, "trim", int)()
        print(caught, counted.current_bytes // 4096 + (len(os.listdir("/dev/fd")) - files) // 2)
    """
    caught, leaked = map(int, run(source))
    assert caught == 1000
    assert leaked <= 20 or sys.version_info < (3, 11)  # which may stop between any two lines
