"""Gets a wheel through pip, with the user's own indexes, proxies and certificates."""

from __future__ import annotations

import datetime
import importlib.util
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from devmem.cli import console
from devmem.cli.console import CommandError

_OLDEST_MINOR, _NEWEST_KNOWN_MINOR = 8, 14
_STANDARD_ERROR = 2
# `-m pip` would run a pip.py in the working directory.
_RUN_PIP = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    "import runpy; runpy.run_module('pip', run_name='__main__', alter_sys=True)"
)


def any_python() -> list[str]:
    """Newest first, as makers drop old Pythons from their new releases."""
    last_years = datetime.date.today().year - 2012  # there is a new one each October
    newest = max(_NEWEST_KNOWN_MINOR, last_years, sys.version_info[1])
    return [f"3.{minor}" for minor in range(newest, _OLDEST_MINOR - 1, -1)]


def wheel(requirement: str, pythons: Sequence[str], folder: Path) -> Path:
    """For this machine, and for the first of the CPython versions that has one."""
    command, destination = _pip(), Path(tempfile.mkdtemp(dir=folder))
    reason = ""
    for python in pythons:
        console.tell(f"Asking pip for {requirement}, as built for Python {python}")
        arguments = [
            *("download", "--no-deps", "--only-binary=:all:", "--disable-pip-version-check"),
            *("--implementation=cp", f"--python-version={python}"),
            *(f"--abi=cp{python.replace('.', '')}", f"--dest={destination}", requirement),
        ]
        # pip draws its progress on standard output.
        done = subprocess.run(
            [*command, *arguments], stdout=_STANDARD_ERROR, stderr=subprocess.PIPE
        )
        found = sorted(destination.glob("*.whl"))
        if done.returncode == 0 and found:
            return found[0]
        said = done.stderr.decode(errors="replace").strip()
        has_no_match, saw_nothing = "No matching distribution" in said, "versions: none" in said
        if not has_no_match or (saw_nothing and "Retrying" in said):  # the latter is no network
            reason = said
            break
        if not reason or "versions: none" in reason:  # the newest list of versions helps most
            reason = said
    last_words = "".join(f"\n  {line}" for line in reason.splitlines()[-6:])
    raise CommandError(
        f"pip could not get {requirement} for this machine. It said:{last_words}\n"
        "With no network, download the wheel elsewhere and give it with --wheel."
    )


def _pip() -> list[str]:
    """Any pip on this machine will do, since it is told which Python to ask for."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-c", _RUN_PIP]
    other = shutil.which("pip3") or shutil.which("pip")
    if other is None:
        raise CommandError(
            f"there is no pip here or on the PATH. Add it with `{sys.executable} -m ensurepip`, "
            "or download the wheel elsewhere and give it with --wheel"
        )
    return [other]
