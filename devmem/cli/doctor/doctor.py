"""`devmem doctor`: tries each library, and reports what works and how to fix what is missing."""

from __future__ import annotations

import argparse
import contextlib
import importlib.metadata
import json
import os
import platform
import shlex
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import devmem
from devmem._core import cpus
from devmem._discovery import installed, loader, machine, sources
from devmem.cli import console
from devmem.cli.doctor import isolation
from devmem.cli.doctor.libraries import SPECS
from devmem.cli.standin import shim
from devmem.errors import LibraryError, RangeError

_JSON_FORMAT = 1
_INSTALL, _WHEELS = "devmem install", "installed wheels"
_MODEL_KINDS = {
    "devmem": "Functions",
    "onnxruntime": "ONNX models",
    "python": "Python-backend models",
}


def execute(options: argparse.Namespace) -> int:
    system, found = _machine(), {}
    if not options.json:
        rows = [(key.replace("_", " "), value or "none") for key, value in system.items()]
        console.show(*console.table(rows, indent=""))
    for name in dict.fromkeys(options.libraries or SPECS):
        found[name] = examine(name, options.timeout)
        if not options.json:
            console.show("", *describe(name, found[name]))
    if options.json:
        libraries = {name: asdict(it) for name, it in found.items()}
        print(json.dumps({"format": _JSON_FORMAT, **system, "libraries": libraries}, indent=2))

    statuses = {it.status for it in found.values()}
    if options.libraries:
        return int(statuses != {"ok"})
    return int("broken" in statuses or "ok" not in statuses)


def describe(name: str, finding: Finding) -> list[str]:
    """The lines of the report about one library."""
    facts = {
        "version": finding.version,
        "path": finding.path,
        "found by": finding.source,
        "backends" if name == "triton" else "providers": ", ".join(finding.providers),
        "devices": "\n".join(finding.devices),
        **finding.details,  # which may have a fuller text for one of those
    }
    rows = [
        *((key.replace("_", " "), value) for key, value in facts.items()),
        ("problem", finding.problem),
        ("remedy", finding.remedy),
        *(("note", note) for note in finding.notes),
    ]
    lines = [
        ("" if index else key, line)
        for key, text in rows
        for index, line in enumerate((text or "").rstrip().splitlines())
    ]
    return [f"{name}: {finding.status}", *console.table(lines)]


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
        "platform": " ".join(
            [platform.system(), machine.processor(), *platform.libc_ver()]
        ).strip(),
        "numpy": numpy,
        "data_folder": folder,
    }


@dataclass
class Finding:
    """What `doctor` says about one library. The fields are those of `doctor --json`."""

    status: str
    """One of "ok", "no device", "missing" and "broken"."""
    version: str | None = None
    path: str | None = None
    source: str | None = None
    providers: list[str] = field(default_factory=list)
    devices: list[str] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)
    problem: str | None = None
    remedy: str | None = None
    notes: list[str] = field(default_factory=list)


def examine(name: str, timeout: float) -> Finding:
    """Tries the library called `name` in another process, for up to `timeout` seconds."""
    spec, facts = SPECS[name], isolation.probe(name, timeout)
    finding = Finding(**{it.name: facts[it.name] for it in fields(Finding) if it.name in facts})
    finding.problem = isolation.problem(facts)
    is_set = bool(os.environ.get(spec.variable))
    if facts.get("found") is False and not (is_set or finding.path):
        finding.status = "missing"
    if "died" in facts:
        finding.path = finding.path or facts.get("loading")
    if finding.path:
        unreadable: list[loader.Attempt] = []
        copies = _copies(spec, unreadable)
        source = copies.get(os.path.realpath(finding.path), "the system loader")
        finding.source = spec.variable if is_set else source
        finding.notes += [f"{it.source}: {it.outcome}" for it in unreadable]
        finding.notes += _about_other_copies(name, finding, copies)
    if name == "onnxruntime":
        _add_threads(finding)
        _add_shim(finding)
    if name == "triton" and finding.status == "ok":
        _add_backends(finding, facts["faults"], timeout)
    finding.remedy = finding.remedy or _remedy(spec, finding, has_loaded="path" in facts)
    return finding


def _add_backends(finding: Finding, faults: dict[str, str], timeout: float) -> None:
    """Adds devmem's backends to Triton's own, and has a note in place of each that cannot serve."""
    labels = {"devmem": "functions", "onnxruntime": "through devmem"}
    labels.update(dict.fromkeys(finding.providers, "NVIDIA's"))
    if "onnxruntime" not in finding.providers:
        if "devmem" in faults:
            faults["onnxruntime"] = faults["devmem"]
        # It is tried apart, so that its crash is not taken for Triton's.
        elif (status := examine("onnxruntime", timeout).status) != "ok":
            fix = "devmem install" if status == "missing" else "devmem doctor"
            faults["onnxruntime"] = f"ONNX Runtime is {status}: run `{fix} onnxruntime`"
    finding.providers = sorted(labels.keys() - faults.keys())
    finding.details["backends"] = ", ".join(f"{it} ({labels[it]})" for it in finding.providers)
    finding.notes += [f"{_MODEL_KINDS[it]} are unavailable: {faults[it]}" for it in sorted(faults)]


def _add_threads(finding: Finding) -> None:
    try:
        threads, source = cpus.default_threads()
    except RangeError as error:
        finding.problem, finding.remedy = str(error), f"Correct {cpus.VARIABLE}, or unset it."
        finding.status = "broken"
    else:
        finding.details["threads"] = f"{threads or 'one for each physical core'} ({source})"


def _add_shim(finding: Finding) -> None:
    if found := shim.find():
        finding.details["shim"] = (
            f"{' and '.join(found.projects)} {found.version} in {found.folder}"
        )
        if finding.version and not finding.version.startswith(found.version.partition("+")[0]):
            finding.notes.append(
                f"The shim tells pip {found.version}, and the library is {finding.version}. "
                "To update it: devmem shim"
            )
        elif finding.path and os.path.isabs(finding.path) and not found.links_to(finding.path):
            finding.notes.append(
                "The shim's folder lacks this library, where packages such as onnxruntime-genai "
                "look for it. To update it: devmem shim"
            )
    elif shim.is_damaged():
        finding.notes.append("The shim has lost its module. To mend it: devmem shim")


def _copies(spec: loader.Spec, unreadable: list[loader.Attempt]) -> dict[str, str]:
    """Maps the real path of each copy to its source, in the order of the search."""
    copies: dict[str, str] = {}
    for source, paths in loader.searches(spec, unreadable):
        for path in filter(os.path.isabs, paths):
            if not machine.is_foreign(path):
                copies.setdefault(os.path.realpath(path), source)
    return copies


def _about_other_copies(name: str, finding: Finding, copies: dict[str, str]) -> Iterator[str]:
    """A note for each copy that is not in use. Those before the one in use were tried."""
    spec, used = SPECS[name], os.path.realpath(finding.path or "")
    was_tried = finding.source != spec.variable and used in copies
    for path, source in copies.items():
        if path == used:
            was_tried = False
        elif was_tried:
            why = f"{_setting(spec, path)}, then devmem doctor {name}"
            yield f"{path} ({source}) could not be used. To see why: {why}"
        elif source != _INSTALL:
            yield f"{path} ({source}) is not used. To use it: {_setting(spec, path)}"
        elif install := installed.read(folder := installed.folder_of(spec.name)):
            other_way = ", or uninstall that wheel with pip" if finding.source == _WHEELS else ""
            yield (
                f"{install.version} from `devmem install` is not used, because {finding.path} "
                f"({finding.source}) comes first.\n"
                f"To use {install.version}: {_setting(spec, folder)}{other_way}"
            )


def _setting(spec: loader.Spec, value: str) -> str:
    """The shell command that sets the library's variable."""
    if sys.platform == "win32":
        return f'set "{spec.variable}={value}"'
    return f"export {spec.variable}={shlex.quote(value)}"


def _remedy(spec: loader.Spec, finding: Finding, has_loaded: bool) -> str | None:
    if finding.status == "ok":
        return None
    if finding.status == "no device":
        return "It needs an NVIDIA GPU and its driver; in a container, pass the GPU through."
    if finding.source == spec.variable and not has_loaded:
        return f"Correct {spec.variable}, or leave it out to let devmem search."
    if sources.why_no_wheel(spec.name):
        return sources.remedy(spec.name, spec.remedy, spec.variable)
    if finding.source == _WHEELS:
        return f"Uninstall the wheel that has this copy with pip. Then: {spec.remedy}."
    return f"Replace this copy ({spec.remedy}), or set {spec.variable} to another."
