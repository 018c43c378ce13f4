"""Reads and writes protobuf, the encoding of an ONNX model."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import BinaryIO, Union

# The numbers of fields in onnx.proto, each named for its message and then for itself.
MODEL_IR_VERSION, MODEL_GRAPH, MODEL_OPSET = 1, 7, 8
MODEL_PRODUCER, MODEL_DOMAIN, MODEL_DOC, MODEL_METADATA, GRAPH_DOC = 2, 4, 6, 14, 10
OPSET_DOMAIN, OPSET_VERSION = 1, 2
GRAPH_NODE, GRAPH_NAME, GRAPH_INITIALIZER, GRAPH_INPUT, GRAPH_OUTPUT = 1, 2, 5, 11, 12
GRAPH_VALUE_INFO, GRAPH_SPARSE, SPARSE_VALUES, SPARSE_INDICES = 13, 15, 1, 2
MODEL_FUNCTION, FUNCTION_NAME, FUNCTION_NODE = 25, 1, 7
NODE_INPUT, NODE_OUTPUT, NODE_NAME, NODE_OP_TYPE, NODE_ATTRIBUTE, NODE_DOMAIN = 1, 2, 3, 4, 5, 7
ATTRIBUTE_NAME, ATTRIBUTE_FLOAT, ATTRIBUTE_INT, ATTRIBUTE_STRING, ATTRIBUTE_TENSOR = 1, 2, 3, 4, 5
ATTRIBUTE_GRAPH, ATTRIBUTE_FLOATS, ATTRIBUTE_INTS, ATTRIBUTE_STRINGS = 6, 7, 8, 9
ATTRIBUTE_GRAPHS, ATTRIBUTE_TYPE, ATTRIBUTE_SPARSE = 11, 20, 22
TENSOR_AXIS, TENSOR_TYPE, TENSOR_NAME, TENSOR_EXTERNAL_DATA = 1, 2, 8, 13
ENTRY_KEY, ENTRY_VALUE = 1, 2
VALUE_NAME, VALUE_TYPE = 1, 2
TYPE_TENSOR, TYPE_SEQUENCE, TYPE_ELEMENT, TYPE_SHAPE = 1, 4, 1, 2
SHAPE_AXIS, AXIS_LENGTH, AXIS_SYMBOL = 1, 1, 2

# How a field's content is encoded.
VARINT, FIXED_64, SIZED, FIXED_32 = 0, 1, 2, 5
_LONGEST_HEADER, _WINDOW = 20, 2**12


class Malformed(ValueError):
    """The bytes are not protobuf."""


class CutOff(Malformed):
    """A field goes on past the end of its message, to the offset `needed` at least."""

    def __init__(self, needed: int) -> None:
        self.needed = needed


class FileBytes:
    """A file that is sliced as bytes are, and read only where it is sliced.

    A mapping would do the same, but would crash if another process cut the file short.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file, self.size = file, file.seek(0, os.SEEK_END)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, span: slice) -> bytes:
        self._file.seek(span.start)
        return self._file.read(span.stop - span.start)


Data = Union[bytes, memoryview, FileBytes]
Message = dict[int, list[memoryview]]


def fields(data: Data, start: int, stop: int) -> Iterator[tuple[int, ...]]:
    """Walks the message in `data[start:stop]`, without reading the contents of its fields.

    For each field, it gives the number, the encoding, and the offsets at which the field begins,
    its content begins, and both end. Raises Malformed.
    """
    position = base = reread_at = start
    while position < stop:
        if position >= reread_at:
            base, window = position, data[position : min(position + _WINDOW, stop)]
            reread_at = position + _WINDOW - _LONGEST_HEADER
        at = position - base
        try:
            tag, at = (window[at], at + 1) if window[at] < 0x80 else varint(window, at)
            encoding = tag & 7
            if tag < 8 or encoding not in (SIZED, VARINT, FIXED_64, FIXED_32):
                raise Malformed(f"there is no protobuf field at offset {position}")
            if encoding == SIZED:
                length, at = (window[at], at + 1) if window[at] < 0x80 else varint(window, at)
            elif encoding == VARINT:
                length = varint(window, at)[1] - at
            else:
                length = 8 if encoding == FIXED_64 else 4
        except IndexError:
            raise CutOff(stop + 1) from None
        end = base + at + length
        if end > stop:
            raise CutOff(end)
        yield tag >> 3, encoding, position, base + at, end
        position = end


def parse(message: bytes | memoryview) -> Message:
    """The strings and the nested messages in `message`, by field number. Raises Malformed."""
    view, found = memoryview(message), dict[int, list[memoryview]]()
    for number, encoding, _, start, stop in fields(view, 0, len(view)):
        if encoding == SIZED:
            found.setdefault(number, []).append(view[start:stop])
    return found


def texts(message: Message, number: int) -> list[str]:
    return [str(it, "utf-8", "surrogateescape") for it in message.get(number, ())]


def names(graph: Message, group: int, name: int) -> list[str]:
    """The text in the field `name` of each message in the field `group`."""
    return [it for member in graph.get(group, ()) for it in texts(parse(member), name)]


def operator(node: Message) -> str:
    """A node's type, after its domain and a dot if it has one."""
    return ".".join([*filter(None, texts(node, NODE_DOMAIN)), *texts(node, NODE_OP_TYPE)])


def field(number: int, value: int | str | bytes, *more: bytes) -> bytes:
    """One field: a number from 0 up, a string, or a message that consists of the given fields."""
    if isinstance(value, int):
        return _encoded(number << 3 | VARINT) + _encoded(value)
    first = value.encode(errors="surrogateescape") if isinstance(value, str) else value
    content = b"".join([first, *more])
    return header(number, len(content)) + content


def header(number: int, length: int) -> bytes:
    """What comes before the content of a string or a message."""
    return _encoded(number << 3 | SIZED) + _encoded(length)


def varint(data: bytes | memoryview, at: int) -> tuple[int, int]:
    """The number at offset `at`, and the offset after it."""
    value = shift = 0
    while (byte := data[at]) & 0x80:
        value, shift, at = value | (byte & 0x7F) << shift, shift + 7, at + 1
        if shift > 63:
            raise Malformed("a number is longer than ten bytes")
    return value | byte << shift, at + 1


def _encoded(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _encoded(value >> 7)
