"""`EngineInspector`: what the builder made of a network."""

from __future__ import annotations

import enum
from typing import NamedTuple

from devmem import ranges
from devmem._core.handle import RuntimeObject
from devmem._core.locks import Lock, new_lock
from devmem.tensorrt import errors
from devmem.tensorrt._abi.objects import NativeObject, text_of
from devmem.tensorrt._engine import engine_among
from devmem_raw import tensorrt as raw


class LayerInformationFormat(enum.IntEnum):
    """How an EngineInspector writes its answers: a line of text for each layer, or JSON."""

    ONELINE = raw.LayerInformationFormat_kONELINE
    JSON = raw.LayerInformationFormat_kJSON


class _Inspector(NamedTuple):
    native: NativeObject
    layers: int
    lock: Lock  # each answer is valid only until the next question


class EngineInspector(RuntimeObject[_Inspector]):
    """Describes the layers of an engine. Get one from `Engine.create_engine_inspector`.

    It gives only their names, unless the plan was built with `detailed_layers`. It keeps the engine
    alive, and any number of threads may use it.
    """

    __slots__ = ()

    def __init__(self, *args: object, **kwargs: object) -> None:
        engine = engine_among(args, "make an EngineInspector with Engine.create_engine_inspector")
        native = engine.child("creating an inspector", "IEngineInspector", "createEngineInspector")
        super().__init__(_Inspector(native, engine.native.getNbLayers(), new_lock()))

    def get_engine_information(self, format: int = LayerInformationFormat.JSON) -> str:
        """A description of all the layers, as text in `format`, a LayerInformationFormat."""
        return self._ask("getEngineInformation", format)

    def get_layer_information(
        self, layer_index: int, format: int = LayerInformationFormat.JSON
    ) -> str:
        """A description of one layer, as text in `format`, a LayerInformationFormat.

        Raises RangeError unless `layer_index` is from 0 to `Engine.num_layers` - 1.
        """
        index = ranges.bounded(layer_index, 0, self._use().layers - 1, "the index of a layer")
        return self._ask("getLayerInformation", format, index)

    def _ask(self, method: str, format: int, *arguments: int) -> str:
        native, _, lock = self._use()
        format = ranges.member_of(LayerInformationFormat, format, "format")
        with lock:
            answer = getattr(native, method)(*arguments, format)
        if answer is None:
            raise errors.from_log(method)
        return text_of(answer)
