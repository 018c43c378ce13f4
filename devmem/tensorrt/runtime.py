"""`Runtime`, which loads engines."""

from __future__ import annotations

from typing import Any

from devmem.handle import RuntimeObject
from devmem.tensorrt import errors, objects
from devmem.tensorrt.api import get_api
from devmem.tensorrt.calls import Call
from devmem.tensorrt.engine import Engine
from devmem.tensorrt.logger import Logger, or_default
from devmem.tensorrt.objects import Native, c_name
from devmem.tensorrt.plan import Loaded


class Runtime(RuntimeObject[Native]):
    """`logger` also gets the messages of its engines and their contexts, which keep it alive."""

    __slots__ = ()

    def __init__(self, logger: Logger | None = None) -> None:
        logger, api = or_default(logger), get_api()
        create = api.functions.createInferRuntime_INTERNAL
        arguments = api.logger, api.functions.getInferLibVersion()
        super().__init__(
            objects.new(api, logger, "creating a TensorRT runtime", "IRuntime", create, *arguments)
        )

    @property
    def logger(self) -> Logger:
        return self._use().logger

    @property
    def engine_host_code_allowed(self) -> bool:
        """Whether to load plans that carry host code, as version-compatible ones may."""
        return bool(self._use().getEngineHostCodeAllowed())

    @engine_host_code_allowed.setter
    def engine_host_code_allowed(self, allowed: bool) -> None:
        self._use().setEngineHostCodeAllowed(bool(allowed))

    def deserialize_cuda_engine(self, plan: Any) -> Engine:
        """Loads a plan, from a path or from bytes, onto the current CUDA device.

        A plan is a program, so load only those that you trust. A bad one raises TensorRTError.
        """
        return Engine._of(Loaded(self._use(), plan))


def init_libnvinfer_plugins(logger: Logger | None = None, namespace: str = "") -> bool:
    """Registers NVIDIA's standard plugins, for the plans that use them. Returns True or raises."""
    call, api = Call(or_default(logger)), get_api()
    initialize = api.companion("nvinfer_plugin").initLibNvInferPlugins
    if not call.make(initialize, api.logger, c_name(namespace)):
        raise errors.from_log("registering the standard plugins", call.errors)
    return True
