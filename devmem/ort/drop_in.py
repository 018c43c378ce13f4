"""Makes `import onnxruntime` give devmem's binding."""

from __future__ import annotations

import importlib.machinery
import sys
from types import ModuleType
from typing import Any

from devmem.errors import LibraryError

# Programs import the exceptions, and sometimes the classes, from these.
_MODULES = (
    "onnxruntime",
    "onnxruntime.capi",
    "onnxruntime.capi._pybind_state",
    "onnxruntime.capi.onnxruntime_pybind11_state",
    "onnxruntime.capi.onnxruntime_inference_collection",
)


class _Alias(ModuleType):
    def __getattr__(self, name: str) -> Any:
        ours = sys.modules["devmem.ort"]
        if name in (*ours.__all__, "NotImplemented", "__all__", "__version__"):
            return getattr(ours, name)
        raise AttributeError(f"{self.__name__} is devmem.ort here, which has no {name!r}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.__all__]


def install_as_onnxruntime() -> None:
    """Call it before the code that you cannot edit imports `onnxruntime`."""
    present = sys.modules.get("onnxruntime")
    if isinstance(present, _Alias):
        return
    if present is not None:
        raise LibraryError("the official onnxruntime is imported already: call this first")
    for name in _MODULES:
        module = sys.modules[name] = _Alias(name)
        module.__spec__ = importlib.machinery.ModuleSpec(name, None, is_package=True)
        module.__path__ = []
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, module)
