"""`Runtime`, which loads engines."""

from __future__ import annotations

from typing import Any

from devmem._core.handle import RuntimeObject
from devmem.tensorrt import errors
from devmem.tensorrt._abi.api import get_api
from devmem.tensorrt._abi.calls import NativeCall
from devmem.tensorrt._abi.objects import NativeObject, c_name, create
from devmem.tensorrt._engine import LoadedEngine
from devmem.tensorrt.engine import Engine
from devmem.tensorrt.logger import Logger, or_default


class Runtime(RuntimeObject[NativeObject]):
    """Loads plans as engines. Any number of threads may use it.

    `logger` gets its messages, and those of its engines and their contexts; None is a default
    Logger. Engines keep working after it is closed.

    Raises LibraryError if TensorRT cannot be loaded, and TensorRTError if it cannot start.
    """

    __slots__ = ()

    def __init__(self, logger: Logger | None = None) -> None:
        logger, api = or_default(logger), get_api()
        factory, what = api.functions.createInferRuntime_INTERNAL, "creating a TensorRT runtime"
        version = api.functions.getInferLibVersion()
        super().__init__(create(logger, what, "IRuntime", factory, api.logger, version))

    @property
    def logger(self) -> Logger:
        """The Logger that gets this runtime's messages."""
        return self._use().logger

    @property
    def engine_host_code_allowed(self) -> bool:
        """Whether to load plans that carry host code, as version-compatible ones may."""
        return bool(self._use().getEngineHostCodeAllowed())

    @engine_host_code_allowed.setter
    def engine_host_code_allowed(self, allowed: bool) -> None:
        self._use().setEngineHostCodeAllowed(bool(allowed))

    def deserialize_cuda_engine(self, plan: Any) -> Engine:
        """Loads a plan onto the current CUDA device, where the Engine stays.

        `plan` is a path, or host memory such as bytes, which is not needed afterwards. A plan is a
        program, so load only those that you trust.

        Raises TensorRTError if it is unreadable, damaged, or not for this release or GPU.

        Call `init_libnvinfer_plugins` first for a plan that uses NVIDIA's plugins, of which
        TensorRT-RTX has none. Set `engine_host_code_allowed` for one that carries a lean runtime.
        """
        return Engine(LoadedEngine(self._use(), plan))


def init_libnvinfer_plugins(logger: Logger | None = None, namespace: str = "") -> bool:
    """Registers NVIDIA's standard plugins, for the plans that use them, and returns True.

    `logger` gets this call's messages, and `namespace` is the one to register the plugins under.

    Raises LibraryError if libnvinfer_plugin is not beside TensorRT, and TensorRTError if it fails.
    """
    call, api = NativeCall(or_default(logger)), get_api()
    initialize = api.companion("nvinfer_plugin").initLibNvInferPlugins
    if not call.make(initialize, api.logger, c_name(namespace)):
        raise errors.from_log("registering the standard plugins", call.errors)
    return True
