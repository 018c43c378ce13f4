"""TensorRT's objects: the one place that makes virtual calls, and judges whether they failed."""

from __future__ import annotations

import contextlib
import ctypes
from collections.abc import Sequence
from ctypes import c_void_p, sizeof
from typing import Any, Callable

from devmem import ranges
from devmem.errors import DataTypeError, RangeError
from devmem.handle import Handle
from devmem.tensorrt import errors
from devmem.tensorrt.api import Api, Slot
from devmem.tensorrt.calls import Call
from devmem.tensorrt.logger import DEFAULT, Logger
from devmem_raw import tensorrt as raw

# A failed factory can return null plus the offset of a base class. No object is this low.
_LOWEST_ADDRESS = 2**16
_MAX_NAME = 4095
_MAX_RANK = len(raw.Dims64().d)

Scope = Callable[[], contextlib.AbstractContextManager[object]]


class Native:
    """Has each method of the class `kind` as an attribute, which raises if an error is logged.

    `keep` keeps the object alive. It is its Handle, or its owner's.
    """

    def __init__(self, api: Api, logger: Logger, kind: str, address: int, keep: object) -> None:
        self.api, self.logger, self.address, self.keep = api, logger, address, keep
        forwards = kind not in api.slots
        self._this = _word(address + sizeof(c_void_p)) if forwards else address
        self._slots = api.slots[f"V{kind[1:]}" if forwards else kind]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        method, logger = self.unchecked(name), self.logger

        def checked(*arguments: object) -> Any:
            call = Call(logger)
            result = call.make(method, *arguments)
            if call.errors:
                raise errors.from_log(name, call.errors)
            return result

        setattr(self, name, checked)
        return checked

    def has(self, method: str) -> bool:
        return method in self._slots

    def unchecked(self, name: str) -> Callable[..., Any]:
        if name not in self._slots:
            raise errors.unsupported(f"{self.api.name} has no {name}: it needs a later release")
        function, this, keep = _virtual(self._this, self._slots[name]), self._this, self.keep
        return lambda *arguments, keep=keep: function(this, *arguments)

    def require(self, what: str, method: str, *arguments: object, call: Call | None = None) -> None:
        """For a method that returns whether it worked."""
        call = call or Call(self.logger)
        if not call.make(self.unchecked(method), *arguments) or call.errors:
            raise errors.from_log(what, call.errors)

    def child(
        self,
        what: str,
        kind: str,
        method: str,
        *arguments: object,
        keep: object = None,
        scope: Scope = contextlib.nullcontext,
    ) -> Native:
        """The new object that `method` returns. It holds this one, and `keep`."""
        factory = self.unchecked(method)
        parents = self.keep, keep
        return new(
            self.api, self.logger, what, kind, factory, *arguments, keep=parents, scope=scope
        )

    def part(self, kind: str, address: int | None) -> Native:
        """An object that this one owns."""
        if not address:
            raise errors.from_log(f"getting an {kind}", ())
        return Native(self.api, self.logger, kind, address, self.keep)

    def read(self) -> bytes:
        """The contents of an IHostMemory. `ctypes.string_at` would stop at 2 GiB."""
        return bytes((ctypes.c_char * self.size()).from_address(self.data()))


def new(
    api: Api,
    logger: Logger,
    what: str,
    kind: str,
    factory: Callable[..., int | None],
    *arguments: object,
    keep: object = None,
    scope: Scope = contextlib.nullcontext,
    strict: bool = True,
) -> Native:
    """The object that `factory` makes. It is destroyed within `scope()`, and before `keep`.

    Unless `strict` is off, a logged error is a failure even if there is an object.
    """
    destroy = api.slots[kind if kind in api.slots else "INoCopy"]["destroy"]

    def release(address: int) -> None:
        with scope():
            Call(DEFAULT).make(_virtual(address, destroy), address)

    def make() -> None:
        address = factory(*arguments) or 0
        handle.value = address if address >= _LOWEST_ADDRESS else None

    handle, call = Handle(release, keep), Call(logger)
    call.make(make)
    if not handle.value or (strict and call.errors):
        raise errors.from_log(what, call.errors)
    return Native(api, logger, kind, handle.value, handle)


def _word(address: int) -> int:
    return c_void_p.from_address(address).value or 0


def _virtual(this: int, slot: Slot) -> Any:
    return slot.prototype(_word(_word(this) + slot.offset))


def c_name(name: Any) -> bytes:
    if not isinstance(name, str):
        raise DataTypeError(f"a tensor's name is a str, not {type(name).__name__}")
    encoded = name.encode(errors="surrogateescape")
    if b"\0" in encoded or len(encoded) > _MAX_NAME:
        raise RangeError(f"a tensor's name has no NUL and at most {_MAX_NAME} bytes: {name[:80]!r}")
    return encoded


def text_of(name: bytes | None) -> str:
    return (name or b"").decode(errors="surrogateescape")


def dims_of(shape: Sequence[int]) -> raw.Dims64:
    """For a shape that has been through `ranges.shape_of`."""
    dims = raw.Dims64(ranges.bounded(len(shape), 0, _MAX_RANK, "the rank of a TensorRT shape"))
    dims.d[: len(shape)] = shape
    return dims


def shape_of(dims: raw.Dims64, name: str) -> tuple[int, ...]:
    if not 0 <= dims.nbDims <= _MAX_RANK:
        raise errors.invalid_state(f"TensorRT cannot work out the shape of {name!r}")
    return tuple(dims.d[: dims.nbDims])
