import gc
import itertools

import numpy as np
import pytest

import tiny_models
from devmem import Buffer, ClosedError, MemoryType, ort
from tests.support import run_python

PRELUDE = """
        import os, sys, threading, time
        import numpy as np
        import tiny_models
        from devmem import *
        from devmem import ort
        from tests.ort import models

        options = ort.SessionOptions()
        options.intra_op_num_threads = 2
        model, x = tiny_models.double(), np.ones((1, 4), "f4")
"""


def build():
    session = ort.InferenceSession(tiny_models.double())
    x, y = Buffer.from_array([[1] * 4], dtype="f4"), Buffer.alloc((1, 4), "f4")
    (result,) = session.run(None, {"x": x}, output_memory=MemoryType.CPU)
    call = session.prepare({"x": x}, {"y": y})
    return {"session": session, "x": x, "y": y, "result": result, "call": call}


def use(objects):
    if "call" in objects:
        objects["call"]()
        assert "y" not in objects or objects["y"].to_numpy().sum() == 8
    if "result" in objects:
        assert objects["result"].to_numpy().sum() == 8
    if "session" in objects:
        for _ in range(2):
            assert objects["session"].run(None, {"x": np.ones((1, 4), "f4")})[0].sum() == 8


def test_any_close_order_is_safe_and_releases_everything_at_once(live_handles):
    gc.disable()
    try:
        for order in itertools.permutations(["session", "x", "y", "result", "call"]):
            objects, closed = build(), []
            for name in order:
                use(objects)
                closed.append(objects.pop(name))
                closed[-1].close()
            assert live_handles() == []
    finally:
        gc.enable()


def test_a_garbage_cycle_is_usable_by_its_finalizers_and_then_released(live_handles):
    finalized = []

    class Owner:
        def __del__(self):
            use(self.objects)
            finalized.append(True)

    objects, owner = build(), Owner()
    owner.objects, objects["session"].owner = objects, owner
    del objects, owner
    gc.collect()
    assert (finalized, live_handles()) == ([True], [])


def test_use_after_close_raises():
    objects = build()
    session, call = objects["session"], objects["call"]
    with session, call:
        pass
    for attempt in (call, session.get_inputs, lambda: session.run(None, {}), session.__enter__):
        with pytest.raises(ClosedError):
            attempt()
    assert repr(session) == "<InferenceSession, closed>"


def test_closes_may_race_runs():
    source = """
        sys.setswitchinterval(1e-6)

        def work(action, started):
            try:
                while True:
                    action()
                    started.release()
            except ClosedError:
                pass

        def run(x):
            assert (session.run(None, {"x": x})[0] == 2).all()

        for turn in range(40):
            session, started = ort.InferenceSession(model, options), threading.Semaphore(0)
            big = Buffer.from_array(np.ones((50_000, 4), "f4"))
            call = session.prepare({"x": big}, {"y": Buffer.alloc(big.shape, "f4")})
            actions = [lambda: run(x), lambda: run(big), call]
            threads = [threading.Thread(target=work, args=(it, started)) for it in actions]
            [thread.start() for thread in threads]
            [started.acquire() for _ in range(turn)]
            big.close(), session.close(), call.close()
            [thread.join() for thread in threads]
        print("done")
    """
    assert run_python(PRELUDE + source) == "done"


@pytest.mark.parametrize(
    "ending", ["sys.exit()", "del session, call; sys.exit()", "session.close()"]
)
@pytest.mark.uses("fork")
def test_a_forked_child_uses_what_has_lost_its_threads_and_exits_cleanly(ending):
    source = f"""
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads
        session = ort.InferenceSession(model, options)
        call = session.prepare({{"x": x}}, {{"y": x.copy()}})
        (result,) = session.run(None, {{"x": x}}, output_memory=MemoryType.CPU)
        if os.fork():
            print(os.wait()[1], session.run(None, {{"x": x}})[0].sum())
        else:
            print(call() is None, session.run(None, dict(x=x))[0].sum() == 8)
            own = ort.InferenceSession(model, options)
            print(own.run(None, {{"x": result}})[0].sum())
            {ending}
    """
    assert run_python(PRELUDE + source).split() == ["True", "True", "16.0", "0", "8.0"]


def test_exit_with_everything_open_is_clean_and_late_handlers_can_still_run():
    source = """
        import atexit
        atexit.register(lambda: print(session.run(None, {"x": x})[0].sum()))
    """
    rest = """
        session = ort.InferenceSession(model, options)
        cycle = [session.prepare({"x": x}, {"y": x.copy()}), session.run(None, {"x": x})]
        cycle += [cycle, session.run(None, {"x": x}, output_memory=MemoryType.CPU)]
    """
    assert run_python(source + PRELUDE + rest) == "8.0"


@pytest.mark.parametrize(
    "work",
    [
        "session.run(None, {'x': [1]})",
        "session.run(None, {'x': [1]}, ort.RunOptions())",
        "session.prepare({'x': x[0, :1]}, {'y': np.ones(1, 'f4')})()",
        "ort.InferenceSession(model, options)",
    ],
)
def test_exit_while_daemon_threads_are_in_the_library_is_clean(work):
    source = f"""
        options.log_severity_level = 4
        session = ort.InferenceSession(tiny_models.build(models.ENDLESS), options)

        def work():
            while True:
                {work}

        for _ in range(3):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.1)
        print("leaving")
    """
    assert run_python(PRELUDE + source, timeout=25) == "leaving"


@pytest.mark.uses("glibc")
def test_the_native_heap_stays_level():
    """This also sees what has no handle: statuses, names and the library's own objects."""
    source = """
        from tests.support import heap_in_use
        options.log_severity_level, options.intra_op_num_threads = 4, 1
        gather = ort.InferenceSession(tiny_models.build(models.GATHER), options)
        strings = ort.InferenceSession(models.identity(DataType.BYTES), options)

        def work():
            session = ort.InferenceSession(model, options, ort.get_available_providers())
            session.prepare({"x": x}, {"y": x.copy()})(ort.RunOptions())
            session.run(None, {"x": x}), session.run(None, {"x": x})
            strings.run(None, {"x": ["a" * 99] * 9})
            try:
                gather.run(None, {"x": [1, 2, 3], "i": [9]})
            except ort.InvalidArgument:
                pass

        levels = []
        for _ in range(6):
            [work() for _ in range(100)]
            levels.append(heap_in_use())
        print(min(after - before for before, after in zip(levels, levels[1:])))
    """
    # glibc's smallest block is 32 bytes. The library itself keeps about 18 for each session.
    assert int(run_python(PRELUDE + source)) < 100 * 32


def test_an_exit_handler_can_wait_for_a_daemon_thread_to_finish_its_runs():
    source = """
        import atexit, queue
        jobs = queue.Queue()
        atexit.register(lambda: (jobs.put(x), jobs.join()))
    """
    rest = """
        session = ort.InferenceSession(model, options)

        def work():
            print(session.run(None, {"x": jobs.get()})[0].sum())
            jobs.task_done()

        threading.Thread(target=work, daemon=True).start()
    """
    assert run_python(source + PRELUDE + rest, timeout=25) == "8.0"


@pytest.mark.uses("POSIX signals")
def test_interrupts_never_leave_a_prepared_call_stuck():
    source = """
        import signal
        call = ort.InferenceSession(model, options).prepare({"x": x}, {"y": x.copy()})
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for turn in range(1000):
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-5 + turn * 1e-8)
                while True:
                    call()
            except KeyboardInterrupt:
                call()
        print("done")
    """
    assert run_python(PRELUDE + source) == "done"
