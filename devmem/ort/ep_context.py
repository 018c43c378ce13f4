"""A provider's compiled data, on its way to or from a function of the user's in place of a file."""

from __future__ import annotations

import ctypes
from ctypes import byref, c_size_t, c_void_p
from functools import partial
from typing import Any, Callable

from devmem import ranges
from devmem._core.handle import Handle
from devmem._core.locks import new_lock
from devmem.ort._native.api import Api
from devmem.ort._native.hooks import Hook, failed
from devmem.ort.errors import OutOfMemory, Refused
from devmem.ort.memory_info import MemoryInfo
from devmem_raw import onnxruntime_data as raw


class _Loan:
    """Memory that may be used, under `lock`, until the callback that was lent it returns."""

    def __init__(self, address: int | None, size: int) -> None:
        self.address, self.size, self.is_over, self.lock = address, size, False, new_lock()

    def check(self) -> None:
        if self.is_over:
            raise Refused("EPContext data is valid only during the callback that is given it")

    def at(self, offset: int, length: int) -> int:
        self.check()
        if self.address is None:
            raise Refused("allocate() must be called before write()")
        if offset + length > self.size:
            raise Refused(f"{length} bytes from offset {offset} do not fit in {self.size}")
        return self.address + offset

    def lend(self, function: Callable[..., object], name: int, wrapper: object) -> None:
        try:
            function(ctypes.string_at(name).decode(errors="surrogateescape"), wrapper)
        finally:
            self.is_over = True
            with self.lock:  # which another thread has, if it is still copying
                pass


class OrtEpContextData:
    """What the function of `ModelCompiler.set_ep_context_data_write_func` is to store.

    It can be read only until that function returns. The constructor's `loan` is internal.
    """

    def __init__(self, loan: _Loan) -> None:
        self._loan = loan

    @property
    def size(self) -> int:
        """How many bytes there are."""
        return self._loan.size

    def read(self, offset: int = 0, length: int | None = None) -> bytes:
        """A copy of `length` bytes from `offset`, by default up to the end.

        Raises RuntimeError if there are not so many, or if the function has returned.
        """
        offset = _size(offset, "offset")
        length = max(self.size - offset, 0) if length is None else _size(length, "length")
        with self._loan.lock:
            return (ctypes.c_char * length).from_address(self._loan.at(offset, length)).raw

    def __reduce__(self) -> str:
        raise TypeError("an OrtEpContextData cannot be pickled")


class OrtEpContextDataBuffer:
    """What the function of `SessionOptions.set_ep_context_data_read_func` is to fill.

    That calls `allocate` once, and then `write`. Both raise RuntimeError once it has returned. The
    constructor's `loan`, `allocate` and `max_size` are internal.
    """

    def __init__(self, loan: _Loan, allocate: Callable[[int], int], max_size: int) -> None:
        self._loan, self._allocate, self._max_size = loan, allocate, max_size

    @property
    def size(self) -> int:
        """How many bytes have been allocated."""
        return self._loan.size

    @property
    def max_size(self) -> int:
        """The most bytes that may be allocated."""
        return self._max_size

    @property
    def is_allocated(self) -> bool:
        """Whether `allocate` has been called."""
        return self._loan.address is not None

    def allocate(self, size: int) -> None:
        """Makes room for `size` bytes. Raises ValueError above `max_size`, or a second time."""
        size, loan = _size(size, "size"), self._loan
        with loan.lock:
            loan.check()
            if self.is_allocated:
                raise Refused("the buffer has already been allocated")
            if size > self._max_size:
                raise Refused(f"{size} bytes exceed the configured maximum size, {self._max_size}")
            loan.address, loan.size = self._allocate(size) if size else 0, size

    def write(self, data: Any, offset: int = 0) -> None:
        """Copies `data`, which is contiguous bytes or an array, to `offset`.

        Raises ValueError if it does not fit in what was allocated.
        """
        offset, given = _size(offset, "offset"), memoryview(data)
        if not given.c_contiguous:
            raise Refused("data must be contiguous")
        with self._loan.lock:
            address = self._loan.at(offset, given.nbytes)
            if given.nbytes:
                place = (ctypes.c_char * given.nbytes).from_address(address)
                memoryview(place).cast("B")[:] = given.cast("B")

    def __reduce__(self) -> str:
        raise TypeError("an OrtEpContextDataBuffer cannot be pickled")


def write_hook(function: Callable[..., object]) -> Hook:
    def write(name: int, address: int, size: int) -> None:
        loan = _Loan(address, size)
        loan.lend(function, name, OrtEpContextData(loan))

    return Hook(write, 4, state_at=0)


def read_hook(api: Api, function: Callable[..., object], most: int) -> Hook:
    return Hook(partial(_read, api, function, most), 5, state_at=0)


def _read(
    api: Api,
    function: Callable[..., object],
    most: int,
    name: int,
    allocator: int,
    address_at: int,
    size_at: int,
) -> int | None:
    address, size = c_void_p.from_address(address_at), c_size_t.from_address(size_at)
    address.value, size.value = None, 0
    memory = MemoryInfo.from_address(api.get(c_void_p, api.AllocatorGetInfo, allocator))
    if not memory.is_cpu_accessible:
        return failed("the provider wants its data in device memory", raw.ORT_INVALID_ARGUMENT)
    loan, owned = _Loan(None, 0), [Handle(partial(api.AllocatorFree, allocator))]

    def allocate(nbytes: int) -> int:
        api.AllocatorAlloc(allocator, nbytes, byref(owned[0]))
        if not owned[0].value:
            raise OutOfMemory(f"the provider's allocator could not supply {nbytes} bytes")
        return owned[0].value

    try:
        loan.lend(function, name, OrtEpContextDataBuffer(loan, allocate, most))
        if loan.address is None:
            return failed("read_func must allocate its output buffer", raw.ORT_INVALID_ARGUMENT)
        size.value, address.value = loan.size, owned[0].disown()
        return None
    finally:
        owned.clear()  # now, since the allocator may not outlive the call, and a traceback may


def _size(value: int, name: str) -> int:
    return ranges.bounded(value, 0, ranges.MAX_BYTES, name)
