"""Shows Triton a model repository under names that are safe to give it.

The Python backend starts each model with `bash -c`, and quotes nothing: not the repository's
path, the model's name, or the few values of its config that are checked here.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from devmem.triton import _config
from devmem.triton.errors import InvalidArgumentError, NoRepository

_PLAIN = re.compile(r"[\w.+@%=:,/-]*", re.ASCII)
_REACH_THE_SHELL = {
    ("backend",): "the backend",
    ("runtime",): "the runtime",
    ("defaultmodelfilename",): "the file name",
    ("instancegroup", "name"): "the instance name",
}
_ONNX = {(("backend",), "onnxruntime"), (("platform",), "onnxruntime_onnx")}
_ENVIRONMENT = ("parameters", "executionenvpath", "stringvalue")


def is_plain(text: str) -> bool:
    """Whether a shell takes `text` as one word that means itself, and the stub can decode it."""
    return _PLAIN.fullmatch(text) is not None


def check_plain(text: str, what: str) -> None:
    """Raises InvalidArgumentError, which calls `text` `what`, unless it is plain."""
    if not is_plain(text):
        raise InvalidArgumentError(
            f"{what} {text!r} has a space, a symbol or an accent, and Triton would pass it "
            "to a shell unquoted: rename it with ASCII letters, digits and any of _ . - +"
        )


def may_be_python(fields: Iterable[_config.Field], files: Iterable[object]) -> bool:
    """Whether a model with that config would use the Python backend. `files` are its model.py's."""
    found = {names: value for names, value in fields if value}
    if ("backend",) in found:
        return found["backend",] == "python"
    chosen = found.get(("defaultmodelfilename",))
    return chosen == "model.py" if chosen else ("platform",) not in found and any(files)


def check_config(fields: Iterable[_config.Field], model: Path | None) -> None:
    """Raises if a config has a value that would reach the shell and is not plain.

    `model` is the model's folder, if it has one.
    """
    for names, value in fields:
        if names in _REACH_THE_SHELL:
            check_plain(value, _REACH_THE_SHELL[names])
        elif names == _ENVIRONMENT:
            path = value.replace("$$TRITON_MODEL_DIRECTORY", str(model or "."))
            if not path.endswith(".tar.gz") or os.path.isdir(path):  # else it is unpacked
                check_plain(os.path.realpath(path), "the environment")


def _is_onnx(fields: list[_config.Field], model: Path) -> bool:
    """Whether the model in that folder surely goes to ONNX Runtime, and so to no shell."""
    kinds = {it for it in fields if it[0] in (("backend",), ("platform",), ("runtime",))}
    if kinds or any(names == ("defaultmodelfilename",) for names, _ in fields):
        return bool(kinds) and kinds <= _ONNX
    versions = [it for it in model.iterdir() if it.is_dir() and not it.name.startswith(".")]
    return bool(versions) and all((it / "model.onnx").exists() for it in versions)


class Mirror:
    """A folder at the plain `path`, with a link to each safe model of the repository `source`.

    `refused` says why each of the others was left out, by the model's name. `has_python` is
    whether any model is for the Python backend, and `onnx` has the names of the ONNX models.
    """

    def __init__(self, source: str, path: Path) -> None:
        self.source, self.path = Path(os.path.abspath(source)), path
        if not self.source.is_dir():
            raise NoRepository(f"the model repository {self.source} is not a folder")
        path.mkdir()
        self.refresh()

    def refresh(self) -> None:
        """Brings the links up to date. Call it just before Triton reads the repository."""
        safe, onnx, refused, has_python = set(), set(), {}, False
        for model in self.source.iterdir() if self.source.is_dir() else ():
            if model.is_file():  # which a model may read, and Triton ignores
                safe.add(model.name)
            elif model.is_dir() and not model.name.startswith("."):
                try:
                    texts = (it.read_text(errors="replace") for it in model.glob("config.pbtxt"))
                    fields = list(_config.from_text("".join(texts)))
                    if model.name.isprintable() and _is_onnx(fields, model):
                        onnx.add(model.name)
                    else:
                        check_plain(model.name, "the model name")
                        check_config(fields, model)
                    has_python |= may_be_python(fields, model.glob("*/model.py"))
                    safe.add(model.name)
                except InvalidArgumentError as error:
                    refused[model.name] = f"{model}: {error}"
        linked = set(os.listdir(self.path))
        for name in linked - safe:
            (self.path / name).unlink(missing_ok=True)
        for name in safe - linked:
            (self.path / name).symlink_to(self.source / name)
        self.refused, self.onnx, self.has_python = refused, onnx, has_python
