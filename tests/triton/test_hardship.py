"""Racing threads, interrupts, kills, a full /dev/shm and an old library, in other processes."""

import signal
import subprocess
import sys

import pytest

import triton_models
from tests.support import ROOT, eventually
from tests.triton.support import CACHE, leftovers, program, serve

TOGETHER = """
        from concurrent.futures import ThreadPoolExecutor
        from functools import partial

        def together(*works):
            with ThreadPoolExecutor(len(works)) as pool:
                return [it.result() for it in [pool.submit(work) for work in works]]
"""


def test_threads_make_and_drop_the_same_metrics_and_lose_no_count(repository):
    source = """
        def make(labels):
            return triton.Metric(triton.MetricFamily(triton.MetricKind.COUNTER, "c", "d"), labels)

        def work(turns):
            for _ in range(turns):
                make({"kept": "no"}).increment(1)
                make({"kept": "yes"}).increment(1)

        def slowly(function, *arguments):
            inside.append(function)
            time.sleep(0.001)
            assert len(inside) == 1, "two calls overlap, which only sometimes corrupts the heap"
            function(*arguments)
            inside.pop()

        kept, api, inside = make({"kept": "yes"}), triton._api.LIBRARY.get(), []
        together(*[partial(work, 1000)] * 4)
        for name in ("MetricNew", "MetricDelete"):
            setattr(api, name, partial(slowly, getattr(api, name)))
        together(*[partial(work, 25)] * 4)
        print(kept.value(), make({"kept": "no"}).value())
    """
    assert serve(TOGETHER + source, repository) == "4100.0 0.0"


def test_a_metric_that_the_library_would_choke_on_is_refused(repository):
    source = """
        def make(name, labels):
            return triton.Metric(triton.MetricFamily(triton.MetricKind.GAUGE, name, ""), labels)

        for bad in [("a b", {}), ("", {}), ("nv_cpu_x", {}), ("a", {"1 b": "c"}), ("a", {"b": 1})]:
            try:
                make(*bad)
            except triton.InvalidArgumentError:
                print("refused")
        print(make("a", {"b": "c"}).value())
    """
    assert serve(source, repository).split() == ["refused"] * 5 + ["0.0"]


def test_threads_start_change_and_stop_servers_at_once(repository):
    source = """
        options.model_control_mode = triton.ModelControlMode.EXPLICIT
        server, other = triton.Server(options), triton.Server(options)

        def start():
            try:
                return server.start() is server
            except triton.InvalidArgumentError:
                return False

        def register(folder):
            for _ in range(150):
                server.register_model_repository(folder)
                server.unregister_model_repository(folder)

        def read():
            return {(*server.models(), "nv_" in server.metrics()) for _ in range(150)}

        print(sum(together(start, start, start, lambda: other.start().closed)))
        writers = [partial(register, f"{sys.argv[1]}/../{it}") for it in "ab"]
        print(together(read, other.stop, *writers)[0])
        together(*[server.stop] * 3)
    """
    for name in ("a", "b", "served/model"):
        (repository / name).mkdir(parents=True)
    assert serve(TOGETHER + source, repository / "served") == "1\n{(('model', -1), True)}"


def test_interrupts_at_any_moment_of_a_request_leave_a_server_that_stops(repository):
    source = """
        import random
        import numpy as np
        from devmem._core.process import skip_destructors_at_exit

        class Interrupt(BaseException):
            pass

        def interrupt(*_):
            global is_armed
            if is_armed:
                is_armed = False
                raise Interrupt

        signal.signal(signal.SIGALRM, interrupt)
        feed, chance, interrupts, is_armed = {"x": np.float32([1])}, random.Random(0), 0, False
        with triton.Server(options) as server:
            model = server.model("plain")
            calls = [
                lambda: model.run(feed),
                lambda: model.run(feed, priority=0),
                lambda: list(model.infer(inputs=feed)),
            ]
            while interrupts < 600:
                try:
                    is_armed = True
                    signal.setitimer(signal.ITIMER_REAL, chance.uniform(1e-6, 1e-3))
                    for _ in range(20):
                        calls[interrupts % 3]()
                    is_armed = False
                except Interrupt:
                    interrupts += 1
                    assert model.run(feed)["y"].to_numpy() == 2
        was_abandoned = skip_destructors_at_exit.cache_info().misses
        print("abandoned" if was_abandoned else "stopped")
    """
    assert serve(source, triton_models.write(repository, "plain")) == "stopped"


@pytest.mark.parametrize(
    ("number", "first"),
    [(signal.SIGTERM, "pass"), (signal.SIGKILL, "os.fork() or (sys.stdin.read(), os._exit(0))")],
    ids=["SIGTERM", "SIGKILL, with a forked child that lives on"],
)
def test_a_process_that_is_killed_during_a_request_leaves_nothing(repository, number, first):
    source = f"""
        server = triton.Server(options).start()
        {first}
        stuck = server.model("slow").infer(inputs=dict(x=[9999]))
        time.sleep(0.2)
        print("serving", flush=True)
        next(stuck)
    """
    command = [sys.executable, "-c", program(source), triton_models.write(repository, "slow")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as child:
        said, running = child.stdout.readline(), leftovers()
        child.send_signal(number)
        assert (said, child.wait(), len(running) >= 3) == (b"serving\n", -number, True)
        assert eventually(lambda: not leftovers(), 20)


def test_a_request_that_shared_memory_has_no_room_for_does_not_hold_up_the_stop(repository):
    """A limit on the size of files refuses the backend's region as a small /dev/shm does."""
    source = """
        import resource
        import numpy as np
        resource.setrlimit(resource.RLIMIT_FSIZE, (64 << 20, 64 << 20))
        with triton.Server(options, exit_timeout=999) as server:
            for mebibytes in (20, 40, 1):
                x = np.ones(mebibytes << 18, "f4")
                try:
                    print(server.model("same").run({"x": x})["y"].size >> 20)
                except triton.InternalError as error:
                    print("shared memory" in str(error))
    """
    assert serve(source, triton_models.write(repository, "same")).split() == ["20", "True", "1"]


@pytest.mark.parametrize("file", ["1/model.py", "config.pbtxt"])
def test_a_broken_model_fails_the_start_though_its_namesake_loads(repository, file):
    source = """
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # where the stub or protobuf complains
        try:
            triton.Server(options, model_repository=sys.argv[1:], model_namespacing=True).start()
        except triton.InternalError as error:
            print(str(error).startswith("failed to load all models. same: "))
    """
    good, bad = (triton_models.write(repository / it, "same") for it in ("good", "bad"))
    (bad / "same" / file).write_text("this is neither")
    assert serve(source, good, bad) == "True"


def test_a_start_that_the_library_refuses_raises_its_reason(repository):
    source = """
        with triton.Server(options, buffer_manager_thread_count=2) as first:
            try:
                triton.Server(first.options).start()
            except triton.AlreadyExistsError as error:
                print(error)
            print(first.live())
    """
    reason, is_live = serve(source, repository).splitlines()
    assert ("Async work queue has been initialized" in reason, is_live) == (True, "True")


def test_the_oldest_library_serves_and_names_the_version_for_what_it_lacks(repository):
    source = """
        from devmem import LibraryError
        triton.load_library(sys.argv[2])
        with triton.Server(options) as server:
            fields = {"parameters": {"a": 0.5, "b": 1}, "priority": 1, "request_id": "id"}
            (response,) = server.model("plain").infer(inputs={"x": [1]}, **fields)
            print(response.outputs["y"].to_numpy())
        try:
            triton.Server(options, enable_peer_access=False).start()
        except LibraryError as error:
            print(error)
    """
    library = CACHE / "triton-oldest" / "nvidia_pytriton.libs"
    result, refusal = serve(source, triton_models.write(repository, "plain"), library).splitlines()
    assert (result, "needs Triton's API 1.31, and this library has 1.29" in refusal) == (
        "[2.]",
        True,
    )
