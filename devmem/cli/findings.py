"""What a probe's result means for a user: which copy is in use, what is wrong, and the remedy."""

from __future__ import annotations

import contextlib
import os
import shlex
import sys
from dataclasses import dataclass, field, fields
from typing import Any

from devmem import installed, library
from devmem.cli import isolation
from devmem.cli.libraries import SPECS
from devmem.errors import LibraryError

_INSTALL, _WHEELS = "devmem install", "installed wheels"


@dataclass
class Finding:
    """Its fields are those of `doctor --json`."""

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
    spec, facts = SPECS[name], isolation.probe(name, timeout)
    finding = Finding(**{it.name: facts[it.name] for it in fields(Finding) if it.name in facts})
    complaints: list[str] = []
    copies = _copies(spec, complaints)
    is_set = bool(os.environ.get(spec.variable))
    has_loaded = finding.path is not None
    finding.problem = problem(facts)
    if "died" in facts:
        finding.path = finding.path or facts.get("loading")
    elif not has_loaded and finding.problem:  # the loader's message, whose last line is its advice
        tried, _, advice = finding.problem.rpartition("\n")
        finding.problem, finding.remedy = tried or advice, advice.removeprefix("To mend it: ")
        if not (copies or is_set or complaints or _loader_had_one(spec, tried)):
            finding.status = "missing"
    if finding.path:
        found = copies.get(os.path.realpath(finding.path), "the system loader")
        finding.source = spec.variable if is_set else found
    if finding.path:
        finding.notes += complaints + _about_other_copies(name, finding, copies)
    finding.remedy = finding.remedy or _remedy(spec, finding, has_loaded)
    return finding


def problem(facts: dict[str, Any]) -> str | None:
    if "died" not in facts:
        return facts.get("problem")
    is_loading = "loading" in facts and "path" not in facts
    during = f" while loading {facts['loading']}" if is_loading else ""
    return "\n".join([f"the trial {facts['died']}{during}", *facts["last_words"]])


def _copies(spec: library.Spec, complaints: list[str]) -> dict[str, str]:
    """Where each real file was found, in the order of the search."""
    copies: dict[str, str] = {}
    for source, paths in library.searches(spec, complaints.append):
        for path in filter(os.path.isabs, paths):
            copies.setdefault(os.path.realpath(path), source)
    return copies


def _loader_had_one(spec: library.Spec, tried: str) -> bool:
    absent = ": cannot open shared object file"
    starts = [f"the system loader: {soname}" for soname in spec.sonames]
    return any(start + ":" in tried and start + absent not in tried for start in starts)


def _about_other_copies(name: str, finding: Finding, copies: dict[str, str]) -> list[str]:
    spec, used = SPECS[name], os.path.realpath(finding.path or "")
    notes, was_tried = [], finding.source != spec.variable and used in copies
    for path, source in copies.items():
        if path == used:
            was_tried = False
        elif was_tried:
            why = f"{_setting(spec, path)}, then devmem doctor {name}"
            notes.append(f"{path} ({source}) could not be used. To see why: {why}")
        elif source == _INSTALL:
            notes += _about_unused_install(spec, finding)
        else:
            notes.append(f"{path} ({source}) is not used. To use it: {_setting(spec, path)}")
    return notes


def _about_unused_install(spec: library.Spec, finding: Finding) -> list[str]:
    with contextlib.suppress(LibraryError):
        folder = installed.folder_of(spec.name)
        install = installed.read(folder)
        if install:
            other_way = {_WHEELS: "uninstall that wheel with pip"}.get(finding.source or "")
            ways = ", or ".join(filter(None, [_setting(spec, folder), other_way]))
            return [
                f"{install.version} from `devmem install` is not used, because {finding.path} "
                f"({finding.source}) comes first.\nTo use {install.version}: {ways}"
            ]
    return []


def _setting(spec: library.Spec, value: str) -> str:
    if sys.platform == "win32":
        return f'set "{spec.variable}={value}"'
    return f"export {spec.variable}={shlex.quote(value)}"


def _remedy(spec: library.Spec, finding: Finding, has_loaded: bool) -> str | None:
    if finding.status == "ok":
        return None
    if finding.status == "no device":
        return "It needs an NVIDIA GPU and its driver; in a container, pass the GPU through."
    if finding.source == spec.variable and not has_loaded:
        return f"Correct {spec.variable}, or leave it out to let devmem search."
    if finding.source == _WHEELS:
        return f"Uninstall the wheel that has this copy with pip. Then: {spec.remedy}."
    return f"Replace this copy ({spec.remedy}), or set {spec.variable} to another."
