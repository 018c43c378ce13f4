"""Models that `add_model` serves, at exit, Ctrl-C and a fork, each in an interpreter of its own."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor

import pytest

import tiny_models
from tests.support import ROOT, without_noise
from tests.triton.support import program, serve

PRELUDE = """
import numpy as np
from devmem.triton._server import native
signal.signal(signal.SIGINT, signal.default_int_handler)
began, may_end = threading.Event(), threading.Event()

def add(server, function, name=None, **more):
    x, y = ({it: ("float32", [-1])} for it in "xy")
    return server.add_model(name or function.__name__, function, inputs=x, outputs=y, **more)

def begin(model):
    began.clear()
    responses = model.infer(inputs={"x": [1]}, raise_on_error=False)
    began.wait()
    return responses

def ask(model):
    try:
        return model.run({"x": [1]})["y"].item()
    except triton.TritonError as error:
        return type(error).__name__

def ctrl_c():
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

def double(x):
    return {"y": x + x}

def held(x):
    began.set()
    may_end.wait()
    return {"y": x + x}

def spinning(x):
    began.set()
    while True:
        pass

def polite(x, request):
    began.set()
    while not request.cancelled:
        time.sleep(0.001)

def endless(x):
    began.set()
    while True:
        yield {"y": x}
"""
IMPATIENT = "native.GRACE_SECONDS = 1"
IN_FLIGHT = """
    def slow(x):
        time.sleep(0.02)
        return {"y": x}

    def ask_for_ever(model):
        while True:
            try:
                model.run({"x": np.ones((1, 4), "f4")})
                answered.release()
            except triton.TritonError:
                pass

    server, answered = triton.Server(exit_timeout=999).start(), threading.Semaphore(0)
    total = add(server, lambda x, s: {"y": s, "s": x}, "total", state={"s": ("float32", [-1])})
    total.run({"x": [1]}, correlation_id=1, flags=triton.RequestFlag.SEQUENCE_START)
    onnx = server.add_model("onnx", sys.argv[2], max_batch_size=4, instances=2)
    add(server, slow, max_batch_size=2)
    both = server.add_model("both", ["onnx", ("slow", {"x": "y", "y": "z"})])
    for model in (onnx, onnx, both):
        threading.Thread(target=ask_for_ever, args=(model,), daemon=True).start()
    answered.acquire()
    kept = [begin(add(server, it)) for it in (polite, endless)]
    kept += [server.model("slow").infer(inputs={"x": [[1]]}) for _ in range(5)]
    print("leaving")
"""


def source_of(*parts):
    return "\n".join(map(textwrap.dedent, (PRELUDE, *parts)))


@pytest.fixture
def run(repository):
    """Runs the parts of a program, and gives the words that it printed."""
    return lambda *parts: serve(source_of(*parts), repository).split()


def test_exit_with_calls_streams_and_sequences_in_flight_is_clean(repository):
    path = repository / "double.onnx"
    path.write_bytes(tiny_models.double())
    with ThreadPoolExecutor(2) as pool:
        outputs = list(pool.map(lambda _: serve(source_of(IN_FLIGHT), repository, path), range(4)))
    assert outputs == ["leaving"] * 4


@pytest.mark.parametrize("function", ["held", "spinning"])
def test_stop_fails_a_call_that_never_returns_and_another_server_can_start(run, function):
    source = f"""
        with triton.Server(exit_timeout=0) as server:
            model = add(server, {function})
            stuck, queued = begin(model), model.infer(inputs=dict(x=[1]), raise_on_error=False)
        print(*(type(next(it).error).__name__ for it in (stuck, queued)))
        print(os.listdir(tempfile.gettempdir()), ask(add(server.start(), double)))
    """
    assert run(IMPATIENT, source) == ["InternalError", "InternalError", "[]", "2.0"]


@pytest.mark.parametrize("function", ["held", "spinning"])
def test_a_call_that_never_returns_does_not_hold_up_exit_or_change_its_status(repository, function):
    source = f"""
        stuck = begin(add(triton.Server(exit_timeout=0).start(), {function}))
        print("leaving")
        sys.exit(7)
    """
    command = [sys.executable, "-c", program(source_of(IMPATIENT, source)), repository]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout, without_noise(done.stderr)) == (7, "leaving\n", "")


def test_stop_cancels_a_call_that_is_late_and_one_that_heeds_it_lets_the_server_go(run):
    source = """
        with triton.Server(exit_timeout=1) as server:
            late = begin(add(server, polite))
        print(type(next(late).error).__name__, native.skip_destructors_at_exit.cache_info().misses)
    """
    assert run(source) == ["CancelledError", "0"]


def test_a_function_may_return_after_its_server_was_abandoned(run):
    source = """
        from devmem.triton._responses.pending import PENDING

        with triton.Server(exit_timeout=0) as server:
            late = begin(add(server, held))
        other = add(server.start(), double)
        may_end.set()
        while PENDING:
            time.sleep(0.01)
        print(*(type(it.error).__name__ for it in late), ask(other))
    """
    assert run(IMPATIENT, source) == ["InternalError", "2.0"]


def test_ctrl_c_cancels_a_run_and_the_model_goes_on(run):
    source = """
        def once(x, request):
            if began.is_set():
                return double(x)
            ctrl_c()
            polite(x, request)

        with triton.Server() as server:
            try:
                ask(add(server, once))
            except KeyboardInterrupt:
                print(ask(server.model("once")))
    """
    assert run(source) == ["2.0"]


@pytest.mark.parametrize("then", ["print(ask(wait_for('slow')))", "server.stop()", "pass"])
def test_ctrl_c_in_add_model_lets_the_load_finish(run, then):
    """A warm-up calls the function while the model loads."""
    source = f"""
        def slow(x):
            if not began.is_set():
                began.set()
                ctrl_c()
                may_end.wait()
                time.sleep(0.2)
            return double(x)

        def wait_for(name):
            while name not in [it for it, _ in server.models(exclude_not_ready=True)]:
                time.sleep(0.01)
            return server.model(name)

        server = triton.Server().start()
        zeros = dict(data_type="TYPE_FP32", dims=[1], zero_data=True)
        try:
            add(server, slow, config=dict(model_warmup=[dict(batch_size=1, inputs=dict(x=zeros))]))
        except KeyboardInterrupt:
            print("interrupted")
            may_end.set()
        {then}
    """
    assert run(source) == ["interrupted", *["2.0"] * ("ask" in then)]


def test_ctrl_c_in_stop_closes_the_server_and_fails_its_requests(run):
    source = """
        def interrupts(x):
            began.set()
            while not any(it.f_code.co_name == "wait_until" for it in main_frames()):
                time.sleep(0.01)
            ctrl_c()
            held(x)

        def main_frames():
            frame = sys._current_frames()[threading.main_thread().ident]
            return frame, frame.f_back or frame

        server = triton.Server(exit_timeout=999).start()
        stuck = begin(add(server, interrupts))
        try:
            server.stop()
        except KeyboardInterrupt:
            print(server.closed, type(next(stuck).error).__name__)
    """
    assert run(source) == ["True", "InternalError"]


def test_a_child_forked_during_a_call_is_refused_and_leaves_the_parent_alone(run):
    source = """
        server = triton.Server().start()
        model = add(server, held)
        responses = begin(model)
        if os.fork():
            status = os.wait()[1]
            may_end.set()
            print(status, next(responses).outputs["y"].item(), ask(model))
        else:
            calls = lambda: ask(model), lambda: next(responses), lambda: add(server, double)
            for attempt in calls:
                try:
                    attempt()
                except ForkError:
                    print("refused")
            server.stop()
    """
    assert run(source) == [*["refused"] * 3, "0", "2.0", "2.0"]


def test_a_function_can_start_processes(run):
    source = """
        import multiprocessing, subprocess

        def starts(x):
            y = [float(subprocess.check_output(["echo", "1"]))]
            for method in ("fork", "spawn"):
                with multiprocessing.get_context(method).Pool(1) as pool:
                    y.append(pool.apply(abs, [-2]))
            return {"y": [sum(y)]}

        with triton.Server() as server:
            print(ask(add(server, starts)), ask(add(server, double)))
    """
    assert run(source) == ["5.0", "2.0"]


def test_a_child_forked_in_a_function_cannot_answer_its_request(run):
    source = """
        def forks(x, request):
            if os.fork():
                return {"y": [os.waitstatus_to_exitcode(os.wait()[1])]}
            try:
                request.cancelled
            except ForkError:
                sys.exit(3)

        with triton.Server() as server:
            print(ask(add(server, forks)))
    """
    assert run(source) == ["3.0"]


def test_a_function_can_stop_its_own_server(run):
    source = """
        def stops(x):
            server.stop()
            return double(x)

        server = triton.Server(exit_timeout=999).start()
        print(ask(add(server, stops)), server.closed)
    """
    assert run(source) == ["2.0", "True"]


def test_an_exit_or_an_interrupt_that_a_function_raises_is_only_its_requests_error(run):
    source = """
        def raises(x):
            raise kinds.pop()

        def streams(x):
            yield raises(x)

        kinds = [SystemExit(3), KeyboardInterrupt, GeneratorExit] * 2
        with triton.Server() as server:
            for model in (add(server, raises), add(server, streams)):
                for _ in range(3):
                    (response,) = model.infer(inputs={"x": [1]}, raise_on_error=False)
                    print(str(response.error).split()[2])
            print(ask(add(server, double)))
    """
    assert run(source) == ["GeneratorExit", "KeyboardInterrupt", "SystemExit:"] * 2 + ["2.0"]


def test_two_servers_each_have_their_own_model_of_one_name(run):
    source = """
        first, second = triton.Server().start(), triton.Server().start()
        inner = add(first, double, "same")
        outer = add(second, lambda x: {"y": [10 * ask(inner)]}, "same")
        print(ask(inner), ask(outer))
        stream = begin(add(second, endless))
        first.stop()
        print(next(stream).outputs["y"].item(), ask(add(second, double)))
    """
    assert run(source) == ["2.0", "20.0", "1.0", "2.0"]


def test_a_stop_does_not_wait_for_ever_on_a_warmup(repository):
    source = """
        def stuck(x):
            os.kill(os.getpid(), signal.SIGINT)
            threading.Event().wait()

        x = {"data_type": "TYPE_FP32", "dims": [1], "zero_data": True}
        config = {"model_warmup": [{"batch_size": 1, "inputs": {"x": x}}]}
        one = "float32", [1]
        try:
            with triton.Server(exit_timeout=1) as server:
                server.add_model("m", stuck, inputs={"x": one}, outputs={"y": one}, config=config)
        except KeyboardInterrupt:
            print(server.closed)
    """
    assert serve(source, repository) == "True"


def test_a_model_outlives_the_call_that_released_its_last_request(repository):
    source = """
        from devmem.triton._backend.instance import Instance

        answer = Instance._answer
        Instance._answer = lambda *arguments: answer(*arguments) or time.sleep(0.1)
        signature = {"inputs": {"x": ("f4", [1])}, "outputs": {"y": ("f4", [1])}}
        with triton.Server() as server:
            for _ in range(3):
                model = server.add_model("m", lambda x: {"y": x}, state={}, **signature)
                print(model.run({"x": [1]}, correlation_id=1, flags=3)["y"].item())
                server.unload(model, wait_until_unloaded=True)
    """
    poisoned = {"MALLOC_PERTURB_": "165", "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    assert serve(source, repository, env=poisoned).split() == ["1.0"] * 3
