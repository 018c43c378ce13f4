"""Takes a model as a path or bytes, and says what a file really is if it fails to load."""

from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Iterator
from typing import BinaryIO, Union

from devmem import ranges
from devmem._core import diagnose
from devmem._tensor.strings import c_string
from devmem.errors import DataTypeError, OrtError
from devmem.ort.errors import InvalidProtobuf, InvalidValue, NoSuchFile

ModelSource = Union[str, "os.PathLike[str]", bytes, bytearray, memoryview]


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


@contextlib.contextmanager
def explaining(source: str | bytes) -> Iterator[None]:
    """Refuses a path with no file, and adds what is wrong with the model to the block's error."""
    if isinstance(source, str):
        _check_exists(source)
    try:
        yield
    except OrtError as error:
        if isinstance(source, bytes):
            explained = _explained(error, "the model given as bytes", io.BytesIO(source))
        elif os.path.isfile(source) and os.access(source, os.R_OK):
            with open(source, "rb") as file:
                explained = _explained(error, source, file)
        else:
            raise
        if explained is error:
            raise
        raise explained from None


def _check_exists(path: str) -> None:
    c_string(path, "a path", InvalidValue)
    if os.path.isdir(path):
        inside = sorted(name for name in os.listdir(path) if name.endswith((".onnx", ".ort")))
        example = f", such as {inside[0]}" if inside else ""
        raise InvalidProtobuf(f"{path} is a folder; name the model file in it{example}")
    if not os.path.exists(path):
        raise NoSuchFile(f"there is no model file at {os.path.abspath(path)}")


def _explained(error: OrtError, name: str, file: BinaryIO) -> OrtError:
    cause = _diagnose(file)
    return (
        type(error)(f"{name} is {cause}. The library says: {error}", error.code) if cause else error
    )


def _diagnose(file: BinaryIO) -> str | None:
    start = file.read(64)
    size = file.seek(0, os.SEEK_END)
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
    needed = _declared_size(file, size)
    if needed > size:
        return f"cut off: it has {size} bytes and needs at least {needed}; fetch it again"
    return None


def _declared_size(file: BinaryIO, size: int) -> int:
    """Where the top-level protobuf fields say that they end, or 0 if they make no sense."""
    position = 0
    for _ in range(10_000):
        if position >= size:
            return position
        file.seek(position)
        try:
            wire_type, value = varint(file) & 7, varint(file)
        except EOFError:
            return size + 1
        if wire_type not in (0, 2):
            break
        position = file.tell() + (value if wire_type == 2 else 0)
    return 0


def field(number: int, *parts: bytes) -> bytes:
    """A protobuf field that holds a string or a message. `number` is below 16."""
    content, head = b"".join(parts), [number << 3 | 2]
    length = len(content)
    while length > 0x7F:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length]) + content


def varint(file: BinaryIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = file.read(1)
        if not byte:
            raise EOFError
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            break
    return value
