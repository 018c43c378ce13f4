"""What a model says about itself."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, byref, c_int64, c_void_p
from typing import NamedTuple

from devmem._core.handle import Handle
from devmem.ort._native.api import Api


class ModelMetadata(NamedTuple):
    """The descriptive fields of a model, from `InferenceSession.get_modelmeta`.

    Attributes:
        producer_name: The tool that wrote the model, such as "pytorch".
        graph_name: The name of its main graph.
        domain: Its namespace, such as "org.example".
        description: The model's documentation.
        graph_description: The main graph's documentation.
        version: The number that its author gave it, which is not the version of ONNX.
        custom_metadata_map: Any other keys and values that its author stored.
    """

    producer_name: str
    graph_name: str
    domain: str
    description: str
    graph_description: str
    version: int
    custom_metadata_map: dict[str, str]


def read(api: Api, session: Handle) -> ModelMetadata:
    """Copies the metadata out of a native session."""
    native = api.new("ModelMetadata", api.SessionGetModelMetadata, session)

    def text(name: str) -> str:
        return api.text(getattr(api, f"ModelMetadataGet{name}"), native)

    def look_up(key: bytes) -> str:
        function = api.ModelMetadataLookupCustomMetadataMap
        return api.text(lambda allocator, result: function(native, allocator, key, result))

    return ModelMetadata(
        text("ProducerName"),
        text("GraphName"),
        text("Domain"),
        text("Description"),
        text("GraphDescription"),
        api.get(c_int64, api.ModelMetadataGetVersion, native),
        {key.decode(errors="surrogateescape"): look_up(key) for key in _keys(api, native)},
    )


def _keys(api: Api, native: Handle) -> list[bytes]:
    keys, count = POINTER(c_void_p)(), c_int64()
    try:
        api.ModelMetadataGetCustomMetadataMapKeys(native, api.allocator, byref(keys), byref(count))
        return [ctypes.string_at(key) for key in keys[: count.value]]
    finally:
        for block in [*keys[: count.value], keys] if keys else []:
            api.AllocatorFree(api.allocator, block)
