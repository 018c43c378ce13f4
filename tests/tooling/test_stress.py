"""The stress tool fails, and says why, for each kind of fault that is planted."""

import os
import sys
import textwrap

import pytest

import stress
from devmem.triton._python_backend.janitor import Janitor
from stressing import remains
from tests.support import eventually, run_python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")

PRELUDE = """
import mmap, os, resource, subprocess, threading, time
from devmem import Buffer, ipc, mr, ort
from devmem._core.handle import Finalizer
from stressing import audit, round

def plant(cls, name, wrapper):
    real = getattr(cls, name)
    setattr(cls, name, lambda *args, **kwargs: wrapper(real(*args, **kwargs), *args))

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
"""
LATE_WRITE = """
def run(*args, real=ort.InferenceSession.run, **kwargs):
    if not {"out", "timeout"} <= kwargs.keys():
        return real(*args, **kwargs)
    threading.Timer(0.002, kwargs["out"]["y"].fill, [0]).start()
    raise ort.errors.Timeout("though the run goes on")

ort.InferenceSession.run = run
"""


@pytest.fixture
def play(tmp_path, monkeypatch, capfd):
    """Runs a short round in a process that has run `fault` first. Gives the status and output."""

    def run(fault, seed=8):
        source = PRELUDE + textwrap.dedent(fault) + "\nround.main()"
        (tmp_path / "planted.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.setattr(stress, "ROUND_MODULE", "planted")
        status = stress.main(["--seconds=0.2", f"--seed={seed}", "--threads=2", "--no-triton"])
        return status, "".join(capfd.readouterr())

    return run


@pytest.mark.parametrize(
    ("fault", "report"),
    [
        ("plant(Buffer, 'to_numpy', lambda array, _: array[::-1])", "a buffer: found"),
        ("plant(ort.Stepper, 'step', lambda it, *_: [it[0] + 1])", "a step: found"),
        (LATE_WRITE, "a run wrote after it had ended"),
        ("os.register_at_fork(after_in_child=os.abort)", "child's status: found -6"),
        (
            "round.HANG_SECONDS = 0; os.register_at_fork(before=lambda: time.sleep(600))",
            "It hung. The threads are at",
        ),
    ],
    ids=["bytes", "result", "late write", "crash", "hang"],
)
def test_a_fault_fails_it_and_prints_the_seed(fault, report, play):
    status, output = play(fault)
    assert (status, report in output, "FAILED with seed 8" in output) == (1, True, True), output


def test_each_kind_of_leftover_is_reported(play):
    name = f"/dev/shm/planted-{os.urandom(8).hex()}"
    fault = f"""
        def leak(_, audit, kept=[]):
            file = open({name!r}, "w+b")
            file.truncate(1)
            kept += [file, mmap.mmap(file.fileno(), 1), Finalizer(int)]
            kept.append(subprocess.Popen(["sleep", "600"]))
            threading.Thread(target=time.sleep, args=(600,), daemon=True).start()

        plant(audit.Audit, "__init__", leak)
        plant(round.World, "__init__", lambda _, it, folder: it.heap.allocate_sync(1) and None)
        audit.SETTLE_SECONDS = 0
    """
    try:
        status, output = play(fault)
    finally:
        os.unlink(name)
    kinds = "blocks", "handles", "threads", "descriptors", "mappings", "names", "processes"
    assert (status, [it for it in kinds if f"{it} are left" not in output]) == (1, []), output
    assert "outlived it" in output


def test_many_interrupts_do_not_excuse_as_many_leaks_or_a_zombie(play):
    fault = """
        def leak(_, it, kept=[]):
            kept += [os.open(os.devnull, os.O_RDONLY) for _ in range(50)]
            os.posix_spawnp("true", ["true"], {})

        def leak_blocks(_, world, folder):
            [world.heap.allocate_sync(1) for _ in range(200)]

        plant(audit.Audit, "__init__", leak)
        plant(round.World, "__init__", leak_blocks)
        plant(round.Interrupter, "__init__", lambda _, it: setattr(it, "count", 1000))
        audit.SETTLE_SECONDS = 0
    """
    status, output = play(fault)
    kinds = "blocks", "other descriptors", "processes"
    assert (status, [it for it in kinds if f"{it} are left" not in output]) == (1, []), output


def test_a_janitor_is_found_by_its_folder(tmp_path):
    janitor = Janitor(tmp_path / "workspace")
    try:
        assert eventually(lambda: len(remains.processes(str(tmp_path))) == 1)
        assert remains.processes(str(tmp_path)[:-1]) == []
    finally:
        janitor.dismiss()


def test_the_interrupted_thread_forks(play):
    fault = """
        def check():
            if threading.current_thread() is threading.main_thread():
                round.fail("the main thread forked")

        round.forks.ACTIONS[round.forks.fork_child] = 1000
        round.Interrupter.play = lambda self, work, *_: work()
        round.Round._conduct = lambda *_: None
        round.HANG_SECONDS = 30
        os.register_at_fork(before=check)
    """
    assert "the main thread forked" in play(fault, seed=9)[1]


def test_it_can_strike_twice():
    source = """
        import random, time
        from stressing.interrupts import Interrupter

        def work():
            try:
                time.sleep(0.1)
            finally:
                time.sleep(0.1)

        interrupter, struck = Interrupter(), 0
        while struck < 2:  # on a busy machine, one may come before the work has begun
            before = interrupter.count
            interrupter.play(work, random.Random(), 2)
            struck = interrupter.count - before
        print(struck)
    """
    assert run_python(source) == "2"
