"""No fork hangs its child, whatever the threads of the session's pool are doing."""

import os
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.support import run_python

pytestmark = pytest.mark.uses("fork", "POSIX signals")
FORKS = int(os.environ.get("DEVMEM_TEST_FORKS", "10"))
"""For each case of the first test. `tools/dev forks` raises it."""

OFFICIAL = pytest.mark.official, pytest.mark.needs("onnxruntime", "1.32")
PRELUDE = """
    import importlib, os, signal, sys, threading, time, warnings
    import numpy as np
    import tiny_models

    warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads
    ort, x = importlib.import_module(sys.argv[1]), np.ones((128, 128), "f4")
    model = tiny_models.build("g (float[N, N] x) => (float[N, N] y) { y = MatMul(x, x) }")

    def load(threads, spinning):
        options = ort.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", spinning)
        return ort.InferenceSession(model, options)

    def is_right():
        return (session.run(None, {"x": x})[0] == 128).all()

    def status_of_child(seconds):
        if not (pid := os.fork()):
            signal.alarm(seconds)
            try:
                os._exit(int(not is_right()))
            finally:
                os._exit(2)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
"""


def run(source, package="devmem.ort", **options):
    return run_python(textwrap.dedent(PRELUDE) + textwrap.dedent(source), package, **options)


@pytest.mark.timeout(60 + FORKS)
@pytest.mark.parametrize(
    ("threads", "spinning", "is_running"),
    [(2, "1", False), (8, "0", False), (4, "1", True), (4, "0", True)],
    ids=["looking for work", "going to sleep", "running", "running and sleeping"],
)
def test_every_child_gets_the_right_result(threads, spinning, is_running):
    source = f"""
        session, statuses, done = load({threads}, "{spinning}"), set(), threading.Event()
        [is_right() for _ in range(5)]  # so that no thread is importing at a fork

        if not {is_running}:
            session.release_model_bytes()  # so that no child can load it again

        def keep_running():
            while {is_running} and not done.is_set():
                assert is_right()

        threading.Thread(target=keep_running).start()
        for _ in range({FORKS}):
            statuses.add(status_of_child(30) if is_right() else "wrong")
        done.set()
        print(statuses)
    """
    assert run(source, timeout=50 + FORKS) == "{0}"


@pytest.mark.uses("C compiler")
@pytest.mark.parametrize(
    ("package", "status"),
    [("devmem.ort", "0"), pytest.param("onnxruntime", "-14", marks=OFFICIAL)],
)
def test_a_fork_waits_for_a_thread_that_holds_its_lock_as_it_goes_to_sleep(
    package, status, tmp_path
):
    """The official package's child hangs until its alarm, which shows that the moment was hit."""
    shim = tmp_path / "slow_to_sleep.so"
    command = ["cc", "-shared", "-fPIC", Path(__file__).with_name("slow_to_sleep.c"), "-o", shim]
    subprocess.run(command, check=True)
    tries, seconds = (3, 30) if status == "0" else (20, 1)
    source = f"""
        session = load(2, "0")
        getattr(session, "release_model_bytes", int)()  # so that no child can load it again
        for _ in range({tries}):
            is_right()
            time.sleep(0.01)
            if status := status_of_child({seconds}):
                break
        print(status)
    """
    assert run(source, package, env={"LD_PRELOAD": str(shim)}) == status


@pytest.mark.parametrize("chore", ["Buffer.alloc(2**17, 'u1').close()", "session.get_inputs()"])
def test_another_threads_light_work_does_not_make_a_child_load_it_again(chore):
    source = f"""
        from devmem import Buffer
        session, done = load(2, "1"), threading.Event()
        session.release_model_bytes()

        def potter():
            while not done.wait(0.005):
                {chore}

        {chore}
        threading.Thread(target=potter).start()
        statuses = [is_right() and status_of_child(30) for _ in range(10)]
        done.set()
        print(statuses.count(0))
    """
    assert int(run(source)) >= 5  # a call in the instant before the fork itself still counts
