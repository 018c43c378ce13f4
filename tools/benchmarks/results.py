"""Keeps each measured row in a file, with the code and the machine that it is from. Not a suite."""

from __future__ import annotations

import json
import os
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
FILE = ROOT / ".cache" / "benchmark.jsonl"
PRODUCT = "devmem", "bindings"


class Result(NamedTuple):
    row: str
    """As the benchmark printed it."""
    suite: str
    commit: str
    code: str | None
    """What `product_code` returned."""
    machine: str
    versions: str


def product_code() -> str | None:
    """The hashes of the product's trees, or None if they have uncommitted changes."""
    is_changed = _git("status", "--porcelain", "--", *PRODUCT)
    return None if is_changed else _git("rev-parse", *(f"HEAD:{it}" for it in PRODUCT))


def keep(suite: str, row: str) -> None:
    packages = ["numpy", "onnxruntime", *["tritonserver", "tritonclient"] * (suite == "triton")]
    versions = [f"Python {platform.python_version()}", *(f"{it} {version(it)}" for it in packages)]
    commit = _git("rev-parse", "--short", "HEAD")
    result = Result(row, suite, commit, product_code(), _machine(), ", ".join(versions))
    FILE.parent.mkdir(exist_ok=True)
    with FILE.open("a", encoding="utf-8") as file:
        print(json.dumps(result._asdict()), file=file)


def kept() -> list[Result]:
    """Oldest first."""
    lines = FILE.read_text("utf-8").splitlines() if FILE.exists() else []
    return [Result(**json.loads(it)) for it in lines]


def _machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.machine()
    return f"{os.cpu_count()} logical cores of {processor} under {platform.system()}"


def _git(*arguments: str) -> str:
    command = "git", "--no-optional-locks", *arguments
    return subprocess.check_output(command, cwd=ROOT, text=True).strip()
