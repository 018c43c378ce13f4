"""Opens the model that the user named."""

from __future__ import annotations

from collections.abc import Iterable

from devmem import ort
from devmem.cli import console


def load(
    path: str, providers: list[str] | None, options: ort.SessionOptions
) -> ort.InferenceSession:
    """A provider's name may be in any case, and may leave out "ExecutionProvider"."""
    ending = "executionprovider"
    known = {it.lower().removesuffix(ending): it for it in ort.get_all_providers()}
    names = [known.get(it.lower().removesuffix(ending), it) for it in providers or ()]
    options.log_severity_level = 4  # it would log each failure that it also returns
    return ort.InferenceSession(path, options, names or None)


def type_of(node: ort.NodeArg) -> str:
    return "string" if node.type == "tensor(string)" else str(node.dtype or node.type)


def shape_text(shape: Iterable[object]) -> str:
    return f"[{', '.join('?' if it is None else str(it) for it in shape)}]"


def listing(nodes: Iterable[ort.NodeArg]) -> list[str]:
    return console.table(
        (it.name, type_of(it), shape_text(it.shape) if it.dtype or it.shape else "") for it in nodes
    )
