"""Shows each tensor of a run to a function, by adding to the model a Python operator that reads it.

A tap is a dead end, so the model's own nodes are as they were. A float16 tensor that the CPU's
kernels hold as float32 is converted for its tap, which is how an overflow shows.
"""

from __future__ import annotations

import contextlib
import graphlib
import importlib.util
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, Callable, NamedTuple

import numpy as np

from devmem import ort
from devmem._core.interrupts import is_interrupt
from devmem.dtypes import BY_ONNX_CODE
from devmem.errors import OrtError
from devmem.ort._debug.recipes import Recipe
from devmem.ort._native.settings import change
from devmem.ort._onnx import one_node, wire
from devmem.ort._onnx.message import Message
from devmem.ort._onnx.model import Model, Node, all_nodes, by_name, nodes_of, weights_of
from devmem.ort._onnx.wire import field
from devmem.ort._operators.domain import TAPS

_PREFIX = "devmem.tap."
_NOT_TENSORS = {
    *("SequenceConstruct", "SequenceEmpty", "SequenceErase", "SequenceInsert", "SequenceMap"),
    *("SplitToSequence", "Optional", "ai.onnx.ml.ZipMap"),
}
"""Operators that give no tensor. The library tells of the rarer cases, at the cost of a load."""
_TRUE = np.array(True)


class Site(NamedTuple):
    """A tensor that is tapped. `node` made it, and is None for an input or a weight."""

    tensor: str
    node: Node | None
    reads: tuple[str, ...] = ()
    """The tapped tensors that it may be computed from, in one step."""


class _Stop(Exception):
    """Ends a run early. Its cause, if it has one, is what the function raised."""


class Tapped:
    """A model with a tap on each tensor that its nodes make, or on those in `only`.

    So has each input of a loop's body. With `sources`, so have the model's inputs and its
    floating-point weights. Those come before the nodes of their graph.

    Attributes:
        results: The tensors that are, or went into, the model's outputs.
    """

    def __init__(
        self, recipe: Recipe, only: Collection[str] | None = None, sources: bool = False
    ) -> None:
        self._only, self._sources = only, sources
        self.sites: list[Site] = []
        self._refused: set[str] = set()
        options = recipe.options
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4  # it would log each early end as a failure
        options.enable_mem_pattern = False  # which is for a second run
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "0")
        tap = ort.operator(TAPS, "Tap", inputs=["any", "bool?"], outputs=["bool"])
        options.add_operators(tap(self._tap))
        change(options, edit=self._edit)
        while True:
            try:
                self.session = recipe.load()
                return
            except OrtError as error:
                found = re.search(rf"in node \({re.escape(_PREFIX)}(\d+)\)", str(error))
                if not found:
                    raise
                self._refused.add(self.sites[int(found[1])].tensor)

    def run(self, feed: Mapping[str, Any], see: Callable[[Site, Any], object]) -> list[Any] | None:
        """Runs once, and closes. Returns the outputs, or None if `see` returned True to end it."""
        self._see = see
        try:
            return self.session.run(None, feed)
        except OrtError as error:
            if not isinstance(error.__cause__, _Stop):
                raise
            raised = error.__cause__.__cause__
        finally:
            self.session.close()
        if raised:
            raise raised
        return None

    def _tap(self, tensor: Any, _: object, *, number: int) -> Any:
        try:
            stops = self._see(self.sites[number], tensor)
        except Exception as error:
            if is_interrupt(error):
                raise
            raise _Stop from error
        if stops:
            raise _Stop
        return _TRUE

    def _edit(self, model: Model) -> None:
        self.sites, self._containers = [], dict[str, tuple[str, ...]]()
        self._add_taps(model.graph, None)
        self.results = self._tensors_in(by_name(model.graph, wire.GRAPH_OUTPUT))

    def _tensors_in(self, names: Iterable[str]) -> tuple[str, ...]:
        """`names`, with what went into each sequence, map or optional in its place."""
        return (*dict.fromkeys(it for name in names for it in self._containers.get(name, [name])),)

    def _add_taps(self, graph: Message, holder: Node | None) -> None:
        sites = [Site(it, None) for it in _float_weights(graph)] if self._sources else []
        # A loop's body is given the loop's inputs, and then its own outputs.
        given = (*holder.inputs, *by_name(graph, wire.GRAPH_OUTPUT)) if holder else ()
        weights = weights_of(graph)
        for name, it in by_name(graph, wire.GRAPH_INPUT).items():
            if it.has(wire.VALUE_TYPE) and not it.message(wire.VALUE_TYPE).has(wire.TYPE_TENSOR):
                self._containers[name] = self._tensors_in(given)
            elif (holder or self._sources) and name not in weights:
                sites.append(Site(name, None, self._tensors_in(given)))
        for node, reads in _in_order(nodes_of(graph)):
            for inner in node.graphs():
                self._add_taps(inner, node)
            passes_on = node.operator == "Identity" and "".join(reads) in self._containers
            for name in filter(None, node.outputs):
                if passes_on or node.operator in _NOT_TENSORS or name in self._refused:
                    self._containers[name] = self._tensors_in(reads)
                else:
                    sites.append(Site(name, node, self._tensors_in(reads)))
        # Each tap waits for the one before, by its output, so they are called in the nodes' order.
        taps, leaves, last = [], [], ""
        for site in sites:
            is_wanted = self._only is None or site.tensor in self._only
            if is_wanted and site.tensor not in self._refused:
                name = f"{_PREFIX}{len(self.sites)}"
                more = field(wire.NODE_DOMAIN, TAPS) + one_node.attribute("number", len(self.sites))
                taps.append(_node("Tap", [site.tensor, last], name, more))
                leaves.append(_node("Identity", [name], f"{name}.end"))
                self.sites.append(site)
                last = name
        # The library works back from the last node that nothing reads. With these, it runs each tap
        # as soon as its tensor is made, and so frees that as early as it usually would.
        graph.add(*taps, *reversed(leaves))


def _in_order(nodes: list[Node]) -> list[tuple[Node, tuple[str, ...]]]:
    """Each node with the tensors that it reads, and after the nodes that make those."""
    reads = []
    for node in nodes:
        names = [*node.inputs]
        for graph in node.graphs():
            names += (name for it in all_nodes(graph) for name in it.inputs)
            names += by_name(graph, wire.GRAPH_OUTPUT)
        reads.append((*dict.fromkeys(filter(None, names)),))
    makers = {name: index for index, it in enumerate(nodes) for name in it.outputs}
    needs = {
        index: [makers[it] for it in names if it in makers] for index, names in enumerate(reads)
    }
    order = [*needs]
    if any(it > index for index, found in needs.items() for it in found):  # the library allows it
        with contextlib.suppress(graphlib.CycleError):  # but not this, and will say so
            order = [*graphlib.TopologicalSorter(needs).static_order()]
    return [(nodes[it], reads[it]) for it in order]


def _float_weights(graph: Message) -> list[str]:
    """Those that may be NaN or infinite, and that numpy can hold."""
    least = 8 if importlib.util.find_spec("ml_dtypes") else 16
    dtypes = {
        k: BY_ONNX_CODE.get(it.integer(wire.TENSOR_TYPE)) for k, it in weights_of(graph).items()
    }
    return [name for name, it in dtypes.items() if it and it.kind == "float" and it.bits >= least]


def _node(op_type: str, inputs: list[str], name: str, more: bytes = b"") -> bytes:
    """A node whose one output has the node's own name."""
    ends = *(field(wire.NODE_INPUT, it) for it in inputs), field(wire.NODE_OUTPUT, name)
    named = field(wire.NODE_NAME, name), field(wire.NODE_OP_TYPE, op_type)
    return field(wire.GRAPH_NODE, *ends, *named, more)
