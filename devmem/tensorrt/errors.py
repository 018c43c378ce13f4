"""TensorRT has no status codes. It logs what went wrong, and this makes an exception of that."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Sequence

from devmem.errors import OutOfMemoryError, TensorRTError
from devmem_raw import tensorrt as raw

_CODE = re.compile(r"Error Code:? (\d+)")
_OLD_DRIVER = re.compile(r"(?i)error:? 35\b|driver version is insufficient")
_NO_MEMORY = re.compile(r"OutOfMemory|out of memory")


class TensorRTOutOfMemoryError(TensorRTError, OutOfMemoryError):
    pass


def from_log(what: str, messages: Sequence[str]) -> TensorRTError:
    """The first message is the cause. Later ones often come from cleaning up after it.

    A build also logs an error for each tactic that it skips, and goes on.
    """
    if not messages:
        return TensorRTError(
            f"{what} failed, with no reason given", raw.ErrorCode_kUNSPECIFIED_ERROR
        )
    cause = min(messages, key=lambda it: "Skipping tactic" in it).strip()
    numbered = _CODE.search(cause)
    code = int(numbered[1]) if numbered else raw.ErrorCode_kUNSPECIFIED_ERROR
    is_memory = code == raw.ErrorCode_kFAILED_ALLOCATION or _NO_MEMORY.search(cause)
    kind = TensorRTOutOfMemoryError if is_memory else TensorRTError
    return kind(f"{what} failed: {cause.rstrip('.')}. {_advice(cause)}".strip(), code)


def invalid_argument(message: str) -> TensorRTError:
    return TensorRTError(message, raw.ErrorCode_kINVALID_ARGUMENT)


def invalid_state(message: str) -> TensorRTError:
    return TensorRTError(message, raw.ErrorCode_kINVALID_STATE)


def unsupported(message: str) -> TensorRTError:
    return TensorRTError(message, raw.ErrorCode_kUNSUPPORTED_STATE)


def _advice(cause: str) -> str:
    if _OLD_DRIVER.search(cause) or "Cuda Runtime" in cause:
        try:
            ctypes.CDLL("libcuda.so.1")
        except OSError:
            return "No NVIDIA driver is installed."
    if _OLD_DRIVER.search(cause):
        return "Update the NVIDIA driver, or use a TensorRT that was built for an older CUDA."
    return ""
