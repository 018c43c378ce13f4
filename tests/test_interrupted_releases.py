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


def test_none_leaves_a_shared_result_with_two_owners():
    """Python 3.9 may raise one at almost any instruction, so this tries each of a run's in turn."""
    source = """
        import itertools, sys
        from devmem.ort._run.frame import Frame

        session, x = ort.InferenceSession(tiny_models.double()), np.ones((2000, 4), "f4")
        session.release_model_bytes()  # so that no static frame takes over

        def trace(frame, event, _):
            frame.f_trace_opcodes = True
            if event == "opcode" and next(instructions) == target:
                raise KeyboardInterrupt
            return trace if frame.f_code is Frame.run.__code__ else None

        for target in itertools.count():
            instructions = itertools.count()
            [session.run(None, {"x": x}) for _ in range(2)]
            sys.settrace(trace)
            try:
                print((session.run(None, {"x": x})[0] == 2).all(), target > 100)
                break
            except KeyboardInterrupt:
                pass
    """
    assert run(source) == ["True", "True"]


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


@pytest.mark.parametrize(("interrupts", "kept"), [(1, 0), (2, 4096)])
def test_a_wait_that_is_cut_short_is_made_again_and_else_its_block_is_kept(interrupts, kept):
    source = f"""
        class Stream:
            is_idle = True

            def synchronize(self):
                if not self.is_idle and len(fired) < {interrupts}:
                    signal.raise_signal(signal.SIGALRM)
                self.is_idle = True

        counted, stream = mr.LimitingResource(mr.HostResource(), 2**30), Stream()

        class WithNoStreams:
            memory_type, device_id = counted.memory_type, 0
            allocate_sync, deallocate_sync = counted.allocate_sync, counted.deallocate_sync

        resource = mr.SynchronousResourceAdapter(WithNoStreams())
        buffer = Buffer.alloc(4096, "uint8", resource, stream=stream)
        stream.is_idle = False
        try:
            buffer.close()
        except KeyboardInterrupt:
            print(stream.is_idle, counted.current_bytes)
    """
    assert run(source) == [str(not kept), str(kept)]


def test_a_second_that_is_waiting_as_a_finalizer_returns_is_not_printed():
    source = """
        import ctypes
        from devmem._core.interrupts import finalizer

        class Twice:
            @finalizer
            def __del__(self):
                if not fired:
                    signal.raise_signal(signal.SIGALRM)
                [*map(ctypes.CDLL(None)["raise"], [signal.SIGALRM])]  # with no check after it

        try:
            try:
                Twice(), int()
            finally:
                int()
        except KeyboardInterrupt:
            print("raised")
    """
    assert run(source) == ["raised"]
