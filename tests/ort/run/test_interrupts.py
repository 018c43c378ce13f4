"""An interrupt must not leave the other threads a held lock, or a wrong count."""

import asyncio
import sys

import numpy as np
import pytest

from devmem.ort._run import threads
from tests.support import run_python


@pytest.mark.uses("POSIX signals")
@pytest.mark.skipif(sys.version_info < (3, 11), reason="signals may come just before a release")
def test_interrupts_never_leave_a_release_holding_its_lock():
    source = """
        import signal
        from devmem.ort._native.serial import Serial

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        serials = [Serial() for _ in range(200)]
        for serial in serials:
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-4)
                while True:
                    serial.release(int), serial.call(int)
            except KeyboardInterrupt:
                pass
        print(sum(it.lock._is_owned() for it in serials))
    """
    assert run_python(source) == "0"


def test_an_interrupt_as_a_thread_starts_does_not_raise_the_pools_limit():
    source = """
        import os, threading, time
        os.cpu_count = lambda: 1  # so five threads serve the queue
        import tiny_models
        from devmem import ort

        def start_and_interrupt(thread):
            start(thread), started.append(thread)
            if len(started) == 1:
                raise KeyboardInterrupt

        def submit():
            session.run_async(None, {"x": [[1, 2, 3, 4]]}, lambda *_: go.wait(), None)

        session, go = ort.InferenceSession(tiny_models.double()), threading.Event()
        start, started, threading.Thread.start = threading.Thread.start, [], start_and_interrupt
        try:
            submit()
        except KeyboardInterrupt:
            started[0].join()
        [submit() for _ in range(6)], go.set()
        print(len(started) - 1, [it.join() for it in started] and "ended")
    """
    assert run_python(source) == "5 ended"


@pytest.mark.uses("POSIX signals")
@pytest.mark.parametrize(
    "call", ["session.run(None, feed, out={'y': x + 0}", "stepper.step(feed"], ids=["run", "step"]
)
@pytest.mark.parametrize(
    ("timeout", "bursts"),
    [(0.2, [1]), (600, [1, 1, 1, 1]), (600, [2, 1]), (0.2, [2, 1])],
    ids=["late", "repeated", "together", "late-together"],
)
def test_interrupts_do_not_end_the_wait_for_a_run_to_stop(call, timeout, bursts):
    source = f"""
        import contextlib, signal, sys, threading, time
        import numpy as np, tiny_models
        from devmem import ort
        from devmem.ort._run.frame import Frame

        graph = "g (float[1] x, float[1] a) => (float[1] y, float[1] b) {{ y = Neg(x) b = Neg(a) }}"
        session, x = ort.InferenceSession(tiny_models.build(graph)), np.ones(1, "f4")
        stepper = session.stepper({{"b": "a"}}, {{"a": x}})
        feed = {{"x": x}} if {"step" in call} else {{"x": x, "a": x}}
        signals, main, ended = [signal.SIGUSR1, signal.SIGUSR2], threading.get_ident(), []

        def slow_operator(frame, options):
            while {timeout} < 1 and not options.terminate:
                time.sleep(0.01)
            for count in {bursts}:
                time.sleep(0.05)
                list(map(signal.pthread_kill, [main] * count, signals))
            time.sleep(0.1)
            ended.append(options.terminate)

        Frame.start_with = slow_operator
        for it in signals:
            signal.signal(it, signal.default_int_handler)
        try:
            while not ended:  # on a busy machine, the time may be up before the run begins
                with contextlib.suppress(ort.errors.Timeout):
                    {call}, timeout={timeout})
        except KeyboardInterrupt:
            print(ended)
            while len(sys._current_frames()) > 1:  # the worker ends, though the traceback lives
                time.sleep(0.01)
    """
    assert run_python(source) == "[True]"


def test_an_interrupt_as_arun_queues_its_run_calls_the_run_off(double, monkeypatch):
    def enqueue_and_interrupt(work):
        queued.append(work)
        raise KeyboardInterrupt

    async def main():
        with pytest.raises(KeyboardInterrupt):
            await double.arun(None, {"x": y + 1}, out={"y": y}, timeout=60)
        queued.pop()()

    queued, y = [], np.zeros((1, 4), "f4")
    monkeypatch.setattr(threads, "enqueue", enqueue_and_interrupt)
    asyncio.run(main())
    assert y.sum() == 0


def test_a_timed_run_starts_its_thread_without_threading_which_an_interrupt_can_break():
    source = """
        import threading, tiny_models
        from devmem import ort

        threading.Thread.start = None
        session = ort.InferenceSession(tiny_models.double())
        print(session.run(None, {"x": [[1, 2, 3, 4]]}, timeout=60)[0].tolist())
    """
    assert run_python(source) == "[[2.0, 4.0, 6.0, 8.0]]"
