"""Runs a probe in a process of its own, which may crash or hang."""

from __future__ import annotations

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from devmem.cli import signals

# It must look for libraries where this process would, and import nothing from elsewhere.
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[3:]; "
    "from devmem.cli.doctor import probes; probes.main(*sys.argv[1:3])"
)
_SECONDS_TO_CLEAN_UP = 5


def probe(name: str, timeout: float, variables: Mapping[str, str] = {}) -> dict[str, Any]:
    """The facts that the probe called `name` reported, which always include a `status`.

    It has `timeout` seconds, and `variables` are added to its environment. If it crashed, hung or
    left early, `died` says how, and `last_words` is the end of its output.
    """
    with signals.unwinding(), tempfile.TemporaryDirectory(prefix="devmem_probe_") as scratch:
        reports, log = Path(scratch, "reports"), Path(scratch, "log")
        reports.touch()
        with log.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, name, reports, *sys.path],
                env={**os.environ, "TMPDIR": scratch, **variables},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            died = _cause(process.wait(timeout))
        except subprocess.TimeoutExpired:
            died = f"gave no answer in {timeout} s"
        finally:
            _end(process, min(timeout, _SECONDS_TO_CLEAN_UP))

        facts: dict[str, Any] = {}
        for line in reports.read_text().splitlines():
            with contextlib.suppress(ValueError):
                facts.update(json.loads(line))
        if died or "status" not in facts:
            last_words = log.read_bytes()[-2000:].decode(errors="replace").strip().splitlines()[-3:]
            facts.update(status="broken", died=died or "exited early", last_words=last_words)
        return facts


def problem(facts: dict[str, Any]) -> str | None:
    """What went wrong in the probe that gave these `facts`, if anything did."""
    if "died" not in facts:
        return facts.get("problem")
    is_loading = "loading" in facts and "path" not in facts
    during = f" while loading {facts['loading']}" if is_loading else ""
    return "\n".join([f"the trial {facts['died']}{during}", *facts["last_words"]])


def _cause(code: int) -> str | None:
    if code < 0:
        return f"crashed ({signal.strsignal(-code)})"
    if code > 255:  # one of Windows' exception codes
        return f"crashed (0x{code:X})"
    return f"exited with code {code}" if code else None


def _end(process: subprocess.Popen[bytes], patience: float) -> None:
    """Ends `process` and its children, after giving it `patience` seconds to clean up."""
    try:
        if sys.platform != "win32" and process.poll() is None:
            process.send_signal(signal.SIGINT)  # so that Triton can remove its shared memory
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(patience)
    finally:
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()
