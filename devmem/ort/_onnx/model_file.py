"""Takes a model as a path or bytes, and says what a file really is if it fails to load."""

from __future__ import annotations

import contextlib
import io
import os
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Union

from devmem import ranges
from devmem._core import diagnose
from devmem._core.blocks import contextmanager
from devmem._core.text import c_string
from devmem.errors import DataTypeError, OrtError
from devmem.ort._onnx import wire
from devmem.ort.errors import InvalidProtobuf, InvalidValue, NoSuchFile

ModelSource = Union[str, os.PathLike[str], bytes, bytearray, memoryview]
ML = "ai.onnx.ml"
LIBRARY_SAYS = ". The library says: "


def retained(source: ModelSource) -> str | bytes:
    """The model as a str or as bytes, which cannot change while the library reads them."""
    if isinstance(source, (bytes, bytearray, memoryview)):
        ranges.bounded(memoryview(source).nbytes, 0, ranges.MAX_INT, "the size of a model in bytes")
        return bytes(source)
    if not isinstance(source, (str, os.PathLike)):
        raise DataTypeError(f"a model is a path or bytes, not {type(source).__name__}")
    return os.fsdecode(source)


def anchored(path: str) -> str:
    """`path` made absolute. `abspath` would also drop "..", which is wrong after a link."""
    return path if os.path.isabs(path) else os.path.join(os.getcwd(), path)


@contextmanager
def opened(source: ModelSource) -> Iterator[wire.FileBytes]:
    """The contents of a model. Raises OSError unless it is bytes or a regular file."""
    if isinstance(source, str) and not os.path.isfile(source):  # such as a pipe, which reads once
        raise FileNotFoundError(source)
    with open(source, "rb") if isinstance(source, str) else io.BytesIO(bytes(source)) as file:  # type: ignore[arg-type]
        yield wire.FileBytes(file)


@contextmanager
def explaining(source: str | bytes) -> Iterator[None]:
    """Refuses a path with no file, and adds what is wrong with the model to the block's error."""
    if isinstance(source, str):
        check_exists(source)
    try:
        yield
    except OrtError as error:
        name, cause = "the model given as bytes" if isinstance(source, bytes) else source, None
        with contextlib.suppress(OSError), opened(source) as data:
            cause = _diagnose(data)
        if cause is None:
            raise
        raise type(error)(f"{name} is {cause}{LIBRARY_SAYS}{error}", error.code) from None


def imports_ml(source: str | bytes) -> bool:
    """Whether the model may use the operators of classical machine learning."""
    with contextlib.suppress(OSError, ValueError), opened(source) as data:
        for number, _, _, start, stop in islice(wire.fields(data, 0, data.size), 1000):
            if number == wire.MODEL_OPSET and ML.encode() in data[start : min(stop, start + 64)]:
                return True
    return False


def check_exists(path: str) -> None:
    """Raises an OrtError if `path` is a folder, or is not there."""
    c_string(path, "a path", InvalidValue)
    if os.path.isdir(path):
        inside = sorted(name for name in os.listdir(path) if name.endswith((".onnx", ".ort")))
        example = f", such as {inside[0]}" if inside else ""
        raise InvalidProtobuf(f"{path} is a folder; name the model file in it{example}")
    if not os.path.exists(path):
        raise NoSuchFile(f"there is no model file at {os.path.abspath(path)}")


def _diagnose(data: wire.FileBytes) -> str | None:
    """What is wrong with a file that failed to load, as the words after "it is", if known."""
    start = data[0:64]
    if not start:
        return "empty"
    if start[4:8] == b"ORTM":  # the library's own format, which is not protobuf
        return None
    if cause := diagnose.file_type(start):
        return cause
    if start.lstrip().startswith(b"{"):
        return "JSON, and not an ONNX model"
    if not start.startswith(diagnose.ONNX):
        return f"not an ONNX model: it starts with {start[:16]!r}"
    try:
        deque(islice(wire.fields(data, 0, data.size), 10_000), 0)  # a model has few at its top
    except wire.CutOff as cut:
        return f"cut off: it has {data.size} bytes and needs at least {cut.needed}; fetch it again"
    except wire.Malformed:
        if data[data.size - 1 : data.size] == b"\0":
            return "damaged: it ends in zeros, as an unfinished download may; fetch it again"
    return None
