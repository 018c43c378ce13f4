"""Shows each tensor of a run to a function, by adding to the model a Python operator that reads it.

A tap is a dead end, so the model's own nodes and results are as they were. A float16 tensor that
the CPU's kernels hold as float32 is converted for its tap alone, which is how an overflow shows.
"""

from __future__ import annotations

import contextlib
import graphlib
import re
from collections.abc import Collection, Mapping
from typing import Any, Callable, NamedTuple

import numpy as np

from devmem import ort
from devmem._core.interrupts import is_interrupt
from devmem.dtypes import BY_ONNX_CODE
from devmem.errors import OrtError
from devmem.ort._debug.recipes import Recipe
from devmem.ort._native.settings import change
from devmem.ort._onnx import wire
from devmem.ort._onnx.message import Message
from devmem.ort._onnx.model import Model, Node, all_nodes, nodes_of
from devmem.ort._onnx.wire import field

PREFIX = "devmem.tap."
_DOMAIN, _INT = "devmem.debug", 2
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
    """The node's inputs, and what its inner graphs use."""
    holds_nodes: bool = False
    """Whether the node is a loop, a branch, or a call of one of the model's functions."""


class _Stop(Exception):
    """Ends a run early. Its cause, if it has one, is what the function raised."""


class Tapped:
    """A model with a tap on each tensor that its nodes make, or on those in `only`.

    With `sources`, inputs and floating-point weights are tapped too, ahead of their graph's nodes.
    """

    def __init__(
        self, recipe: Recipe, only: Collection[str] | None = None, sources: bool = False
    ) -> None:
        self._only, self._sources = only, sources
        self.sites: list[Site] = []
        self._refused: set[int] = set()
        options = recipe.options
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4  # it would log each early end as a failure
        options.enable_mem_pattern = False  # which is for a second run
        options.add_session_config_entry("session.disable_cpu_ep_fallback", "0")
        tap = ort.operator(_DOMAIN, "Tap", inputs=["any", "bool?"], outputs=["bool"])
        options.add_operators(tap(self._tap))
        change(options, edit=self._edit)
        while True:
            try:
                self.session = recipe.load()
                return
            except OrtError as error:
                found = re.search(rf"in node \({re.escape(PREFIX)}(\d+)\)", str(error))
                if not found or int(found[1]) in self._refused:
                    raise
                self._refused.add(int(found[1]))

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
        self.sites = []
        self._functions = {
            (it.text(wire.FUNCTION_DOMAIN), it.text(wire.FUNCTION_NAME)) for it in model.functions
        }
        self._add_taps(model.graph)

    def _add_taps(self, graph: Message) -> None:
        sites = [Site(it, None) for it in _sources(graph)] if self._sources else []
        for node, reads in _in_order(nodes_of(graph)):
            for inner in node.graphs():
                self._add_taps(inner)
            holds_nodes = bool(node.graphs()) or (node.domain, node.op_type) in self._functions
            if node.operator not in _NOT_TENSORS:
                sites += (Site(it, node, reads, holds_nodes) for it in node.outputs if it)
        # Each tap waits for the one before, by its output, so they are called in the nodes' order.
        taps, leaves, last = [], [], ""
        for site in sites:
            if self._only is None or site.tensor in self._only:
                number = len(self.sites)
                self.sites.append(site)
                if number not in self._refused:
                    name = f"{PREFIX}{number}"
                    taps.append(_node("Tap", [site.tensor, last], name, _tap_fields(number)))
                    leaves.append(_node("Identity", [name], f"{name}.end"))
                    last = name
        # The library works back from the last node that nothing reads. With these, it runs each tap
        # as soon as its tensor is made, and so frees that as early as it usually would.
        graph.add(*taps, *reversed(leaves))


def _in_order(nodes: list[Node]) -> list[tuple[Node, tuple[str, ...]]]:
    """Each node with the tensors that it reads, and after the nodes that make those."""
    reads = []
    for node in nodes:
        inner = (it for graph in node.graphs() for it in all_nodes(graph))
        names = (name for it in (node, *inner) for name in it.inputs if name)
        reads.append((*dict.fromkeys(names),))
    makers = {name: index for index, it in enumerate(nodes) for name in it.outputs}
    needs = {
        index: [makers[it] for it in names if it in makers] for index, names in enumerate(reads)
    }
    order = [*needs]
    if any(it > index for index, found in needs.items() for it in found):  # the library allows it
        with contextlib.suppress(graphlib.CycleError):  # but not this, and will say so
            order = [*graphlib.TopologicalSorter(needs).static_order()]
    return [(nodes[it], reads[it]) for it in order]


def _sources(graph: Message) -> list[str]:
    """A graph's inputs and weights, but for those that are known not to be floating-point."""
    codes = {}
    for it in graph.messages(wire.GRAPH_INPUT):
        kind = it.message(wire.VALUE_TYPE)
        if kind.has(wire.TYPE_TENSOR) or not it.has(wire.VALUE_TYPE):
            codes[it.text(wire.VALUE_NAME)] = kind.message(wire.TYPE_TENSOR).integer(
                wire.TYPE_ELEMENT
            )
    for it in graph.messages(wire.GRAPH_INITIALIZER):
        codes[it.text(wire.TENSOR_NAME)] = it.integer(wire.TENSOR_TYPE)
    dtypes = {name: BY_ONNX_CODE.get(code) for name, code in codes.items()}
    return [name for name, it in dtypes.items() if not it or (it.kind == "float" and it.bits > 8)]


def _tap_fields(number: int) -> bytes:
    value = field(wire.ATTRIBUTE_INT, number), field(wire.ATTRIBUTE_TYPE, _INT)
    attribute = field(wire.NODE_ATTRIBUTE, field(wire.ATTRIBUTE_NAME, "number"), *value)
    return field(wire.NODE_DOMAIN, _DOMAIN) + attribute


def _node(op_type: str, inputs: list[str], name: str, more: bytes = b"") -> bytes:
    """A node whose one output has the node's own name."""
    ends = *(field(wire.NODE_INPUT, it) for it in inputs), field(wire.NODE_OUTPUT, name)
    named = field(wire.NODE_NAME, name), field(wire.NODE_OP_TYPE, op_type)
    return field(wire.GRAPH_NODE, *ends, *named, more)
