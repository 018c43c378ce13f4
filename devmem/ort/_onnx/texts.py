"""Finds the texts of a model that have a NUL in them, at which the C API would cut them short."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from devmem.ort._onnx import wire
from devmem.ort._onnx.model_file import ModelSource, opened
from devmem.ort.errors import InvalidGraph

_Texts = Iterator[tuple[str, bytes, bytes]]
"""For each text: its field of ModelMetadata, its key if it has one, and itself."""

_MAP = "custom_metadata_map"
_IN_MODEL = {
    wire.MODEL_PRODUCER: "producer_name",
    wire.MODEL_DOMAIN: "domain",
    wire.MODEL_DOC: "description",
}
_IN_GRAPH = {wire.GRAPH_NAME: "graph_name", wire.GRAPH_DOC: "graph_description"}
# The same in the ORT format, by their places in its table `Model`.
_IN_ORT_MODEL = {2: "producer_name", 4: "domain", 6: "description", 8: "graph_description"}
_ORT_MODEL, _ORT_GRAPH, _ORT_METADATA, _ORT_INPUTS, _ORT_OUTPUTS = 1, 7, 9, 5, 6


def with_nul(source: ModelSource) -> dict[str, Any]:
    """Those fields of the ModelMetadata of a model that has just loaded, whole.

    Raises InvalidGraph if the name of an input or output has one, since it could pass for another.
    """
    found: dict[str, dict[bytes, bytes]] = {}
    with contextlib.suppress(OSError, ValueError), opened(source) as data:
        for field, key, text in _of_ort(data) if data[4:8] == b"ORTM" else _of_onnx(data):
            found.setdefault(field, {})[key] = text
    return {
        field: {_decoded(key): _decoded(it) for key, it in texts.items()}
        if field == _MAP
        else _decoded(texts[b""])
        for field, texts in found.items()
        if b"\0" in b"".join([*texts, *texts.values()])
    }


def _of_onnx(data: wire.FileBytes) -> _Texts:
    def first_two(start: int, stop: int) -> list[bytes]:
        parts = wire.parse(data[start:stop])
        return [bytes(parts.get(it, [b""])[-1]) for it in (wire.ENTRY_KEY, wire.ENTRY_VALUE)]

    for number, _, _, start, stop in wire.fields(data, 0, data.size):
        if number in _IN_MODEL:
            yield _IN_MODEL[number], b"", data[start:stop]
        elif number == wire.MODEL_METADATA:
            key, text = first_two(start, stop)
            yield _MAP, key, text
        elif number == wire.MODEL_GRAPH:
            for inner, _, _, first, last in wire.fields(data, start, stop):
                if inner in _IN_GRAPH:
                    yield _IN_GRAPH[inner], b"", data[first:last]
                elif inner in (wire.GRAPH_INPUT, wire.GRAPH_OUTPUT):
                    _check_name(first_two(first, last)[0])


def _of_ort(data: wire.FileBytes) -> _Texts:
    from devmem.ort._onnx.flatbuffer import Table

    def text(table: Table, place: int) -> bytes:
        return data[slice(*table.vector(place))]

    model = Table(data).table(_ORT_MODEL)
    graph = model.table(_ORT_GRAPH)
    for name in graph.strings(_ORT_INPUTS) + graph.strings(_ORT_OUTPUTS):
        _check_name(name)
    yield from ((field, b"", text(model, place)) for place, field in _IN_ORT_MODEL.items())
    yield from ((_MAP, text(it, 0), text(it, 1)) for it in model.tables(_ORT_METADATA))


def _check_name(name: bytes) -> None:
    if b"\0" in name:
        raise InvalidGraph(f"the C API cannot take a NUL in a tensor's name: {_decoded(name)!r}")


def _decoded(text: bytes) -> str:
    return text.decode(errors="surrogateescape")
