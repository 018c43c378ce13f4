"""Sessions whose provider captures a graph, and then replays it on the same device memory."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Callable

from devmem._tensor.view import TensorView
from devmem.ort.errors import InvalidValue

_OPTIONS = ("enablegraphcapture", "enable_cuda_graph", "trt_cuda_graph_enable")
_NO_CAPTURE = "-1"


def is_on(*settings: Mapping[str, str]) -> bool:
    return any(
        key.lower().endswith(_OPTIONS) and value.lower() in ("1", "true")
        for entries in settings
        for key, value in entries.items()
    )


class Captures:
    """Keeps the memory of each captured graph, and refuses other memory: a replay ignores it."""

    def __init__(self) -> None:
        self._graphs: dict[str, tuple[object, object]] = {}

    def forget(self, graph: int) -> None:
        """Call this once the provider has released the graph."""
        self._graphs.pop(str(graph), None)

    def guard(
        self, function: Callable[..., Any], values: list[tuple[str, Any]]
    ) -> Callable[..., Any]:
        """Wraps the native run `function` in a check of `values`: its named inputs and outputs."""
        layout = {
            (name, it.address, it.shape)
            for name, it in values
            if isinstance(it, TensorView) and not it.allocation.memory_type.host_accessible
        }

        def run(session: object, options: object, *arguments: object) -> Any:
            graph = getattr(options, "graph_id", "0")
            if graph == _NO_CAPTURE:
                return function(session, options, *arguments)
            if len(layout) != len(values) or self._graphs.get(graph, (layout,))[0] != layout:
                raise InvalidValue(
                    "with graph capture, every input and output must be in device memory, and in "
                    "the same memory at each run: update that in place, or set the run config "
                    f'entry "gpu_graph_id" to another number, or to "{_NO_CAPTURE}" for no capture'
                )
            self._graphs.setdefault(graph, (layout, values))
            return function(session, options, *arguments)

        return run
