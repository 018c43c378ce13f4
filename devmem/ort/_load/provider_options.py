"""How each provider that is built into the library is added to its session options."""

from __future__ import annotations

from devmem._core.handle import Handle
from devmem.ort._native.api import Api, c_entries
from devmem.ort.errors import EPFail

# These have an options object of their own: its name, and the end of the function that adds it.
_WITH_OBJECT = {
    "CANN": ("CANN", "CANN"),
    "CUDA": ("CUDA", "CUDA_V2"),
    "Dnnl": ("Dnnl", "Dnnl"),
    "ROCM": ("ROCM", "ROCM"),
    "Tensorrt": ("TensorRT", "TensorRT_V2"),
}
# These have an exported function, which takes these options with these defaults.
_EXPORTED: dict[str, dict[str, int]] = {
    "ACL": {"enable_fast_math": 0},
    "ArmNN": {"use_arena": 1},
    "CoreML": {"flags": 0},
    "MIGraphX": {"device_id": 0},
    "Nnapi": {"flags": 0},
    "Rknpu": {},
    "VSINPU": {},
}
_BY_NAME_SINCE = {"CoreML": 21, "MIGraphX": 23}
# The rest go by a short name, which for most is their own.
_SHORT_NAMES = {
    **{it: it.upper() for it in ("Azure", "Dml", "Js", "WebNN", "Xnnpack")},
    "NvTensorRTRTX": "NvTensorRtRtx",
    "WebGpu": "WebGPU",
}


def append(api: Api, native: Handle, name: str, options: dict[str, str]) -> None:
    """`name` is the provider's, less "ExecutionProvider"."""
    # The library refuses an empty value, which the official package takes to be no value.
    options = completed({key: value for key, value in options.items() if value})
    entries = c_entries(options, "a provider option")
    if name in _WITH_OBJECT:
        kind, function = _WITH_OBJECT[name]
        settings = api.new(f"{kind}ProviderOptions", getattr(api, f"Create{kind}ProviderOptions"))
        getattr(api, f"Update{kind}ProviderOptions")(settings, *entries)
        getattr(api, f"SessionOptionsAppendExecutionProvider_{function}")(native, settings)
    elif name in _EXPORTED and api.version < _BY_NAME_SINCE.get(name, api.version + 1):
        _call_exported(api, native, name, options)
    else:
        short = _SHORT_NAMES.get(name, name).encode()
        api.SessionOptionsAppendExecutionProvider(native, short, *entries)


def completed(options: dict[str, str]) -> dict[str, str]:
    """With what the library needs if it is not to ignore the user's stream."""
    has_stream = options.get("user_compute_stream")
    return {**options, "has_user_compute_stream": "1"} if has_stream else options


def _call_exported(api: Api, native: Handle, name: str, options: dict[str, str]) -> None:
    from devmem_raw import onnxruntime

    defaults, symbol = _EXPORTED[name], f"OrtSessionOptionsAppendExecutionProvider_{name}"
    if unknown := [key for key in options if key not in defaults]:
        raise EPFail(f"through the C API it takes the options {[*defaults]}, and not {unknown}")
    if not hasattr(api.dll, symbol):
        raise EPFail(f"the library lists it, but does not export {symbol}")
    numbers = [_number(key, options[key]) if key in options else it for key, it in defaults.items()]
    api.check(getattr(onnxruntime.Functions(api.dll), symbol)(native, *numbers))


def _number(key: str, value: str) -> int:
    text = {"true": "1", "false": "0"}.get(value.lower(), value)
    if not (text.isdecimal() and int(text) < 2**31):
        raise EPFail(f"its option {key} is a whole number, True or False, and not {value!r}")
    return int(text)
