"""The loaded library: its release, its tables, and the libraries that come with it."""

from __future__ import annotations

import atexit
import ctypes
import importlib
import os
from ctypes import addressof
from typing import Any, Callable, NamedTuple

from devmem import library
from devmem.errors import LibraryError
from devmem.handle import keep_forever
from devmem.library import PathLike
from devmem.tensorrt import calls, releases
from devmem.tensorrt.interfaces import Interface
from devmem_raw import tensorrt as raw


class Slot(NamedTuple):
    offset: int
    prototype: Any


class Api:
    """Making one calls C functions alone, so an unknown release is refused before any harm."""

    def __init__(self, dll: ctypes.CDLL) -> None:
        self.functions = raw.Functions(dll)
        self.version = self._read_version()
        self.release = self.version[0], self.version[1]
        self.name = releases.name_of(self.release)
        self.slots: dict[str, dict[str, Slot]] = {}
        self._vtables: dict[str, Any] = {}
        for layer in releases.layers_of(self.release):
            for name, struct in vars(importlib.import_module(f"devmem_raw.{layer}")).items():
                if name.endswith("_vtable"):
                    self._add(name.removesuffix("_vtable"), struct)
        self._path = os.path.realpath(dll._name) if os.path.isabs(dll._name) else dll._name
        self._interfaces: dict[str, Interface] = {}
        self.logger = addressof(keep_forever(self.implement("ILogger", log=calls.log)))
        atexit.register(_Silencer(self._interfaces["ILogger"]))

    def implement(self, name: str, **methods: Callable[..., Any]) -> ctypes.c_void_p:
        """A new instance of the interface `name`. The first call's `methods` serve them all."""
        if name not in self._interfaces:
            self._interfaces[name] = Interface(name, self._vtables[name], **methods)
        return self._interfaces[name].new()

    def companion(self, stem: str, rtx_stem: str | None = None) -> raw.Functions:
        """A library from the same installation, since one of another release has other slots."""
        stem = rtx_stem if rtx_stem and releases.is_rtx(self.release) else stem
        path = os.path.join(os.path.dirname(self._path), f"lib{stem}.so.{self.release[0]}")
        try:
            return raw.Functions(library.open_library(path))
        except OSError as error:
            raise LibraryError(f"cannot load lib{stem}, a part of {self.name}: {error}") from None

    def _add(self, name: str, struct: Any) -> None:
        self._vtables[name] = struct
        self.slots.setdefault(name, {}).update(
            (method, Slot(getattr(struct, method).offset, prototype))
            for method, prototype in struct._fields_
            if not method.startswith("unused")
        )

    def _read_version(self) -> tuple[int, ...]:
        if not hasattr(self.functions, "getInferLibMajorVersion"):  # which came with TensorRT 10
            major, rest = divmod(self.functions.getInferLibVersion(), 1000)
            return major, rest // 100
        parts = ("Major", "Minor", "Patch", "Build")
        return tuple(getattr(self.functions, f"getInferLib{it}Version")() for it in parts)


class _Silencer:
    """The library's static destructors may log after Python has gone, so `log` must become C.

    CPython drops its exit handlers only once all have run, so they still get their messages.
    """

    def __init__(self, logger: Interface) -> None:
        self._slots, self._exiting = logger.slots, False
        self._harmless = ctypes.cast(ctypes.CDLL(None).getpid, type(self._slots.log))

    def __call__(self) -> None:
        self._exiting = True

    def __del__(self) -> None:
        if self._exiting:
            self._slots.log = self._harmless


LIBRARY = library.Once(library.TENSORRT, Api)


def get_api() -> Api:
    releases.check_platform()
    return LIBRARY.get()


def load_library(path: PathLike) -> None:
    """Uses the TensorRT at `path`, a file or a folder. Call it before anything else."""
    releases.check_platform()
    LIBRARY.choose(path)


def get_library_path() -> str:
    get_api()
    return LIBRARY.path


def get_version_string() -> str:
    """Such as "10.3.0.26". TensorRT-RTX's begin with 1."""
    return ".".join(map(str, get_api().version))
