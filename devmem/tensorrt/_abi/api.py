"""The loaded library: its release, its vtables, and the libraries that come with it."""

from __future__ import annotations

import ctypes
import importlib
import os
from ctypes import addressof
from typing import Any, Callable, NamedTuple

from devmem._core import callbacks
from devmem._core.cpython import keep_forever
from devmem._discovery import loader
from devmem.errors import LibraryError
from devmem.tensorrt._abi import calls, releases
from devmem.tensorrt._abi.interfaces import Interface
from devmem_raw import tensorrt as raw


class VtableSlot(NamedTuple):
    """Where a virtual method's address is in its vtable, in bytes, and the method's ctypes type."""

    offset: int
    prototype: Any


class Api:
    """A loaded TensorRT: its C functions, and the vtable slots of its release by class and method.

    The constructor calls no virtual method, so an unknown release is refused before it can crash.
    `logger` is the address of the one ILogger that TensorRT is ever given.
    """

    def __init__(self, dll: ctypes.CDLL) -> None:
        self.functions = raw.Functions(dll)
        self.version = self._read_version()
        self.release = self.version[0], self.version[1]
        self.name = releases.name_of(self.release)
        layout = importlib.import_module(f"devmem_raw.{releases.raw_module_of(self.release)}")
        self._vtables = {
            name.removesuffix("_vtable"): struct
            for name, struct in {**vars(raw), **vars(layout)}.items()
            if name.endswith("_vtable")
        }
        self.slots = {name: _slots_of(struct) for name, struct in self._vtables.items()}
        path = dll._name  # noqa: SLF001
        self._folder = os.path.dirname(os.path.realpath(path) if os.path.isabs(path) else path)
        self._interfaces: dict[str, Interface] = {}
        self.logger = addressof(keep_forever(self.implement("ILogger", log=calls.log)))
        # The library keeps the first logger that it is given, and its static destructors may log.
        holder = ctypes.cast(self.functions.getInferLibVersion, ctypes.c_void_p).value or 0
        callbacks.outlive_python(self._interfaces["ILogger"].callbacks["log"], holder)

    def implement(self, name: str, **methods: Callable[..., Any]) -> ctypes.c_void_p:
        """A C++ object of the interface `name`, whose virtual methods are the Python `methods`.

        The vtable is made once for each interface, so later calls must pass the same `methods`.
        """
        if name not in self._interfaces:
            self._interfaces[name] = Interface(name, self._vtables[name], **methods)
        return self._interfaces[name].new()

    def companion(self, stem: str, rtx_stem: str | None = None) -> raw.Functions:
        """Loads the ONNX parser or the plugins: `lib{stem}`, or `lib{rtx_stem}` for TensorRT-RTX.

        It must be beside the main library, since a copy from another release has other slots.
        """
        stem = rtx_stem if rtx_stem and releases.is_rtx(self.release) else stem
        path = os.path.join(self._folder, f"lib{stem}.so.{self.release[0]}")
        try:
            return raw.Functions(loader.open_library(path))
        except OSError as error:
            raise LibraryError(f"cannot load lib{stem}, a part of {self.name}: {error}") from None

    def _read_version(self) -> tuple[int, ...]:
        if not hasattr(self.functions, "getInferLibMajorVersion"):  # which came with TensorRT 10
            major, rest = divmod(self.functions.getInferLibVersion(), 1000)
            return major, rest // 100
        parts = ("Major", "Minor", "Patch", "Build")
        return tuple(getattr(self.functions, f"getInferLib{it}Version")() for it in parts)


def _slots_of(vtable: Any) -> dict[str, VtableSlot]:
    return {
        method: VtableSlot(getattr(vtable, method).offset, prototype)
        for method, prototype in vtable._fields_
        if not method.startswith("unused")
    }


LIBRARY = loader.Once(loader.TENSORRT, Api)


def get_api() -> Api:
    """The process's TensorRT, which is loaded on first use. Raises LibraryError."""
    releases.check_platform()
    return LIBRARY.get()
