"""What the tests that serve from another interpreter share."""

import contextlib
import os
import textwrap
from pathlib import Path

from tests.support import ROOT, run_python

CACHE = Path(os.environ.get("DEVMEM_TEST_CACHE") or ROOT / ".cache")
# It notes each server's folder, since /dev/shm also has the regions of servers that are not ours.
_PRELUDE = """
import os, signal, sys, tempfile, threading, time, warnings
from devmem import ForkError, triton
warnings.simplefilter("ignore", DeprecationWarning)  # about forking with threads
options = triton.Options(sys.argv[1], strict_model_config=True)

def noted(*args, make=tempfile.mkdtemp, **kwargs):
    path = make(*args, **kwargs)
    with open(os.environ["FOLDERS_MADE"], "a") as file:
        print(os.path.basename(path), file=file)
    return path

tempfile.mkdtemp = noted
"""
FLOATS = "float32", [-1]
TOGETHER = {"batch_delay": 60}
"""Makes requests wait until they fill a batch."""


def results(model, values, given="x", wanted="y"):
    """Sends a request for each of `values` at once, and returns each one's output or error."""
    sent = [model.infer(inputs={given: it}, raise_on_error=False) for it in values]
    return [it.error or it.outputs[wanted].to_numpy() for it in map(next, sent)]


def counts(model):
    """How many of a model's requests have succeeded and failed, and in how many batches."""
    (found,) = model.statistics()["model_stats"]
    requests = {it: found["inference_stats"][it]["count"] for it in ("success", "fail")}
    return {**requests, "batches": found["execution_count"]}


def program(source):
    """`source`, after lines that set `options` for the repository in its first argument."""
    return _PRELUDE + textwrap.dedent(source)


def serve(source, *args, **settings):
    """The output of that program, which needs the `repository` fixture."""
    return run_python(program(source), *args, **settings)


def leftovers():
    """The shared memory, private folders and processes that those programs have left."""
    private, made = os.environ["TMPDIR"], Path(os.environ["FOLDERS_MADE"]).read_text().split()
    found = [it for name in made for it in Path("/dev/shm").glob(f"{name}_*")] + os.listdir(private)
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            command = path.read_text(errors="replace")
            found += [command] * (private in command)
    return found
