"""Shows Triton a model repository under names that are safe to give it.

The Python backend starts each model with `bash -c`, and quotes nothing: not the repository's
path, the model's name, or the few values of its config that are checked here.
"""

from __future__ import annotations

import os
import re
from pathlib import Path

from devmem.triton.errors import InvalidArgumentError, NotFoundError

_PLAIN = re.compile(r"[\w.+@%=:,/-]*", re.ASCII)
_QUOTED = r"""["']?\s*:\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)')"""
_FILENAME = re.compile(rf"default_model_filename{_QUOTED}")
_ENVIRONMENT = re.compile(rf"EXECUTION_ENV_PATH.*?string_value{_QUOTED}", re.DOTALL)
_GROUPS = re.compile(r"""instance_group["']?\s*:?\s*(\[(?:[^\[\]]|\[[^\]]*\])*\]|\{[^}]*\})""")
_NAME = re.compile(rf"\bname{_QUOTED}")


def is_plain(text: str) -> bool:
    """Whether a shell takes `text` as one word that means itself, and the stub can decode it."""
    return _PLAIN.fullmatch(text) is not None


def check_plain(text: str, what: str) -> None:
    if not is_plain(text):
        raise InvalidArgumentError(
            f"{what} {text!r} has a space, a symbol or an accent, and Triton would pass it "
            "to a shell unquoted: rename it with ASCII letters, digits and any of _ . - +"
        )


def check_config(config: str, model: Path | None) -> None:
    """`config` is protobuf text or JSON."""
    names = [it for groups in _GROUPS.findall(config) for it in _NAME.findall(groups)]
    for what, found in (("the file name", _FILENAME.findall(config)), ("the instance name", names)):
        for spellings in found:
            check_plain("".join(spellings), what)
    for spellings in _ENVIRONMENT.findall(config):
        path = "".join(spellings).replace("$$TRITON_MODEL_DIRECTORY", str(model or "."))
        if not path.endswith(".tar.gz"):  # which is unpacked under a plain name
            check_plain(os.path.realpath(path), "the environment")


class Mirror:
    """A folder with a plain path, and in it a link to each model of `source` that is safe."""

    def __init__(self, source: str, path: Path) -> None:
        self.source, self.path = Path(os.path.abspath(source)), path
        if not self.source.is_dir():
            raise NotFoundError(f"the model repository {self.source} is not a folder")
        self.refused: dict[str, str] = {}
        path.mkdir()
        self.refresh()

    def refresh(self) -> None:
        """Triton reads a repository only when it is told to, so this comes just before."""
        safe, refused = set(), {}
        for model in self.source.iterdir() if self.source.is_dir() else ():
            if model.is_dir() and not model.name.startswith("."):
                try:
                    check_plain(model.name, "the model name")
                    for config in model.glob("config.pbtxt"):
                        check_config(config.read_text(errors="replace"), model)
                    safe.add(model.name)
                except InvalidArgumentError as error:
                    refused[model.name] = f"{model}: {error}"
        linked = set(os.listdir(self.path))
        for name in linked - safe:
            (self.path / name).unlink(missing_ok=True)
        for name in safe - linked:
            (self.path / name).symlink_to(self.source / name)
        self.refused = refused
