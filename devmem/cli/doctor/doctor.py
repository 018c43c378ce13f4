"""`devmem doctor`: tries each library, and reports what works and what would mend the rest."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import importlib.metadata
import json
import platform
import sys
from typing import Any

import devmem
from devmem._discovery import installed
from devmem._discovery.machine import processor
from devmem.cli import console
from devmem.cli.doctor import findings
from devmem.cli.doctor.libraries import SPECS
from devmem.errors import LibraryError

_JSON_FORMAT = 1


def execute(options: argparse.Namespace) -> int:
    machine, found = _machine(), {}
    if not options.json:
        rows = [(key.replace("_", " "), value or "none") for key, value in machine.items()]
        console.show(*console.table(rows, indent=""))
    for name in dict.fromkeys(options.libraries or SPECS):
        found[name] = findings.examine(name, options.timeout)
        if not options.json:
            console.show("", *describe(name, found[name]))
    if options.json:
        libraries = {name: dataclasses.asdict(it) for name, it in found.items()}
        print(json.dumps({"format": _JSON_FORMAT, **machine, "libraries": libraries}, indent=2))

    statuses = {it.status for it in found.values()}
    if options.libraries:
        return int(statuses != {"ok"})
    return int("broken" in statuses or "ok" not in statuses)


def describe(name: str, finding: findings.Finding) -> list[str]:
    """The lines of the report about one library."""
    rows = [
        ("version", finding.version),
        ("path", finding.path),
        ("found by", finding.source),
        ("backends" if name == "triton" else "providers", ", ".join(finding.providers)),
        ("devices", "\n".join(finding.devices)),
        *((key.replace("_", " "), value) for key, value in finding.details.items()),
        ("problem", finding.problem),
        ("remedy", finding.remedy),
        *(("note", note) for note in finding.notes),
    ]
    return [f"{name}: {finding.status}", *console.table((key, it) for key, it in rows if it)]


def _machine() -> dict[str, Any]:
    numpy = folder = None
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        numpy = importlib.metadata.version("numpy")
    with contextlib.suppress(LibraryError):
        folder = installed.data_folder()
    return {
        "devmem": devmem.__version__,
        "python": f"{platform.python_implementation()} {platform.python_version()}",
        "executable": sys.executable,
        "platform": " ".join([platform.system(), processor(), *platform.libc_ver()]).strip(),
        "numpy": numpy,
        "data_folder": folder,
    }
