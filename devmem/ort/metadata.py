"""What a session reports: its model's metadata, where its nodes run, and its arena's sizes."""

from __future__ import annotations

from typing import NamedTuple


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


class MemoryStats(NamedTuple):
    """An arena's sizes in bytes, from `InferenceSession.get_memory_stats`.

    Weights that are mapped from a file, as the model cache's are, lie outside the arena.

    Attributes:
        in_use: What weights, live results and runs in progress take now.
        reserved: What the arena holds, in use or not. `InferenceSession.trim` lowers it.
        peak: The most that has ever been in use.
    """

    in_use: int
    reserved: int
    peak: int
