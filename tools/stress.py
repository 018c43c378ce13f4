"""Drives all of devmem at once, and checks what docs/guarantees.md promises. Linux only.

Threads share Buffers, resources, shared memory, sessions, steppers, the model cache and Triton,
and close, collect, fork and kill at random. The time is divided into rounds, each a process with
the next seed. A round with an odd seed is also interrupted, as by Ctrl-C, many times a second.
Its forks are too, and its slow runs with a timeout sometimes twice.

A seed fixes each thread's choices, but not how the threads interleave, so a failure may take
several tries to come back.
"""

from __future__ import annotations

import argparse
import contextlib
import os
import random
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from stressing import remains, sessions

ROUND_MODULE = "stressing.round"
ROUND_SECONDS = 15
GRACE_SECONDS = 300  # for a round to start and to end, on a loaded machine


def play_round(seed: int, seconds: float, options: list[str]) -> list[str]:
    """Runs one round in a process of its own, and returns what went wrong."""
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder, "work")
        work.mkdir()
        sessions.write_models(work)
        settings = {
            "TMPDIR": folder,
            "DEVMEM_MODEL_CACHE_SIZE": "30K",  # room for only some models, so it keeps filling
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
            "MALLOC_PERTURB_": "165",  # so that a use after free gives wrong bytes
            "OPENBLAS_NUM_THREADS": "1",  # its pool comes and goes with forks
        }
        command = [sys.executable, "-X", "faulthandler", "-m", ROUND_MODULE]
        command += [str(seed), str(seconds), str(work), *options]
        with subprocess.Popen(command, env={**os.environ, **settings}) as process:
            try:
                status = process.wait(seconds + GRACE_SECONDS)
                faults = [f"it ended with status {status}"] * bool(status)
            except subprocess.TimeoutExpired:
                process.send_signal(signal.SIGABRT)  # which prints the stacks
                faults = ["it hung"]
        for pid in remains.lasting(lambda: remains.processes(folder), 1 if faults else 30):
            faults.append(f"process {pid} outlived it")
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        left = remains.lasting(lambda: [*{*Path(folder).iterdir()} - {work}], 0 if faults else 30)
        return faults or [f"it left {it} behind" for it in left]


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="in all (default: 60)")
    parser.add_argument("--seed", type=int, help="the first round's (default: a random one)")
    parser.add_argument("--threads", type=int, default=4, help="(default: 4)")
    triton = parser.add_mutually_exclusive_group()
    triton.add_argument("--no-triton", action="store_true", help="leave Triton out")
    triton.add_argument("--no-stubs", action="store_true", help="leave its Python backend out")
    triton.add_argument("--stub-python", metavar="PATH", help="the Python for Triton's models")
    given = parser.parse_args(arguments)
    if not (0 < given.seconds < 10**7 and given.threads > 0):
        parser.error("--seconds and --threads must be positive")

    options = [f"--threads={given.threads}", *["--no-triton"] * given.no_triton]
    options += ["--no-stubs"] * given.no_stubs
    options += [f"--stub-python={given.stub_python}"] * bool(given.stub_python)
    first = random.randrange(10**6) if given.seed is None else given.seed
    rounds = max(round(given.seconds / ROUND_SECONDS), 1)
    seconds = given.seconds / rounds
    for seed in range(first, first + rounds):
        print(f"Seed {seed}: ", end="", flush=True)
        if faults := play_round(seed, seconds, options):
            again = f"--seed={seed} --seconds={seconds:g} {' '.join(options)}"
            print(f"\nFAILED with seed {seed}: {'; '.join(faults)}\nTo try it again: {again}")
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
