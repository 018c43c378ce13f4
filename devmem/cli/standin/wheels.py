"""The files of the shim, and of the empty packages that give it other names."""

from __future__ import annotations

import base64
import hashlib
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from devmem.cli import signals
from devmem.cli.standin.exec import STARTUP
from devmem.ort._standin import CAPI, PACKAGE, distribution, names, subpackages

MODULE = f"{PACKAGE}/__init__.py"
GENERATOR = "Generator: devmem\n"
"""The line of a WHEEL file by which these packages are known. Installed shims have it."""
_WHEEL = f"Wheel-Version: 1.0\n{GENERATOR}Root-Is-Purelib: true\nTag: py3-none-any\n"
_ANY_NAME = "from typing import Any\n\ndef __getattr__(name: str) -> Any: ...\n"


def files(
    project: str, contents: Mapping[str, bytes], links: Iterable[str] = (), **extra: str
) -> dict[str, bytes]:
    """The files of `project` by path: `contents`, and a dist-info folder with `extra` ones.

    Its RECORD also lists the paths `links`. That and WHEEL come first, so that a package which
    was written only in part can be removed.
    """
    info = f"{_stem(project)}.dist-info"
    texts = {"WHEEL": _WHEEL, "METADATA": distribution.metadata(project), **extra}
    texts |= {"top_level.txt": f"{PACKAGE}\n"} if contents else {}
    found = {f"{info}/{name}": text.encode() for name, text in texts.items()} | {**contents}
    rows = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in found.items()]
    rows += [f"{path},,\n" for path in (*links, f"{info}/RECORD")]
    return {f"{info}/WHEEL": b"", f"{info}/RECORD": "".join(rows).encode()} | found


def write(project: str, folder: Path) -> Path:
    """Writes a wheel. The same version always gives the same bytes, as lock files record a hash."""
    path = folder / f"{_stem(project)}-py3-none-any.whl"
    members = files(project, package() if project == PACKAGE else {})
    with signals.replacing(str(path)) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in reversed(members.items()):  # a wheel's metadata goes at its end
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16  # Unix's rw-r--r--
            archive.writestr(member, data)
    return path


def package(wheel_folder: Path | None = None) -> dict[str, bytes]:
    """The module and its stubs, which take their names from devmem and so follow its upgrades.

    Editors get the subpackages as copies from `wheel_folder`, or else as stubs with no names.
    """
    # Read as text, so that a clone with Windows line endings gives the same bytes.
    found = {MODULE: (STARTUP / "onnxruntime.py").read_text("utf-8"), f"{PACKAGE}/py.typed": ""}
    for module, stub in names.STUBS.items():
        path = module.replace(".", "/") + "/__init__" * (module in (PACKAGE, CAPI))
        below = (it.rpartition(".") for it in names.STUBS)
        lines = [f"from {names.__package__}.stubs.{stub} import *"]
        own = "__version__" if module == PACKAGE else "NotImplemented"  # which `*` leaves out
        lines += [f"from {names.__package__}.stubs.{stub} import {own} as {own}"]
        lines += [f"from . import {it} as {it}" for parent, _, it in below if parent == module]
        found[f"{path}.pyi"] = "".join(f"{it}\n" for it in lines)
    found |= {f"{PACKAGE}/capi/{it}.pyi": _ANY_NAME for it in subpackages.CAPI_MODULES}
    contents = {path: text.encode() for path, text in found.items()}
    for name in subpackages.NAMES:
        paths = sorted((wheel_folder / name).rglob("*")) if wheel_folder else ()
        copies = {
            f"{PACKAGE}/{it.relative_to(wheel_folder or '').as_posix()}": it.read_bytes()
            for it in paths
            if it.is_file() and it.suffix != ".pyc" and "," not in it.name
        }
        contents |= copies or {f"{PACKAGE}/{name}/__init__.pyi": _ANY_NAME.encode()}
    return contents


def _stem(project: str) -> str:
    return f"{project.replace('-', '_')}-{distribution.version()}"


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
