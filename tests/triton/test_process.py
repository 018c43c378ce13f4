"""Exit, fork, Ctrl-C and crashes, each in an interpreter of its own."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import triton_models
from devmem._core.process import FORKS
from tests.triton.support import serve


def test_exit_with_requests_in_flight_is_clean_20_times_in_20(repository):
    source = """
        server = triton.Server(options).start()
        kept = [server.model("stream").infer(inputs={"x": [-1]}) for _ in range(2)]
        kept += [server.model("slow").infer(inputs={"x": [0.05]}) for _ in range(5)]
        next(kept[0])
        print("leaving")
    """
    triton_models.write(repository, "stream", "slow")
    with ThreadPoolExecutor(5) as pool:
        outputs = list(pool.map(lambda _: serve(source, repository), range(20)))
    assert outputs == ["leaving"] * 20


def test_a_forked_child_is_refused_and_leaves_the_parents_server_alone(repository):
    source = """
        server = triton.Server(options).start()
        model = server.model("slow")
        metric = triton.Metric(triton.MetricFamily(triton.MetricKind.GAUGE, "a", "b"))
        y, pending = model.run({"x": [0]})["y"], model.infer(inputs={"x": [0.3]})
        if os.fork():
            print(os.wait()[1], next(pending).final, model.run({"x": [0]})["y"].shape)
        else:
            assert y.to_numpy() == 0
            calls = lambda: model.run({"x": [0]}), lambda: next(pending), lambda: metric.value
            for attempt in calls:
                try:
                    attempt()
                except ForkError:
                    print("refused")
            server.stop()
    """
    output = serve(source, triton_models.write(repository, "slow"))
    assert output.split() == [*["refused"] * 3, "0", "True", "(1,)"]


def test_ctrl_c_while_waiting_leaves_a_server_that_stops(repository):
    source = """
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with triton.Server(options) as server:
            threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
            try:
                server.model("slow").run({"x": [1]})
            except KeyboardInterrupt:
                print("interrupted")
    """
    assert serve(source, triton_models.write(repository, "slow"), timeout=25) == "interrupted"


def test_a_model_that_never_answers_does_not_stop_the_server_from_stopping(repository):
    source = """
        with triton.Server(options, exit_timeout=3) as server:
            stuck = server.model("slow").infer(inputs={"x": [9999]}, raise_on_error=False)
            time.sleep(0.3)
        print(type(next(stuck).error).__name__)
    """
    assert serve(source, triton_models.write(repository, "slow")) == "InternalError"


def test_a_model_that_raises_fails_each_request_and_leaves_nothing_at_exit(repository):
    """Inputs of mixed sizes make it likely that the backend will never unload the model."""
    source = """
        model = triton.Server(options, exit_timeout=3).start().model("raises")
        errors = []
        for size in [4000, 1, 2, 2000] * 50:
            try:
                model.run({"x": [1] * size})
            except triton.InternalError as error:
                errors.append(error)
        errors += [it.error for it in model.infer(inputs={"x": [1]}, raise_on_error=False)]
        print(sum("ValueError: no good" in str(it) for it in errors))
    """
    assert serve(source, triton_models.write(repository, "raises")) == "201"


def test_a_model_that_dies_while_loading_is_an_error_and_not_a_hang(repository):
    source = """
        try:
            triton.Server(options, strict_model_config=False).start()
        except triton.InternalError:
            print("failed")
    """
    triton_models.write(repository, "plain", prelude="import os; os._exit(3)")
    assert serve(source, repository, timeout=60) == "failed"


def test_a_server_that_is_dropped_stops_by_itself(repository):
    source = """
        pid = triton.Server(options).start().model("pid").run({"x": [1]})["y"].to_numpy().item()
        while os.path.exists(f"/proc/{pid}"):
            time.sleep(0.05)
        print("gone")
    """
    assert serve(source, triton_models.write(repository, "pid"), timeout=60) == "gone"


def test_a_model_whose_process_was_killed_fails_and_can_be_loaded_again(repository):
    source = """
        with triton.Server(options, model_control_mode=triton.ModelControlMode.EXPLICIT) as server:
            pid = server.load("pid").run({"x": [1]})["y"].to_numpy().item()
            time.sleep(0.3)
            os.kill(pid, signal.SIGKILL)
            try:
                server.model("pid").run({"x": [1]})
            except triton.InternalError as error:
                print("not healthy" in str(error))
            server.unload("pid", wait_until_unloaded=True)
            print(server.load("pid").run({"x": [1]})["y"].to_numpy().item() != pid)
    """
    assert serve(source, triton_models.write(repository, "pid")) == "True\nTrue"


@pytest.mark.parametrize(
    ("name", "x", "mishap"),
    [
        ("stream", [-2], "next(responses); kill_idle_stub(); last(responses)"),
        ("stream", [-1], "server.unload('stream')"),
        ("batched", [[1]], "pass"),
    ],
    ids=["a stream whose stub dies", "a stream that is unloaded", "a request in the batcher"],
)
def test_no_reader_is_left_waiting(repository, name, x, mishap):
    source = f"""
        def kill_idle_stub():
            time.sleep(0.5)  # NVIDIA's backend aborts if a stub dies with one of its locks held
            stubs = os.listdir(server._use().workspace.path / "stubs")
            os.kill(max(map(int, stubs)), signal.SIGKILL)

        def last(responses):
            for response in responses:
                if response.final:
                    print("ended")

        mode = triton.ModelControlMode.EXPLICIT
        with triton.Server(options, model_control_mode=mode, exit_timeout=3) as server:
            responses = server.load("{name}").infer(inputs=dict(x={x}), raise_on_error=False)
            {mishap}
        last(responses)
    """
    assert serve(source, triton_models.write(repository, name)) == "ended"


def test_an_open_sequence_does_not_hold_up_exit(repository):
    source = """
        model = triton.Server(options, exit_timeout=999).start().model("sequence")
        print(list(model.run({"x": [[1]]}, correlation_id=1, flags=1)))
    """
    assert serve(source, triton_models.write(repository, "sequence")) == "['y']"


def test_a_model_whose_process_has_died_is_not_ready_until_it_is_loaded_again(repository):
    source = """
        from tests.support import eventually

        with triton.Server(options, model_control_mode=triton.ModelControlMode.EXPLICIT) as server:
            model, other = server.load("pid"), server.load("plain")
            print(model.ready(), server.ready())
            os.kill(model.run({"x": [1]})["y"].item(), signal.SIGKILL)
            print(eventually(lambda: not model.ready()), server.ready(), other.ready())
            server.unload("pid")
            print(server.load("pid").ready())
    """
    triton_models.write(repository, "plain")
    lines = serve(source, triton_models.write(repository, "pid")).splitlines()
    assert lines == ["True True", "True False True", "True"]


def test_one_models_death_does_not_fail_anothers_load(repository):
    source = """
        triton._python_backend.watch.GRACE_SECONDS = 0.5
        with triton.Server(options, model_control_mode=triton.ModelControlMode.EXPLICIT) as server:
            pid = server.load("pid").run({"x": [1]})["y"].to_numpy().item()
            threading.Timer(0.2, os.kill, (pid, signal.SIGKILL)).start()
            print(server.load("plain").ready())
    """
    triton_models.write(repository, "plain", prelude="import time; time.sleep(1.5)")
    assert serve(source, triton_models.write(repository, "pid")) == "True"


@pytest.mark.parametrize("during", ["start", "stop"])
def test_a_signal_while_starting_or_stopping_leaves_nothing(repository, during):
    source = """
        signal.signal(signal.SIGINT, lambda *_: sys.exit())
        server = triton.Server(options)
        if sys.argv[2] == "stop":
            stuck = server.start().model("slow").infer(inputs={"x": [9999]})
        threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            getattr(server, sys.argv[2])()
        except SystemExit:
            print(server.closed)
    """
    triton_models.write(
        repository, "slow", prelude="import time; time.sleep(99)" * (during == "start")
    )
    assert serve(source, repository, during) == "True"


def test_an_iterator_that_is_dropped_as_another_thread_forks_is_closed(server, monkeypatch):
    responses, closed = server.model("plain").infer(inputs={"x": [1.0]}), []
    close = type(responses).close
    monkeypatch.setattr(type(responses), "close", lambda it: closed.append(close(it)))
    FORKS.before()
    try:
        del responses
    finally:
        FORKS.after_in_parent()
    assert len(closed) == 1
