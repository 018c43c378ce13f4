"""Which names each of the official package's modules has, and where devmem keeps each.

`tools/dev generate` writes `stubs/` from these tables, for editors and type checkers.
"""

from __future__ import annotations

import importlib
from functools import cache
from types import FunctionType
from typing import Any

from devmem import ort
from devmem.ort._native.api import ERRORS
from devmem.ort._native.refusals import unavailable_function
from devmem.ort._standin import CAPI, COLLECTION, COMPILED, PACKAGE, errors

STATE = f"{CAPI}._pybind_state"
STUBS = {
    PACKAGE: "package",
    CAPI: "collection",
    STATE: "compiled",
    COMPILED: "compiled",
    COLLECTION: "collection",
}
"""The modules that devmem stands in for, and the name of the stub that describes each."""

# The stand-in's own, by the module of this package that has them.
_EVERYWHERE = {
    "attributes": "ModelMetadata",
    "binding": "IOBinding SessionIOBinding",
    "environment": "set_global_thread_pool_sizes set_seed",
    "options": "RunOptions SessionOptions",
    "packages": "ModelPackageComponentContext ModelPackageContext",
    "session": "InferenceSession",
    "values": "AdapterFormat LoraAdapter ModelCompiler OrtArenaCfg OrtValue",
}
_IN_CAPI = {
    "environment": "get_available_openvino_device_ids",
    "options": "get_default_session_options",
    "providers": "check_and_normalize_provider_args",
    "quantizers": "pack_fp4_weights_for_cuda_moe_gemm quantize_matmul_2bits quantize_matmul_4bits "
    "quantize_matmul_8bits quantize_matmul_bnb4 quantize_qdq_matmul_2bits "
    "quantize_qdq_matmul_4bits",
    "values": "get_model_compatibility_for_ep_devices",
}
ABSENT = """SessionObjectInitializer get_all_operator_schema get_all_opkernel_def
get_registered_ep_kernel_defs get_session_initializer opkernel schemadef"""
"""The compiled module has these and the C API does not. The official subpackages import some."""
TEXTS = "__author__ __version__ cuda_version package_name version"
"""What the package says of itself."""
_DEVMEMS_OWN = """AllocationDevice Allocator MemoryInfo MemoryStats Operator PreparedCall Stepper
Timeout get_library_path install_as_onnxruntime load_library operator"""


@cache
def homes(module: str) -> dict[str, tuple[str, str]]:
    """For each name of the official `module`, the module of devmem's that has it, and as what."""
    found = {name: (ort.__name__, name) for name in (*ort.__all__, "NotImplemented")}
    found |= _own(_EVERYWHERE)
    if module != PACKAGE:
        capi = importlib.import_module("devmem.ort.capi")
        found |= {name: (capi.__name__, name) for name in capi.__all__} | _own(_IN_CAPI)
        found["Session"] = found["InferenceSession"]
    if module in (STATE, COMPILED):
        found["InferenceSession"] = f"{__package__}.session", "CompiledSession"
    return found


def exported(module: str) -> list[str]:
    """What `import *` takes. From the package, that is only what the official one has."""
    left_out = {"NotImplemented"}  # which would hide the builtin
    if module == PACKAGE:
        left_out |= {*_DEVMEMS_OWN.split(), *(it.__name__ for it in ERRORS.values())}
    return sorted(homes(module).keys() - left_out)


def find(module: str, name: str) -> Any:
    """What `name` is in the official `module`. Raises AttributeError if there is no such name."""
    if name in homes(module):
        return _find(*homes(module)[name])
    if module != PACKAGE and name in ABSENT.split():
        return unavailable_function(name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


@cache
def _find(home: str, name: str) -> Any:
    found = getattr(__import__(home, fromlist=[name]), name)
    if isinstance(found, FunctionType):
        found = errors.raising(errors.usual, found)
        found.__module__ = COMPILED  # where a pickle of it will look
    return found


def _own(listed: dict[str, str]) -> dict[str, tuple[str, str]]:
    return {
        name: (f"{__package__}.{module}", name)
        for module, names in listed.items()
        for name in names.split()
    }
