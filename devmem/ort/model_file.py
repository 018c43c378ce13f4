"""Loads a model, and says what a file really is when it turns out not to be one."""

from __future__ import annotations

import io
import os
from typing import BinaryIO, Union

from devmem import ranges
from devmem.errors import DataTypeError, OrtError
from devmem.handle import Handle
from devmem.ort.api import Api, c_path
from devmem.ort.errors import InvalidProtobuf, NoSuchFile

ModelSource = Union[str, "os.PathLike[str]", bytes, bytearray, memoryview]

_SIGNATURES = {
    b"version https://git-lfs": "a git-LFS pointer; `git lfs pull` fetches the model",
    b"PK\x03\x04": "a zip archive, such as a PyTorch checkpoint; unpack it or export it to ONNX",
    b"\x1f\x8b": "gzip-compressed; unpack it first",
    b"\x89HDF": "an HDF5 file, such as a Keras model; export it to ONNX",
    b"GGUF": "a GGUF model, and not ONNX",
    b"<": "a web page; download the raw file",
    b"{": "JSON, and not an ONNX model",
}
_IR_VERSION_TAG = b"\x08"  # ModelProto's first field


def retained(source: ModelSource) -> ModelSource:
    """The source in a form that cannot change. With some options the library goes on reading it."""
    if isinstance(source, (bytes, bytearray, memoryview)):
        ranges.bounded(memoryview(source).nbytes, 0, ranges.MAX_INT, "the size of a model in bytes")
        return bytes(source)
    if not isinstance(source, (str, os.PathLike)):
        raise DataTypeError(f"a model is a path or bytes, not {type(source).__name__}")
    return os.fsdecode(source)


def anchored(path: str) -> str:
    """Absolute. `abspath` would also drop "..", which after a link leads somewhere else."""
    return path if os.path.isabs(path) else os.path.join(os.getcwd(), path)


def load(api: Api, source: ModelSource, options: Handle, keep: object) -> Handle:
    """The native session for a `retained` source. It holds `keep`."""
    if isinstance(source, (bytes, bytearray, memoryview)):
        try:
            create = api.CreateSessionFromArray
            return api.new("Session", create, api.env, source, len(source), options, keep=keep)
        except OrtError as error:
            raise _explained(error, "the model given as bytes", io.BytesIO(source)) from None

    encoded, path = c_path(source), os.fsdecode(source)
    if os.path.isdir(path):
        inside = sorted(name for name in os.listdir(path) if name.endswith((".onnx", ".ort")))
        example = f", such as {inside[0]}" if inside else ""
        raise InvalidProtobuf(f"{path} is a folder; name the model file in it{example}")
    if not os.path.exists(path):
        raise NoSuchFile(f"there is no model file at {os.path.abspath(path)}")
    try:
        return api.new("Session", api.CreateSession, api.env, encoded, options, keep=keep)
    except OrtError as error:
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            raise
        with open(path, "rb") as file:
            raise _explained(error, path, file) from None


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
    for signature, cause in _SIGNATURES.items():
        if start.lstrip().startswith(signature):
            return cause
    if not start.startswith(_IR_VERSION_TAG):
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
            wire_type, value = _varint(file) & 7, _varint(file)
        except EOFError:
            return size + 1
        if wire_type not in (0, 2):
            break
        position = file.tell() + (value if wire_type == 2 else 0)
    return 0


def field(number: int, *parts: bytes) -> bytes:
    """A protobuf field of under 128 bytes, for the tiny models that devmem writes itself."""
    return bytes([number << 3 | 2, sum(map(len, parts))]) + b"".join(parts)


def _varint(file: BinaryIO) -> int:
    value = 0
    for shift in range(0, 70, 7):
        byte = file.read(1)
        if not byte:
            raise EOFError
        value |= (byte[0] & 0x7F) << shift
        if byte[0] < 0x80:
            break
    return value
