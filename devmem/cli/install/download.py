"""Gets a wheel through pip, with the user's own indexes, proxies and certificates."""

from __future__ import annotations

import datetime
import importlib.util
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from devmem._discovery import sources
from devmem._discovery.loader import Spec
from devmem.cli import console
from devmem.cli.console import CommandError

_OLDEST_MINOR, _NEWEST_KNOWN_MINOR = 8, 14
_STANDARD_ERROR = 2
_FAILED_FETCH = re.compile(rb"Could not fetch URL https?://\S+: (\d{3})?")
# How pip says that nothing fits the Python that it was asked about, though another may do.
_NOTHING_FITS = re.compile(
    "No matching distribution|ResolutionImpossible|requires? a different Python"
    "|is not a supported wheel on this platform|DO NOT MATCH THE HASHES"
)
_SAW_A_WHEEL = re.compile(rb"Found link|none of the wheel's tags")
_ELSEWHERE = "download the wheel elsewhere and give it with --wheel"
# `-m pip` would run a pip.py in the working directory.
_RUN_PIP = (
    "import sys; sys.path[:] = filter(None, sys.path); "
    "import runpy; runpy.run_module('pip', run_name='__main__', alter_sys=True)"
)


def any_python() -> list[str]:
    """The Python versions to ask pip for, newest first: new releases drop old Pythons."""
    last_years_minor = datetime.date.today().year - 2012  # there is a new one each October
    newest = max(_NEWEST_KNOWN_MINOR, last_years_minor, sys.version_info[1])
    return [f"3.{minor}" for minor in range(newest, _OLDEST_MINOR - 1, -1)]


def wheel(requirement: str, pythons: Sequence[str], folder: Path, spec: Spec | None = None) -> Path:
    """Downloads a wheel for this machine into `folder`, for the first of `pythons` with one.

    `spec` is the library that it is wanted for, whose other sources an error then names.
    """
    pip = _pip()
    cause = spec and (sources.why_no_wheel(spec.name) or (pip and _why_pip_sees_none(pip, spec)))
    try:
        if pip is None:
            raise CommandError(
                f"there is no pip here or on the PATH. Add it with `{sys.executable} -m ensurepip`"
                f", or {_ELSEWHERE}."
            )
        if cause:  # ask once all the same, since the user's own index may have a wheel
            pip, pythons = [*pip, "--retries=0"], ["{}.{}".format(*sys.version_info)]
        return _ask(pip, requirement, pythons, Path(tempfile.mkdtemp(dir=folder)))
    except CommandError as error:
        if spec is None:
            raise
        start = f"{cause}." if cause else f"{error}\nOr do without a wheel."
        raise CommandError(f"{start} {sources.without_a_wheel(spec.name, spec.variable)}") from None


def _ask(pip: list[str], requirement: str, pythons: Sequence[str], destination: Path) -> Path:
    reason, advice, log = "", "Its index has no such wheel for this machine.", destination / "log"
    for python in pythons:
        console.tell(f"Asking pip for {requirement}, as built for Python {python}")
        arguments = [
            *("download", "--no-deps", "--only-binary=:all:", "--disable-pip-version-check"),
            *("--implementation=cp", f"--python-version={python}"),
            *(f"--abi=cp{python.replace('.', '')}", f"--dest={destination}", requirement),
            f"--log={log}",  # only there does it say that it could not read an index
        ]
        log.write_bytes(b"")
        # pip draws its progress on standard output.
        done = subprocess.run([*pip, *arguments], stdout=_STANDARD_ERROR, stderr=subprocess.PIPE)
        found = sorted(destination.glob("*.whl"))
        if done.returncode == 0 and found:
            return found[0]
        said = done.stderr.decode(errors="replace").strip()
        if not _NOTHING_FITS.search(said):
            reason, advice = said, f"If that cannot be mended, {_ELSEWHERE}."
            break
        if "ResolutionImpossible" in said:
            advice = "No wheel for this machine meets pip's constraints, such as PIP_CONSTRAINT."
        logged = log.read_bytes()
        failures = [] if _SAW_A_WHEEL.search(logged) else _FAILED_FETCH.findall(logged)
        if b"" in failures:
            reason, advice = said, f"It could not reach its index. With no network, {_ELSEWHERE}."
            break
        if statuses := set(failures) - {b"404"}:  # which some say of any project that they lack
            advice = f"An index answered with HTTP status {min(statuses).decode()}: {_ELSEWHERE}."
        if not reason or "versions: none" in reason:  # the newest list of versions helps most
            reason = said
    last_words = "".join(f"\n  {line}" for line in reason.splitlines()[-6:])
    raise CommandError(f"pip could not get {requirement}. It said:{last_words}\n{advice}")


def _why_pip_sees_none(pip: list[str], spec: Spec) -> str | None:
    """Before 20.3, pip took no Linux wheel that needs a glibc later than 2.17."""
    if sys.platform != "linux" or sources.WHEELS[spec.name].glibc <= (2, 17):
        return None
    said = subprocess.run([*pip, "--version"], capture_output=True).stdout
    version = re.match(rb"pip (\d+)\.(\d+)", said)
    if version is None or tuple(map(int, version.groups())) >= (20, 3):
        return None
    return (
        f"{version[0].decode()} does not know the tags of this library's wheels, as pip 20.3 does. "
        f"Upgrade it with `{sys.executable} -m pip install --upgrade pip`, or do without a wheel"
    )


def _pip() -> list[str] | None:
    """The command that runs pip. Any pip will do, since it is told which Python to ask for."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-c", _RUN_PIP]
    other = shutil.which("pip3") or shutil.which("pip")
    return [other] if other else None
