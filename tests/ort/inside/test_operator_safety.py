"""Python operators with exceptions, threads, interrupts, pickles, forks and exit."""

import asyncio
import copy
import gc
import pickle
import sys
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tiny_models
from devmem import ort
from tests.ort.inside.support import SCALE, UNARY, X, having, scale, unary
from tests.support import eventually, run_python

PRELUDE = """
        import os, random, signal, sys, threading, time
        import numpy as np
        import tiny_models
        from devmem import ort
        from tests.ort.inside.support import SCALE, UNARY, X, having, scale, unary
"""


def refuse_negatives(x):
    if x.min() < 0:
        raise LookupError(x.min())
    return x


def bound(session, feed):
    with session.io_binding() as binding:
        binding.bind_cpu_input("x", feed["x"])
        binding.bind_output("y")
        session.run_with_iobinding(binding)
        return binding.copy_outputs_to_cpu()


def prepared(session, feed):
    with session.prepare(feed, {"y": (out := np.empty_like(X))}) as call:
        call()
    return [out]


WAYS = {
    "run": lambda session, feed: session.run(None, feed),
    "timeout": lambda session, feed: session.run(None, feed, timeout=30),
    "arun": lambda session, feed: asyncio.run(session.arun(None, feed)),
    "binding": bound,
    "prepared": prepared,
}


@pytest.mark.parametrize("way", WAYS)
def test_an_exception_fails_that_run_names_the_node_and_is_its_cause(load, way):
    session = load(UNARY, having(unary(refuse_negatives)))
    with pytest.raises(ort.Fail, match=r"^node 'F_0' \(my.F\) failed: LookupError") as caught:
        WAYS[way](session, {"x": -X})
    assert type(caught.value.__cause__) is LookupError
    assert WAYS[way](session, {"x": X})[0].tolist() == X.tolist()


@pytest.mark.parametrize("mode", list(ort.ExecutionMode))
def test_each_of_many_threads_gets_its_own_result_or_its_own_exception(load, mode):
    options = having(unary(refuse_negatives))
    options.execution_mode = mode
    session = load(UNARY, options)

    def outcome(number):
        try:
            return session.run(None, {"x": np.full_like(X, number)})[0][0, 0]
        except ort.Fail as error:
            return error.__cause__.args[0]

    numbers = [it * (-1) ** it for it in range(400)]
    if mode == ort.ExecutionMode.ORT_PARALLEL:  # which is slow with more callers than cores
        del numbers[80:]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(outcome, numbers)) == numbers


def test_threads_are_inside_an_operator_at_the_same_time(load):
    meeting = threading.Barrier(4, timeout=30)
    session = load(UNARY, having(unary(lambda x: x * 0 + meeting.wait())))
    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda _: session.run(None, {"x": X})[0][0, 0], range(4))
    assert sorted(found) == [0, 1, 2, 3]


def test_a_function_may_keep_and_change_its_inputs(load):
    kept = []

    def keep(x):
        kept.append(x)
        x += 100
        return x

    graph = "g (float[2, 2] x) => (float[] y, float[] z) { a = Neg(x) y = my.F(a) z = Neg(a) }"
    session = load(graph, having(unary(keep)))
    assert [session.run(None, {"x": X * it})[1][0, 0] for it in range(4)] == [0, 1, 2, 3]
    session.close()
    assert [it[0, 0] for it in kept] == [100, 99, 98, 97]


def test_a_function_may_run_and_close_its_own_session(load):
    def again(x):
        if x[0, 0] < 3:
            return session.run(None, {"x": x + 1})[0]
        session.close()
        return x

    session = load(UNARY, having(unary(again)))
    assert session.run(None, {"x": X})[0][0, 0] == 3


def test_endless_recursion_through_an_operator_is_an_error(load):
    session = load(UNARY, having(unary(lambda x: session.run(None, {"x": x})[0])))
    with pytest.raises(ort.Fail, match="RecursionError"):
        session.run(None, {"x": X})


def test_an_exception_from_a_function_that_looks_at_its_caller_is_no_interrupt(load):
    def logged(x):
        caller = sys._getframe(1)
        raise LookupError(caller.f_lineno)

    with pytest.raises(ort.Fail, match="LookupError"):
        load(UNARY, having(unary(logged))).run(None, {"x": X})


def test_a_session_that_its_own_operator_refers_to_is_collected():
    class Owner:
        def negate(self, x):
            return -x

    owner = Owner()
    owner.session = ort.InferenceSession(tiny_models.build(UNARY), having(unary(owner.negate)))
    assert owner.session.run(None, {"x": X})[0][0, 0] == -1
    owner = weakref.ref(owner)
    assert eventually(lambda: gc.collect() is None or owner() is None)


def test_an_exception_after_the_timeout_is_not_kept(load):
    class LateError(Exception):
        pass

    errors = []

    def slow(x):
        time.sleep(0.2)
        errors.append(weakref.ref(error := LateError()))
        raise error

    session = load(UNARY, having(unary(slow)))
    with pytest.raises(ort.Fail):  # a Timeout, unless a busy machine wakes this thread late
        session.run(None, {"x": X}, timeout=0.1)
    assert eventually(lambda: gc.collect() is None or not any(it() for it in errors))


def test_pickles_copies_and_reloads_keep_the_operators(load):
    session = load(SCALE, having(scale, unary(np.negative)))
    session.set_providers(["CPUExecutionProvider"])
    with copy.copy(session) as twin:
        assert twin.run(None, {"x": X})[0][1, 1] == 8
    source = """
        import pickle, sys
        session = pickle.loads(bytes.fromhex(sys.argv[1]))
        print(session.run(None, {"x": [[1, 4]]})[0].tolist())
    """
    assert run_python(source, pickle.dumps(session).hex()) == "[[2.0, 8.0]]"


def test_the_cache_is_passed_by(load, tmp_path, caplog):
    assert load(SCALE, having(scale), cache=tmp_path).run(None, {"x": X})[0][1, 1] == 8
    assert ("Python operators" in caplog.text, list(tmp_path.iterdir())) == (True, [])


def test_a_model_is_not_saved_or_compiled_with_python_operators(load, tmp_path):
    options = having(scale)
    with pytest.raises(ort.InvalidArgument, match="cannot use Python operators"):
        ort.ModelCompiler(options, tiny_models.build(SCALE))
    options.optimized_model_filepath = tmp_path / "saved.onnx"
    with pytest.raises(ort.InvalidArgument, match="cannot be saved"):
        load(SCALE, options)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.uses("fork")
@pytest.mark.parametrize("mode", ["ORT_SEQUENTIAL", "ORT_PARALLEL"])
def test_a_forked_child_runs_the_operators(mode):
    source = f"""
        import warnings
        warnings.simplefilter("ignore")
        options = having(unary(lambda x: x * 0 + (os.getpid() != parent)))
        options.execution_mode, parent = ort.ExecutionMode.{mode}, os.getpid()
        session = ort.InferenceSession(tiny_models.build(UNARY), options)
        if child := os.fork():
            os.waitpid(child, 0)
        print(session.run(None, {{"x": X}})[0][0, 0], flush=True)
    """
    assert run_python(PRELUDE + source).split() == ["1.0", "0.0"]


def test_exit_is_clean_while_daemon_threads_are_in_operators():
    source = """
        session = ort.InferenceSession(tiny_models.build(SCALE), having(scale))
        def serve():
            while True:
                session.run(None, {"x": X})
        for _ in range(3):
            threading.Thread(target=serve, daemon=True).start()
        time.sleep(0.05)
        print("ending")
    """
    assert run_python(PRELUDE + source) == "ending"


def test_ctrl_c_in_a_function_is_raised_as_itself(load):
    def interrupted(x):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load(UNARY, having(unary(interrupted))).run(None, {"x": X})


@pytest.mark.uses("POSIX signals", "glibc")
def test_thousands_of_interrupts_in_operators_crash_nothing_and_none_is_lost():
    source = """
        from tests.support import heap_in_use
        nodes = " ".join(f"v{it + 1} = my.Scale <factor = -1> (v{it})" for it in range(7))
        model = tiny_models.build(f"g (float[N, 2] v0) => (float[N, 2] v7) {{ {nodes} }}")
        session = ort.InferenceSession(model, having(scale))
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        random.seed(0)

        def repeat(work):
            while True:  # which a lost interrupt would never leave
                assert (work() == -X).all()

        def storm(count, longest, work):
            for _ in range(count):
                try:
                    signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, longest))
                    repeat(work)
                except KeyboardInterrupt:
                    pass

        def run(session=session):
            return session.run(None, {"v0": X})[0]

        storm(200, 3e-4, run)
        before = heap_in_use()
        storm(3000, 3e-4, run)
        assert heap_in_use() - before < 200_000
        options = having(scale)
        options.intra_op_num_threads = 1
        run(ort.InferenceSession(model, options))
        storm(60, 2e-2, lambda: run(ort.InferenceSession(model, options)))
        print((run() == -X).all())
    """
    assert run_python(PRELUDE + source) == "True"
