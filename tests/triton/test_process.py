"""Exit, fork, Ctrl-C and crashes, each in an interpreter of its own."""

import contextlib
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import triton_models
from tests.support import ROOT, run_python

PRELUDE = """
        import os, signal, sys, threading, time, warnings
        from devmem import ForkError, triton
        warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads
        options = triton.Options(sys.argv[1], strict_model_config=True)
"""


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """Afterwards, no stub process, shared-memory file or private folder may be left."""
    with tempfile.TemporaryDirectory() as private:
        monkeypatch.setenv("TMPDIR", private)
        before = set(Path("/dev/shm").glob("devmem_triton_*"))
        yield tmp_path
        regions = set(Path("/dev/shm").glob("devmem_triton_*")) - before
        # A region is named after its server's folder, which tells of a server that is not ours.
        ours = [
            it
            for it in regions
            if not Path(tempfile.gettempdir(), it.name.rpartition("_")[0]).exists()
        ]
        assert (ours, os.listdir(private), [it for it in commands() if private in it]) == (
            [],
            [],
            [],
        )


def commands():
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            yield path.read_text(errors="replace")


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
        outputs = list(pool.map(lambda _: run_python(PRELUDE + source, repository), range(20)))
    assert outputs == ["leaving"] * 20


def test_a_forked_child_is_refused_and_leaves_the_parents_server_alone(repository):
    source = """
        server = triton.Server(options).start()
        model = server.model("slow")
        pending = model.infer(inputs={"x": [0.3]})
        if os.fork():
            print(os.wait()[1], next(pending).final, model.run({"x": [0]})["y"].shape)
        else:
            for attempt in (lambda: model.run({"x": [0]}), lambda: next(pending)):
                try:
                    attempt()
                except ForkError:
                    print("refused")
            server.stop()
    """
    output = run_python(PRELUDE + source, triton_models.write(repository, "slow"))
    assert output.split() == ["refused", "refused", "0", "True", "(1,)"]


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
    assert (
        run_python(PRELUDE + source, triton_models.write(repository, "slow"), timeout=25)
        == "interrupted"
    )


def test_a_model_that_never_answers_does_not_stop_the_server_from_stopping(repository):
    source = """
        with triton.Server(options, exit_timeout=3) as server:
            stuck = server.model("slow").infer(inputs={"x": [9999]}, raise_on_error=False)
            time.sleep(0.3)
        print(type(next(stuck).error).__name__)
    """
    assert run_python(PRELUDE + source, triton_models.write(repository, "slow")) == "InternalError"


def test_a_model_that_dies_while_loading_is_an_error_and_not_a_hang(repository):
    source = """
        try:
            triton.Server(options, strict_model_config=False).start()
        except triton.InternalError:
            print("failed")
    """
    triton_models.write(repository, "plain", prelude="import os; os._exit(3)")
    assert run_python(PRELUDE + source, repository, timeout=60) == "failed"


def test_a_server_that_is_dropped_stops_by_itself(repository):
    source = """
        pid = triton.Server(options).start().model("pid").run({"x": [1]})["y"].to_numpy().item()
        while os.path.exists(f"/proc/{pid}"):
            time.sleep(0.05)
        print("gone")
    """
    assert (
        run_python(PRELUDE + source, triton_models.write(repository, "pid"), timeout=60) == "gone"
    )


def test_the_example_serves_an_onnx_model_in_batches():
    command = [sys.executable, ROOT / "examples" / "serve_onnx.py"]
    summary, *rows = subprocess.check_output(command, text=True).splitlines()
    assert summary.startswith("6 requests ran in ")
    assert int(summary.split()[-2]) < len({row.partition("]")[0] for row in rows}) == 6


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
    assert run_python(PRELUDE + source, triton_models.write(repository, "pid")) == "True\nTrue"


@pytest.mark.parametrize(
    ("name", "x", "mishap"),
    [
        ("stream", [-1], "next(responses); os.kill(stub(), signal.SIGKILL); last(responses)"),
        ("stream", [-1], "server.unload('stream')"),
        ("batched", [[1]], "pass"),
    ],
    ids=["a stream whose stub dies", "a stream that is unloaded", "a request in the batcher"],
)
def test_no_reader_is_left_waiting(repository, name, x, mishap):
    source = f"""
        def stub():
            return int(max(os.listdir(server._running()._workspace.path / "stubs"), key=int))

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
    assert run_python(PRELUDE + source, triton_models.write(repository, name)) == "ended"


def test_an_open_sequence_does_not_hold_up_exit(repository):
    source = """
        model = triton.Server(options, exit_timeout=999).start().model("sequence")
        print(list(model.run({"x": [[1]]}, correlation_id=1, flags=1)))
    """
    assert run_python(PRELUDE + source, triton_models.write(repository, "sequence")) == "['y']"


def test_one_models_death_does_not_fail_anothers_load(repository):
    source = """
        triton.watch.GRACE_SECONDS = 0.5
        with triton.Server(options, model_control_mode=triton.ModelControlMode.EXPLICIT) as server:
            pid = server.load("pid").run({"x": [1]})["y"].to_numpy().item()
            threading.Timer(0.2, os.kill, (pid, signal.SIGKILL)).start()
            print(server.load("plain").ready())
    """
    triton_models.write(repository, "plain", prelude="import time; time.sleep(1.5)")
    assert run_python(PRELUDE + source, triton_models.write(repository, "pid")) == "True"


@pytest.mark.parametrize("during", ["start", "stop"])
def test_ctrl_c_while_starting_or_stopping_leaves_nothing(repository, during):
    source = """
        signal.signal(signal.SIGINT, signal.default_int_handler)
        server = triton.Server(options)
        if sys.argv[2] == "stop":
            stuck = server.start().model("slow").infer(inputs={"x": [9999]})
        threading.Timer(2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            getattr(server, sys.argv[2])()
        except KeyboardInterrupt:
            print(server.closed)
    """
    triton_models.write(
        repository, "slow", prelude="import time; time.sleep(99)" * (during == "start")
    )
    assert run_python(PRELUDE + source, repository, during) == "True"
