"""A protobuf message that can be changed, and is read only as far as it is asked about."""

from __future__ import annotations

from itertools import islice

from devmem.ort._onnx import wire


class _Field:
    """Where a field lies in `data`, and its content as a Message once that has been asked for."""

    __slots__ = ("data", "encoding", "first", "number", "opened", "start", "stop")

    def __init__(self, data: wire.Data, found: tuple[int, ...]) -> None:
        self.number, self.encoding, self.first, self.start, self.stop = found
        self.data = data
        self.opened: Message | None = None


class Message:
    """The message in `data[start:stop]`. Any method may raise `wire.Malformed`."""

    def __init__(self, data: wire.Data, start: int, stop: int) -> None:
        self._span = data, start, stop
        self._read: list[_Field] | None = None

    @property
    def _fields(self) -> list[_Field]:
        if self._read is None:
            self._read = [_Field(self._span[0], it) for it in wire.fields(*self._span)]
        return self._read

    @property
    def nbytes(self) -> int:
        """Its size before any change."""
        return self._span[2] - self._span[1]

    def has(self, number: int) -> bool:
        return any(it.number == number for it in self._fields)

    def first_numbers(self, count: int) -> set[int]:
        """The numbers of the fields that it starts with, which it need not be read whole for."""
        return {it[0] for it in islice(wire.fields(*self._span), count)}

    def messages(self, number: int) -> list[Message]:
        """The messages in a repeated field. A change to one is a change to this message."""
        found = []
        for it in self._fields:
            if it.number == number and it.encoding == wire.SIZED:
                it.opened = it.opened or Message(it.data, it.start, it.stop)
                found.append(it.opened)
        return found

    def message(self, number: int) -> Message:
        """The message in a single field, or an empty one. Protobuf merges repeats of the field."""
        first, *repeats = self.messages(number) or [Message(b"", 0, 0)]
        for it in repeats:
            first._fields.extend(it._fields)
            self._read = [field for field in self._fields if field.opened is not it]
        return first

    def contents(self, number: int) -> list[bytes]:
        """What each such field held as it was read or added."""
        return [bytes(it.data[it.start : it.stop]) for it in self._fields if it.number == number]

    def texts(self, number: int) -> list[str]:
        return [it.decode(errors="surrogateescape") for it in self.contents(number)]

    def text(self, number: int) -> str:
        return "".join(self.texts(number)[-1:])

    def integers(self, number: int) -> list[int]:
        """The 64-bit signed numbers in a repeated field, whether or not they are packed."""
        packed, at, found = b"".join(self.contents(number)), 0, []
        if packed[-1:] >= b"\x80":
            raise wire.Malformed("a number is cut off")
        while at < len(packed):
            value, at = wire.varint(packed, at)
            found.append((value + 2**63) % 2**64 - 2**63)
        return found

    def integer(self, number: int) -> int:
        return sum(self.integers(number)[-1:])

    def add(self, *fields: bytes) -> None:
        """Appends fields that `wire.field` has encoded."""
        data = b"".join(fields)
        self._fields.extend(_Field(data, it) for it in wire.fields(data, 0, len(data)))

    def set(self, number: int, *values: str) -> None:
        self._read = [it for it in self._fields if it.number != number]
        self.add(*(wire.field(number, it) for it in values))

    def encode(self) -> bytes:
        return b"".join(self._pieces())

    def _pieces(self) -> list[bytes | memoryview]:
        data, start, stop = self._span
        if self._read is None:
            return [data[start:stop]]
        pieces: list[bytes | memoryview] = []
        for it in self._fields:
            if it.opened:
                inner = it.opened._pieces()  # noqa: SLF001
                pieces += wire.header(it.number, sum(map(len, inner))), *inner
            else:
                pieces.append(it.data[it.first : it.stop])
        return pieces
