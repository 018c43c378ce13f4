"""Shows Triton a model repository under names that are safe to give it.

The Python backend starts each model with `bash -c`, and quotes nothing: not the repository's
path, the model's name, or the few values of its config that are checked here.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from devmem.triton._python_backend import config
from devmem.triton.errors import InvalidArgumentError, NoRepository

_PLAIN = re.compile(r"[\w.+@%=:,/-]*", re.ASCII)
_REACH_THE_SHELL = {
    ("backend",): "the backend",
    ("runtime",): "the runtime",
    ("defaultmodelfilename",): "the file name",
    ("instancegroup", "name"): "the instance name",
}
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


def check_config(fields: Iterable[config.Field], model: Path | None) -> None:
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


class Mirror:
    """A folder at the plain `path`, with a link to each safe model of the repository `source`.

    `refused` says why each of the others was left out, by the model's name.
    """

    def __init__(self, source: str, path: Path) -> None:
        self.source, self.path = Path(os.path.abspath(source)), path
        if not self.source.is_dir():
            raise NoRepository(f"the model repository {self.source} is not a folder")
        path.mkdir()
        self.refresh()

    def refresh(self) -> None:
        """Brings the links up to date. Call it just before Triton reads the repository."""
        safe, refused = set(), {}
        for model in self.source.iterdir() if self.source.is_dir() else ():
            if model.is_file():  # which a model may read, and Triton ignores
                safe.add(model.name)
            elif model.is_dir() and not model.name.startswith("."):
                try:
                    check_plain(model.name, "the model name")
                    for file in model.glob("config.pbtxt"):
                        check_config(config.from_text(file.read_text(errors="replace")), model)
                    safe.add(model.name)
                except InvalidArgumentError as error:
                    refused[model.name] = f"{model}: {error}"
        linked = set(os.listdir(self.path))
        for name in linked - safe:
            (self.path / name).unlink(missing_ok=True)
        for name in safe - linked:
            (self.path / name).symlink_to(self.source / name)
        self.refused = refused
