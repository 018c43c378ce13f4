"""The stand-in's settings of the whole process, and its log."""

from __future__ import annotations

import contextlib
import ctypes
import os
import sys
import time

from devmem import ort, ranges
from devmem._core import cpus
from devmem._core.process import delays_exit
from devmem.ort._native import logs

_COLOURS = {2: "\033[0;93m", 3: "\033[1;31m", 4: "\033[1;37;41m"}
pool_sizes: tuple[int, int] | None = None
"""What `set_global_thread_pool_sizes` was given."""
random_seed: int | None = None


def log_to_stderr(severity: int, category: str, log_id: str, location: str, message: str) -> None:
    """Writes a message as the library's own logger does, past any `sys.stderr` of Python's.

    A program that knows of devmem may have given its logger a handler, which then comes first.
    """
    logging = sys.modules.get("logging")
    if logging and any(logging.getLogger(it).handlers for it in ("devmem", "devmem.ort")):
        logs.to_logging(severity, category, log_id, location, message)
        return
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    now = f"{time.strftime('%Y-%m-%d %H:%M:%S', time.localtime(seconds))}.{nanoseconds:09}"
    source = f"{'VIWEF'[severity]}:{category}:{'Default' if log_id == 'devmem' else log_id}"
    line = f"{now} [{source}, {location}] {message}"
    line = f"{_COLOURS[severity]}{line}\033[m" if severity in _COLOURS else line
    with contextlib.suppress(OSError):  # a windowed program has no stderr
        os.write(2, f"{line}\n".encode(errors="replace"))


def set_global_thread_pool_sizes(
    intra_op_num_threads: int = 0, inter_op_num_threads: int = 0
) -> None:
    """Sizes the thread pools that sessions share.

    If the library has started, it is too late to share any, and each later session gets pools of
    `intra_op_num_threads` and `inter_op_num_threads` for itself.
    """
    global pool_sizes
    with contextlib.suppress(ort.Fail):
        ort.set_global_thread_pool_sizes(intra_op_num_threads, inter_op_num_threads)
    pool_sizes = (
        intra_op_num_threads or cpus.default_threads().threads,
        inter_op_num_threads or cpus.default_inter_op_threads().threads,
    )


def set_seed(seed: int) -> None:
    """Makes `seed` that of the random nodes which have none, in sessions that are made later."""
    global random_seed
    random_seed = ranges.integer(seed, "seed")
    with contextlib.suppress(ort.NotImplemented):  # a training build also seeds its dropout
        ort.set_seed(seed)


class _DeviceNames(ctypes.Structure):
    _fields_ = (("names", ctypes.POINTER(ctypes.c_char_p)), ("count", ctypes.c_size_t))


@delays_exit
def get_available_openvino_device_ids() -> list[str]:
    """The devices that OpenVINO finds, such as "CPU" and "GPU.0". Only its builds have this."""
    from devmem._discovery import loader

    name = "openvino_c.dll" if sys.platform == "win32" else "libopenvino_c.so"
    beside = os.path.join(os.path.dirname(os.path.realpath(ort.get_library_path())), name)
    try:
        openvino = loader.open_library(beside if os.path.exists(beside) else name)
    except OSError as error:
        raise RuntimeError(f"cannot ask OpenVINO for its devices: {error}") from None
    core, found = ctypes.c_void_p(), _DeviceNames()
    try:
        status = openvino.ov_core_create(ctypes.byref(core))
        if status := status or openvino.ov_core_get_available_devices(core, ctypes.byref(found)):
            raise RuntimeError(f"OpenVINO failed to list its devices, with status {status}")
        return [it.decode() for it in found.names[: found.count]]
    finally:
        openvino.ov_available_devices_free(ctypes.byref(found))
        openvino.ov_core_free(core)
