"""TensorRT has no status codes. It logs what went wrong, and this makes an exception of that."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Sequence
from functools import partial

from devmem.errors import OutOfMemoryError, TensorRTError
from devmem_raw import tensorrt as raw

_UNSPECIFIED = raw.ErrorCode_kUNSPECIFIED_ERROR
_CODE = re.compile(r"Error Code:? (\d+)")
_OLD_DRIVER = re.compile(r"(?i)error:? 35\b|driver version is insufficient")
_NO_MEMORY = re.compile(r"OutOfMemory|out of memory")

# The errors that devmem finds itself, with the codes that TensorRT would give them.
invalid_argument = partial(TensorRTError, code=raw.ErrorCode_kINVALID_ARGUMENT)
invalid_state = partial(TensorRTError, code=raw.ErrorCode_kINVALID_STATE)
unsupported = partial(TensorRTError, code=raw.ErrorCode_kUNSUPPORTED_STATE)


class TensorRTOutOfMemoryError(TensorRTError, OutOfMemoryError):
    """TensorRT ran out of host or device memory."""


def from_log(what: str, messages: Sequence[str] = ()) -> TensorRTError:
    """The exception for the failed action `what`, from the error `messages` that it logged.

    The first message is taken as the cause, since later ones often come from cleaning up. Those
    about skipped tactics are passed over: a build logs them and goes on.
    """
    if not messages:
        return TensorRTError(f"{what} failed, with no reason given", _UNSPECIFIED)
    cause = min(messages, key=lambda it: "Skipping tactic" in it).strip()
    numbered = _CODE.search(cause)
    code = int(numbered[1]) if numbered else _UNSPECIFIED
    is_memory = code == raw.ErrorCode_kFAILED_ALLOCATION or _NO_MEMORY.search(cause)
    kind = TensorRTOutOfMemoryError if is_memory else TensorRTError
    return kind(f"{what} failed: {cause.rstrip('.')}. {_advice(cause)}".strip(), code)


def _advice(cause: str) -> str:
    if _OLD_DRIVER.search(cause) or "Cuda Runtime" in cause:
        try:
            ctypes.CDLL("libcuda.so.1")
        except OSError:
            return "No NVIDIA driver is installed."
    if _OLD_DRIVER.search(cause):
        return "Update the NVIDIA driver, or use a TensorRT that was built for an older CUDA."
    return ""
