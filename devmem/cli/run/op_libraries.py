"""`--op-library`: custom operators, from shared libraries and Python files."""

from __future__ import annotations

import os
import sys
import traceback
import types
from collections.abc import Iterable
from pathlib import Path

from devmem import ort
from devmem.cli.console import CommandError, errors_about
from devmem.ort._onnx.model_file import anchored


def add(settings: ort.SessionOptions, paths: Iterable[str]) -> None:
    # A bare name would be looked for on the loader's path, and not in the working directory.
    for path, given in {anchored(it): it for it in paths}.items():
        with errors_about(f"--op-library {given}"):
            if not os.path.isfile(path):
                raise CommandError("there is no such file")
            if path.lower().endswith(".py"):
                settings.add_operators(*_operators_in(path))
            else:
                settings.register_custom_ops_library(path)


def _operators_in(path: str) -> list[ort.Operator]:
    """Runs the file as a module, which may import its neighbours."""
    module = types.ModuleType(f"devmem_op_library_{len(sys.modules)}")
    module.__file__, sys.modules[module.__name__] = path, module
    sys.path.append(os.path.dirname(path))
    try:
        exec(compile(Path(path).read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        where = [f"line {it.lineno}" for it in frames if it.filename == path] or ["it"]
        raise CommandError(f"{where[-1]} raised {type(error).__name__}: {error}") from None
    found = [it for it in vars(module).values() if isinstance(it, ort.Operator)]
    if not found:
        raise CommandError("it has no operator: decorate a top-level function with @ort.operator")
    return found
