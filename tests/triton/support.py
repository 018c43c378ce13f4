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
