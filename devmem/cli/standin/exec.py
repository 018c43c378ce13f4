"""`devmem exec`: runs a command, and its children, with `onnxruntime` as devmem."""

from __future__ import annotations

import argparse
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import devmem
import devmem_raw
from devmem.cli import console

STARTUP = Path(__file__).with_name("startup")
"""The folder for PYTHONPATH. It has the shim's module, and a `sitecustomize`."""
_CANNOT_RUN, _NOT_FOUND = 126, 127  # as in a shell


def execute(options: argparse.Namespace) -> int:
    if not STARTUP.is_dir() or os.pathsep in str(STARTUP):
        raise console.CommandError(f"{STARTUP} cannot go on PYTHONPATH: install devmem elsewhere")
    earlier = os.environ.get("PYTHONPATH")
    variables = {
        **os.environ,
        "PYTHONPATH": f"{STARTUP}{os.pathsep}{earlier}" if earlier else str(STARTUP),
        # For a command that is in another environment, which has no devmem or another release.
        "DEVMEM_EXEC_FOLDERS": os.pathsep.join(
            os.path.dirname(it.__path__[0]) for it in (devmem, devmem_raw)
        ),
    }
    try:
        return _become(options.command, variables)
    except OSError as error:
        console.tell(f"devmem: error: cannot run {options.command[0]}: {error.strerror}")
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_RUN


def _become(command: list[str], variables: dict[str, str]) -> int:
    """Replaces this process, so that signals and the exit status need no passing on."""
    if sys.platform == "win32":  # which cannot do that, and sends Ctrl-C to the child too
        signal.signal(signal.SIGINT, lambda *_: None)
        # Given a bare name, Windows looks beside this process first: at a venv's base Python.
        program = shutil.which(command[0]) or os.path.abspath(command[0])
        return subprocess.call([program, *command[1:]], env=variables)
    # Python ignores these for itself, and the command would inherit that.
    ignored = {it: signal.signal(it, signal.SIG_DFL) for it in (signal.SIGPIPE, signal.SIGXFSZ)}
    try:
        os.execvpe(command[0], command, variables)
    finally:
        for number, handler in ignored.items():
            signal.signal(number, handler)
