"""Opens the model that the user named, and describes its inputs and outputs."""

from __future__ import annotations

import logging
import warnings
from collections.abc import Iterable

from devmem import ort
from devmem.cli import console
from devmem.cli.run import op_libraries
from devmem.ort._native.providers import ON_CUDA


class _Log(logging.Handler):
    """Shows each record as one line. The library's quote a model's names as they are."""

    def emit(self, record: logging.LogRecord) -> None:
        console.tell(f"devmem: {record.getMessage().strip()}")


def settings(libraries: list[str], threads: int | None = None) -> ort.SessionOptions:
    """The options for the values of --op-library and --threads."""
    options = ort.SessionOptions()
    if threads:
        options.intra_op_num_threads = threads
    op_libraries.add(options, libraries)
    return options


def load(
    path: str,
    providers: list[str] | None,
    options: ort.SessionOptions,
    cache: str | None = None,
    expose: list[str] | None = None,
) -> ort.InferenceSession:
    """Opens a session. A provider's name may be in any case, and lack "ExecutionProvider"."""
    logging.lastResort = _Log(logging.WARNING)
    ending = "executionprovider"
    known = {it.lower().removesuffix(ending): it for it in ort.get_all_providers()}
    names = [known.get(it.lower().removesuffix(ending), it) for it in providers or ()]
    if ON_CUDA.intersection(names):
        with warnings.catch_warnings(record=True) as caught:  # to keep its list on several lines
            ort.preload_dlls()
        for warning in caught:
            console.tell(*f"devmem: {warning.message}".splitlines())
    options.log_severity_level = 4  # it would log each failure that it also returns
    return ort.InferenceSession(path, options, names or None, cache=cache, expose=expose)


def type_name(node: ort.NodeArg) -> str:
    return "string" if node.type == "tensor(string)" else str(node.dtype or node.type)


def shape_text(shape: Iterable[object]) -> str:
    return f"[{', '.join('?' if it is None else str(it) for it in shape)}]"


def listing(nodes: Iterable[ort.NodeArg]) -> list[str]:
    """A table of names, types and shapes."""
    return console.table(
        (it.name, type_name(it), shape_text(it.shape) if it.dtype or it.shape else "")
        for it in nodes
    )
