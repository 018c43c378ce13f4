"""`EngineInspector`: what the builder made of a network."""

from __future__ import annotations

import enum
import threading
from typing import NamedTuple

from devmem import ranges
from devmem.handle import RuntimeObject
from devmem.tensorrt import errors
from devmem.tensorrt.objects import Native, text_of
from devmem.tensorrt.plan import Loaded
from devmem_raw import tensorrt as raw


class LayerInformationFormat(enum.IntEnum):
    ONELINE = raw.LayerInformationFormat_kONELINE
    JSON = raw.LayerInformationFormat_kJSON


class _Inspector(NamedTuple):
    native: Native
    layers: int
    lock: threading.RLock  # each answer is valid only until the next question


class EngineInspector(RuntimeObject[_Inspector]):
    """Gives only the layers' names, unless the plan was built with `detailed_layers`."""

    __slots__ = ()

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("make an EngineInspector with Engine.create_engine_inspector")

    @classmethod
    def _of(cls, loaded: Loaded) -> EngineInspector:
        self = cls.__new__(cls)
        native = loaded.child("creating an inspector", "IEngineInspector", "createEngineInspector")
        state = _Inspector(native, loaded.native.getNbLayers(), threading.RLock())
        RuntimeObject.__init__(self, state)
        return self

    def get_engine_information(self, format: int = LayerInformationFormat.JSON) -> str:
        return self._ask("getEngineInformation", format)

    def get_layer_information(
        self, layer_index: int, format: int = LayerInformationFormat.JSON
    ) -> str:
        index = ranges.bounded(layer_index, 0, self._use().layers - 1, "the index of a layer")
        return self._ask("getLayerInformation", format, index)

    def _ask(self, method: str, format: int, *arguments: int) -> str:
        native, _, lock = self._use()
        format = ranges.member_of(LayerInformationFormat, format, "format")
        with lock:
            answer = getattr(native, method)(*arguments, format)
        if answer is None:
            raise errors.from_log(method, ())
        return text_of(answer)
