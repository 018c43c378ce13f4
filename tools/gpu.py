"""Runs the tests and the benchmark that need a GPU, in this Python as it is. It installs nothing.

Each part runs in a process of its own, whatever became of the others, and leaves a log in the
results folder beside summary.md. Arguments after `--` go to pytest.

A part is "absent" if its library is, and "refused" if its library does not take this GPU. Either is
an error only for a part that you name. The exit code is also 1 if a part fails or runs out of time.
"""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SECONDS = 540
"""How long a part may take, with its check: well within ten minutes."""
NOT_RUN = {3: "absent", 4: "refused"}
"""What a check means by its exit code. See gpu_checks.py."""

_SECONDS_TO_REPORT = 15
_SECONDS_PER_TEST = 120
_NEEDS_WHEELS = "tests/cuda/test_devices.py::test_nvidias_library_exports"  # and no GPU


class Part(NamedTuple):
    """`check` says whether `command` can run here. Both are arguments for Python."""

    check: Sequence[str]
    command: Sequence[str]


class Result(NamedTuple):
    """`status` is "passed", "failed", "timed out" or one of NOT_RUN. `remark` ends the log."""

    status: str
    seconds: int
    remark: str


def parts(managed: bool = False, pytest_arguments: Sequence[str] = ()) -> dict[str, Part]:
    """The parts by name, in the order that they run."""
    options = ["-v", "--tb=short", "-p", "no:cacheprovider", *["-m", "not managed"] * (not managed)]
    if importlib.util.find_spec("pytest_timeout"):
        options += ["-p", "pytest_timeout", f"--timeout={_SECONDS_PER_TEST}"]
    else:  # pyproject.toml has a setting for it, and makes every warning an error
        options += ["-W", "ignore:Unknown config option"]
        options += ["-o", f"faulthandler_timeout={_SECONDS_PER_TEST}"]

    def needs(*names: str) -> list[str]:
        return ["tools/gpu_checks.py", *names]

    def pytest(*arguments: str) -> list[str]:
        return ["-m", "pytest", *options, *arguments, *pytest_arguments]

    return {
        "doctor": Part(needs(), ["-m", "devmem", "doctor", "cudart"]),
        "cuda": Part(needs("gpu"), pytest("tests/cuda", f"--deselect={_NEEDS_WHEELS}")),
        "exchange": Part(
            needs("gpu", "cupy", "torch", "cuda.core"),
            # Those libraries' own warnings are no fault of devmem's.
            pytest("tests/interop/test_gpu.py", "-W", "default"),
        ),
        "tensorrt": Part(
            needs("gpu", "tensorrt"),
            pytest("tests/tensorrt", "--ignore=tests/tensorrt/test_real_libraries.py"),
        ),
        "benchmark": Part(
            needs("gpu", "cupy", "cuda.core"), ["tools/benchmark.py", "gpu", "--rounds=31"]
        ),
    }


def run_parts(chosen: Mapping[str, Part], folder: Path, seconds: float) -> dict[str, Result]:
    """Runs each part for up to `seconds`. The summary is whole after each, in case of a kill."""
    folder.mkdir(parents=True, exist_ok=True)
    results: dict[str, Result] = {}
    summary = "| Part | Status | Seconds | Remark |\n|---|---|---|---|\n"
    (folder / "summary.md").write_text(summary, encoding="utf-8")
    for name, part in chosen.items():
        print(f"{name}: ", end="", flush=True)
        status, taken, remark = results[name] = _run_part(part, folder / f"{name}.log", seconds)
        print(f"{status} in {taken} s. {remark}", flush=True)
        summary += f"| {name} | {status} | {taken} | {remark.replace('|', '/')} |\n"
        (folder / "summary.md").write_text(summary, encoding="utf-8")
    return results


def _run_part(part: Part, log: Path, seconds: float) -> Result:
    start = time.monotonic()
    log.write_bytes(b"")
    try:
        if code := _run_python(part.check, log, seconds):
            status = NOT_RUN.get(code, "failed")
        else:
            code = _run_python(part.command, log, start + seconds - time.monotonic())
            status = "failed" if code else "passed"
    except subprocess.TimeoutExpired:
        code, status = 0, "timed out"
    last_line = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
    remark = f"Crashed: {signal.strsignal(-code)}" if code < 0 else last_line.strip("= ")
    return Result(status, round(time.monotonic() - start), remark)


def _run_python(arguments: Sequence[str], log: Path, seconds: float) -> int:
    """Adds its output to `log`, and returns its exit code. None of its children outlives this."""
    paths = [ROOT, ROOT / "bindings", *filter(None, [os.environ.get("PYTHONPATH")])]
    settings = {
        "PYTHONPATH": os.pathsep.join(map(str, paths)),
        "PYTHONUNBUFFERED": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # the machine's own plugins are unknown
        "DEVMEM_TEST_CUDA": "gpu",
        "DEVMEM_TEST_TENSORRT": "gpu",
        "ORT_DISABLE_TELEMETRY": "1",
    }
    with log.open("ab") as output:
        process = subprocess.Popen(
            [sys.executable, *arguments],
            cwd=ROOT,
            env={**os.environ, **settings},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        process.send_signal(signal.SIGINT)  # so that pytest reports what has failed so far
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(min(_SECONDS_TO_REPORT, seconds))
        raise
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def main(argv: Sequence[str]) -> int:
    split = argv.index("--") if "--" in argv else len(argv)
    parser = argparse.ArgumentParser(
        "tools/dev gpu", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    names = ", ".join(parts())
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{names} (default: all)")
    parser.add_argument("--managed", action="store_true", help="also test managed memory")
    parser.add_argument(
        "--out",
        type=Path,
        default=os.environ.get("OUT") or ROOT / ".cache" / "gpu",
        help="the results folder (default: $OUT, or else .cache/gpu)",
    )
    parser.add_argument(
        "--seconds",
        type=int,
        default=SECONDS,
        help="the limit for each part (default: %(default)s)",
    )
    options = parser.parse_intermixed_args(argv[:split])
    known = parts(options.managed, argv[split + 1 :])
    if unknown := [it for it in options.parts if it not in known]:
        parser.error(f"there is no part {unknown[0]!r}: choose from {names}")

    chosen = {name: known[name] for name in options.parts or known}
    results = run_parts(chosen, options.out, options.seconds)
    print(f"The logs and summary.md are in {options.out}")
    allowed = {"passed", *(() if options.parts else NOT_RUN.values())}
    return int(any(it.status not in allowed for it in results.values()))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # to end the part too
    sys.exit(main(sys.argv[1:]))
