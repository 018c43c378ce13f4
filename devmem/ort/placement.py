"""Where a session has put things: its nodes on providers, and its inputs and outputs in memory."""

from __future__ import annotations

from collections.abc import Iterable
from ctypes import POINTER, byref, c_char_p, c_size_t, c_void_p
from typing import Any, NamedTuple

from devmem._core.handle import Handle
from devmem.ort._native.api import Api
from devmem.ort._run.model import LoadedModel
from devmem.ort.devices import OrtEpDevice, describe
from devmem.ort.memory_info import MemoryInfo, copy_of

RECORD_ASSIGNMENT = "session.record_ep_graph_assignment_info"


class OrtEpAssignedNode(NamedTuple):
    """A node of the graph, as it was when it was given to a provider.

    Attributes:
        name: Its name in the model, which may be empty.
        domain: Its operator's domain, which is empty for ONNX's own.
        op_type: Its operator, such as "Add".
    """

    name: str
    domain: str
    op_type: str


class OrtEpAssignedSubgraph(NamedTuple):
    """Nodes that one execution provider took together.

    Attributes:
        ep_name: The provider.
        nodes: What it took.
    """

    ep_name: str
    nodes: tuple[OrtEpAssignedNode, ...]

    def get_nodes(self) -> list[OrtEpAssignedNode]:
        """`nodes`, as a list."""
        return list(self.nodes)


def assignment(api: Api, session: Handle) -> list[OrtEpAssignedSubgraph]:
    """For devmem's own modules: a copy of what the session recorded."""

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
            tuple(map(node, _lent(api.EpAssignedSubgraph_GetNodes, it))),
        )
        for it in _lent(api.Session_GetEpGraphAssignmentInfo, session)
    ]


def memory_infos(model: LoadedModel, role: str) -> list[MemoryInfo]:
    """For devmem's own modules. `role` is "Inputs" or "Outputs"."""
    count = len(model.input_nodes if role == "Inputs" else model.output_nodes)
    function = getattr(model.api, f"SessionGetMemoryInfoFor{role}")
    return [copy_of(it) if it else MemoryInfo() for it in _filled(function, model.handle, count)]


def input_devices(model: LoadedModel) -> list[OrtEpDevice | None]:
    """For devmem's own modules."""
    pointers = _filled(model.api.SessionGetEpDeviceForInputs, model.handle, len(model.input_nodes))
    return [describe(model.api, it) if it else None for it in pointers]


def _filled(function: Any, session: Handle, count: int) -> list[int | None]:
    pointers = (c_void_p * count)()
    if count:
        function(session, pointers, count)
    return pointers[:]


def _lent(function: Any, owner: object) -> Iterable[int]:
    pointers, count = POINTER(c_void_p)(), c_size_t()
    function(owner, byref(pointers), byref(count))
    return list(pointers[: count.value])
