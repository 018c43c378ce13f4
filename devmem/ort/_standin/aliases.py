"""Makes `import onnxruntime` give devmem's binding."""

from __future__ import annotations

import importlib.machinery
import sys
from types import ModuleType
from typing import Any

from devmem.errors import LibraryError
from devmem.ort._native.refusals import unavailable_function
from devmem.ort._standin import distribution, subpackages

# Programs import the exceptions, and sometimes the classes, from these.
_CAPI_MODULES = (
    "onnxruntime.capi",
    "onnxruntime.capi._pybind_state",
    "onnxruntime.capi.onnxruntime_pybind11_state",
    "onnxruntime.capi.onnxruntime_inference_collection",
)
# The compiled module has these and the C API does not. The official subpackages import some.
_COMPILED_ONLY = (
    *("quantize_matmul_", "quantize_qdq_matmul_", "pack_fp4_weights_"),
    *("get_all_operator_schema", "get_all_opkernel_def", "get_registered_ep_kernel_defs"),
    *("get_session_initializer", "SessionObjectInitializer", "opkernel", "schemadef"),
)
_ABOUT_THE_WHEEL = ("version", "package_name", "cuda_version")


class _Alias(ModuleType):
    """Stands in for one of the official package's modules, with the names of `devmem.ort`."""

    def __getattr__(self, name: str) -> Any:
        ours = sys.modules["devmem.ort"]
        is_capi = self.__name__ in _CAPI_MODULES
        if name == "__all__" and is_capi:
            return [*ours.__all__, *importlib.import_module("devmem.ort.capi").__all__]
        if name in (*ours.__all__, "NotImplemented", "__all__", "__version__"):
            return getattr(ours, name)
        if name in _ABOUT_THE_WHEEL and not is_capi:
            return ours.__version__ if name == "version" else _wheels_own(name)
        if is_capi and not name.startswith("_"):
            from devmem.ort import capi

            if name in capi.__all__:
                return getattr(capi, name)
            if name.startswith(_COMPILED_ONLY):
                return unavailable_function(name)
        raise AttributeError(f"{self.__name__} is devmem.ort here, which has no {name!r}")

    def __reduce__(self) -> tuple[Any, ...]:
        """cloudpickle sends only a plain module by its name, unless told to."""
        return importlib.import_module, (self.__name__,)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.__all__]


def install_as_onnxruntime() -> None:
    """Makes `import onnxruntime` give `devmem.ort`, for the rest of this process.

    Call it before the code that you cannot edit imports `onnxruntime`. A second call does nothing.
    Subpackages such as `onnxruntime.quantization` come from your own copy of the official wheel,
    which `devmem install onnxruntime` keeps. Spawned workers are not affected: `devmem shim` and
    `devmem exec` reach every process.

    Raises LibraryError if the official package has been imported.
    """
    package = sys.modules.get("onnxruntime")
    if isinstance(package, _Alias):
        return
    if package is None:
        package = sys.modules["onnxruntime"] = _empty_module("onnxruntime")
    elif not hasattr(package, distribution.MARKER):
        raise LibraryError("the official onnxruntime is imported already: call this first")
    # The shim's module is changed in place: another thread may be waiting for that very object.
    _make_alias(package)
    for name in _CAPI_MODULES:
        module = sys.modules[name] = _empty_module(name)
        _make_alias(module)
        parent, _, child = name.rpartition(".")
        setattr(sys.modules[parent], child, module)
    sys.meta_path.insert(0, subpackages.Finder())
    sys.meta_path.append(distribution.MetadataFinder())


def _wheels_own(name: str) -> str:
    """What the user's wheel says of itself. As in the official package, it is "" if unknown."""
    try:
        return getattr(importlib.import_module("onnxruntime.capi.build_and_package_info"), name, "")
    except ModuleNotFoundError:
        return ""


def _empty_module(name: str) -> ModuleType:
    module = ModuleType(name)
    module.__spec__ = importlib.machinery.ModuleSpec(name, None, is_package=True)
    return module


def _make_alias(module: ModuleType) -> None:
    module.__class__ = _Alias
    module.__path__ = []
