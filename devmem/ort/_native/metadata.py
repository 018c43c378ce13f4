"""Copies out of a native session its metadata, and where it has put its nodes and tensors."""

from __future__ import annotations

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int64, c_void_p
from typing import Any

from devmem._core.handle import Handle
from devmem.ort._native.api import Api
from devmem.ort.metadata import ModelMetadata, OrtEpAssignedNode, OrtEpAssignedSubgraph

RECORD_ASSIGNMENT = "session.record_ep_graph_assignment_info"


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


def assignment(api: Api, session: Handle) -> list[OrtEpAssignedSubgraph]:
    """Which nodes each provider took, if the session has RECORD_ASSIGNMENT set."""

    def text(function: Any, pointer: int) -> str:
        return str(api.get(c_char_p, function, pointer).decode(errors="replace"))

    def node(pointer: int) -> OrtEpAssignedNode:
        fields = ("Name", "Domain", "OperatorType")
        return OrtEpAssignedNode(
            *(text(getattr(api, f"EpAssignedNode_Get{it}"), pointer) for it in fields)
        )

    return [
        OrtEpAssignedSubgraph(
            text(api.EpAssignedSubgraph_GetEpName, it),
            tuple(map(node, api.pointers(api.EpAssignedSubgraph_GetNodes, it))),
        )
        for it in api.pointers(api.Session_GetEpGraphAssignmentInfo, session)
    ]


def pointer_for_each(function: Any, session: Handle, count: int) -> list[int | None]:
    """The pointer that `function` gives for each of a session's `count` inputs, or outputs."""
    pointers = (c_void_p * count)()
    if count:
        function(session, pointers, count)
    return pointers[:]
