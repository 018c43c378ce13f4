"""The files of the shim, and of the empty packages that give it other names."""

from __future__ import annotations

import base64
import hashlib
import zipfile
from collections.abc import Iterable
from pathlib import Path

from devmem.cli import signals
from devmem.cli.standin.exec import STARTUP
from devmem.ort._standin import CAPI, PACKAGE, distribution, names, subpackages

MODULE = f"{PACKAGE}/__init__.py"
GENERATOR = "Generator: devmem\n"
"""The line of a WHEEL file by which these packages are known. Installed shims have it."""
_WHEEL = f"Wheel-Version: 1.0\n{GENERATOR}Root-Is-Purelib: true\nTag: py3-none-any\n"
_ANY_NAME = "from typing import Any\n\ndef __getattr__(name: str) -> Any: ...\n"


def files(project: str, links: Iterable[str] = (), **extra: str) -> dict[str, bytes]:
    """The files of `project` by path, with `extra` ones in its dist-info folder.

    Its RECORD also lists the paths `links`. That and WHEEL come first, so that a package which
    was written only in part can be removed.
    """
    info = f"{_stem(project)}.dist-info"
    texts = {"WHEEL": _WHEEL, "METADATA": distribution.metadata(project), **extra}
    texts = {f"{info}/{name}": text for name, text in texts.items()}
    if project == PACKAGE:
        texts |= {f"{info}/top_level.txt": f"{PACKAGE}\n", **_package()}
    wheel, *rest = contents = [(path, text.encode()) for path, text in texts.items()]
    rows = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in contents]
    rows += [f"{path},,\n" for path in (*links, f"{info}/RECORD")]
    return dict([wheel, (f"{info}/RECORD", "".join(rows).encode()), *rest])


def write(project: str, folder: Path) -> Path:
    """Writes a wheel. The same version always gives the same bytes, as lock files record a hash."""
    path = folder / f"{_stem(project)}-py3-none-any.whl"
    with signals.replacing(str(path)) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in reversed(files(project).items()):  # a wheel's metadata goes at its end
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o100644 << 16  # Unix's rw-r--r--
            archive.writestr(member, data)
    return path


def _package() -> dict[str, str]:
    """The module, and stubs. Those take their names from devmem, and so follow its upgrades."""
    # Read as text, so that a clone with Windows line endings gives the same bytes.
    found = {MODULE: (STARTUP / "onnxruntime.py").read_text("utf-8"), f"{PACKAGE}/py.typed": ""}
    for module, stub in names.STUBS.items():
        path = module.replace(".", "/") + "/__init__" * (module in (PACKAGE, CAPI))
        below = (it.rpartition(".") for it in names.STUBS)
        lines = [f"from {names.__package__}.stubs.{stub} import *"]
        lines += [f"from . import {it} as {it}" for parent, _, it in below if parent == module]
        found[f"{path}.pyi"] = "".join(f"{it}\n" for it in lines)
    found |= {f"{PACKAGE}/{it}/__init__.pyi": _ANY_NAME for it in subpackages.NAMES}
    return found | {f"{PACKAGE}/capi/{it}.pyi": _ANY_NAME for it in subpackages.CAPI_MODULES}


def _stem(project: str) -> str:
    return f"{project.replace('-', '_')}-{distribution.version()}"


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
