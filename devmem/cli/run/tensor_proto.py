"""Reads an ONNX TensorProto, such as input_0.pb, in two steps: its description, then its data."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any, BinaryIO, cast

import numpy as np
from numpy.typing import NDArray

from devmem import ranges
from devmem._core.blocks import contextmanager
from devmem._tensor import arrays
from devmem._tensor.view import TensorView
from devmem.cli.console import CommandError
from devmem.dtypes import BY_ONNX_CODE, BYTES, INTEGER_KINDS, DataType, integer_limits
from devmem.ort._onnx import wire

# The numbers of its fields in onnx.proto.
_DIMS, _TYPE, _SEGMENT, _FLOATS, _INT32S, _STRINGS, _INT64S = range(1, 8)
_RAW, _DOUBLES, _UINT64S, _LOCATION = 9, 10, 11, 14
_DESCRIPTION = (_DIMS, _TYPE, wire.TENSOR_NAME, wire.TENSOR_EXTERNAL_DATA, _LOCATION)
_LONGEST_DESCRIPTION = 2**17
# Where the elements are, if they are not raw. Every other type is in _INT32S.
_FIELD_OF = {
    **dict.fromkeys((DataType.FLOAT32, DataType.COMPLEX64), _FLOATS),
    **dict.fromkeys((DataType.FLOAT64, DataType.COMPLEX128), _DOUBLES),
    **dict.fromkeys((DataType.UINT32, DataType.UINT64), _UINT64S),
    DataType.INT64: _INT64S,
    BYTES: _STRINGS,
}
_NOT_A_TENSOR = "it is protobuf, and not one whole ONNX tensor: is it a model, or a sequence?"


def starts(start: bytes) -> bool:
    """Whether a file starts with a tensor's first axis, its type, or its packed axes and type."""
    is_packed = len(start) > 2 and start[0] == 0x0A and start[2 + start[1] :].startswith(b"\x10")
    return is_packed or start.startswith((b"\x08", b"\x10"))


class Tensor:
    """The tensor in `file`, which is at `path`. Any fault in it is a CommandError."""

    def __init__(self, file: IO[bytes], path: str) -> None:
        self._data, self._path = wire.FileBytes(cast(BinaryIO, file)), Path(path)
        self._described: dict[int, list[bytes]] = {it: [] for it in _DESCRIPTION}
        self._sizes: dict[int, int] = {}  # of each field, in all
        with _reporting_damage():
            self._walk()
            code = self._number(_TYPE)
            if not code:
                raise CommandError(_NOT_A_TENSOR)
            if code not in BY_ONNX_CODE:
                raise CommandError(f"its elements are of ONNX's type {code}, which devmem lacks")
            self.shape = ranges.shape_of(list(_numbers(b"".join(self._described[_DIMS]))))
        self.name = b"".join(self._described[wire.TENSOR_NAME][-1:]).decode(errors="replace")
        self._type, self._count = BY_ONNX_CODE[code], math.prod(self.shape)
        self._packed_size = ranges.bytes_for(self.shape, self._type.bits)
        self.dtype = self._type.numpy_dtype
        self.nbytes = self._count * self.dtype.itemsize + self._sizes.get(_STRINGS, 0)

    def read(self) -> NDArray[Any]:
        """The elements, in native byte order."""
        with _reporting_damage():
            if self._type is BYTES:
                texts = [it.decode() for it in islice(self._contents(_STRINGS), self._count + 1)]
                self._check(len(texts), self._count)
                return np.array(texts, object).reshape(self.shape)
            data = self._external() if self._number(_LOCATION) else self._inline()
            self._check(len(data), self._packed_size)
            if self._type.bits < 8:
                return arrays.copy_out(TensorView.of_bytes(bytes(data), self.shape, self._type))
            words = np.frombuffer(data, f"<u{self._type.alignment}")
            native = words.astype(words.dtype.newbyteorder("="), copy=False)
            return native.view(self.dtype).reshape(self.shape)

    def _walk(self) -> None:
        room = _LONGEST_DESCRIPTION
        for number, encoding, begin, start, stop in wire.fields(self._data, 0, self._data.size):
            self._sizes[number] = self._sizes.get(number, 0) + stop - start
            room -= stop - begin if number in _DESCRIPTION else 0
            if room < 0 or number == _SEGMENT or (number == _TYPE and encoding != wire.VARINT):
                raise CommandError(_NOT_A_TENSOR)
            if number in _DESCRIPTION:
                self._described[number].append(self._data[start:stop])

    def _number(self, field: int) -> int:
        return [0, *_numbers(b"".join(self._described[field]))][-1]

    def _contents(self, field: int) -> Iterator[bytes]:
        for number, _, _, start, stop in wire.fields(self._data, 0, self._data.size):
            if number == field:
                yield self._data[start:stop]

    def _inline(self) -> bytearray:
        """The elements as raw data. Joined up, a repeated field is the same as a packed one."""
        dtype, data = self._type, bytearray()
        field = _RAW if self._sizes.get(_RAW) else _FIELD_OF.get(dtype, _INT32S)
        for part in self._contents(field):
            data += part
        if field in (_RAW, _FLOATS, _DOUBLES):
            return data
        span, raw = 256**dtype.itemsize, bytearray()
        is_value = dtype.kind in INTEGER_KINDS and dtype.bits >= 8  # and not a pattern of bits
        low, high = integer_limits(dtype) if is_value else (-span // 2, span - 1)
        for number in islice(_numbers(data, is_signed=field != _UINT64S), self._count + 1):
            if not low <= number <= high:
                raise CommandError(f"it is damaged: {number} is not a {dtype}")
            raw += (number % span).to_bytes(dtype.itemsize, "little")
        return raw

    def _external(self) -> bytes:
        entries = map(wire.parse, self._described[wire.TENSOR_EXTERNAL_DATA])
        texts = [{key: bytes(it[-1]).decode() for key, it in entry.items()} for entry in entries]
        facts = {it.get(wire.ENTRY_KEY): it.get(wire.ENTRY_VALUE, "") for it in texts}
        folder, location = self._path.parent.resolve(), facts.get("location", "")
        path = (folder / location).resolve()
        if not (path.is_relative_to(folder) and path.is_file()):
            raise CommandError(f"its data is in {location!r}, which is not a file in its folder")
        offset, size = int(facts.get("offset", 0)), path.stat().st_size
        offset, stop = ranges.extent(offset, int(facts.get("length", self._packed_size)), size)
        self._check(stop - offset, self._packed_size)
        with path.open("rb") as file:
            return wire.FileBytes(file)[offset:stop]

    def _check(self, held: int, needed: int) -> None:
        if held != needed:
            fault = "too little" if held < needed else "too much"
            raise CommandError(f"it is damaged: it has {fault} data for shape {list(self.shape)}")


def _numbers(data: bytes | bytearray, is_signed: bool = True) -> Iterator[int]:
    view, at = memoryview(data), 0
    while at < len(view):
        number, at = wire.varint(view, at)
        yield number - 2**64 if is_signed and number >= 2**63 else number


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise CommandError("it has a string that is not UTF-8") from None
    except (wire.Malformed, IndexError):
        raise CommandError("it starts as an ONNX tensor does, and is damaged or cut off") from None
    except ValueError as error:  # a bad offset, or a shape that this numpy cannot make
        raise CommandError(error) from None
