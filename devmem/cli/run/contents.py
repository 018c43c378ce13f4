"""What an ONNX file holds, read without the library and without its weights."""

from __future__ import annotations

import math
import os
from collections import Counter
from collections.abc import Iterator
from typing import Any

from devmem import ranges
from devmem._core.blocks import contextmanager
from devmem.cli.console import CommandError
from devmem.dtypes import BY_ONNX_CODE, DataType
from devmem.ort._onnx import model_file, wire
from devmem.ort._onnx.model import Model, locations_of, value_of

_LITERALS = {
    **dict.fromkeys(("value_float", "value_floats"), DataType.FLOAT32),
    **dict.fromkeys(("value_int", "value_ints"), DataType.INT64),
    **dict.fromkeys(("value_string", "value_strings"), DataType.BYTES),
}
"""The attributes in which a Constant has plain values, and not a tensor."""


class Unreadable(CommandError):
    """The path is not that of a plain file in the ONNX format. The library may still load it."""


@contextmanager
def opened(path: str) -> Iterator[Model]:
    """The model at `path`. A fault in it is Unreadable, even one that the block comes upon."""
    try:
        with model_file.opened(path) as data:
            model = Model(data)
            if not (model.opsets() or model.graph.messages(wire.GRAPH_OUTPUT)):
                raise wire.Malformed("it has no opset and no output")
            yield model
    except FileNotFoundError:
        reason = "it is not a plain file" if os.path.exists(path) else "there is no such file"
        raise Unreadable(f"cannot read {path!r} as ONNX: {reason}") from None
    except (ValueError, RecursionError) as error:
        reason = "it is cut off, or is no model" if isinstance(error, wire.CutOff) else str(error)
        raise Unreadable(f"cannot read {path!r} as ONNX: {reason}") from None


def check_readable(path: str) -> None:
    """For what must load the model again and look inside it, which a pipe would not allow."""
    with opened(path):
        pass


def describe(model: Model, path: str) -> dict[str, Any]:
    """The opsets, operators, parameters and size, as `inspect --json` has them."""
    counts, external = Counter[str](), Counter[str]()
    for tensor in model.tensors():
        code, shape = tensor.integer(wire.TENSOR_TYPE), tensor.integers(wire.TENSOR_AXIS)
        dtype = BY_ONNX_CODE.get(code)
        nbytes = ranges.bytes_for(ranges.shape_of(shape), dtype.bits if dtype else 8)
        counts[_name(dtype) if dtype else f"type {code}"] += math.prod(shape)
        for entry in locations_of(tensor):
            external[os.path.normpath(entry.text(wire.ENTRY_VALUE))] += nbytes
    operators = Counter[str]()
    for node in model.nodes():
        operators[node.operator] += 1
        for name, attribute in node.attributes().items() if node.operator == "Constant" else ():
            if name in _LITERALS:
                value = value_of(attribute)
                counts[_name(_LITERALS[name])] += len(value) if isinstance(value, tuple) else 1
    return {
        "ir_version": model.message.integer(wire.MODEL_IR_VERSION),
        "opsets": {domain or "ai.onnx": it for domain, it in sorted(model.opsets().items())},
        "operators": dict(operators.most_common()),
        "parameters": {"count": sum(counts.values()), "by_dtype": dict(counts.most_common())},
        "size": size(path, external),
    }


def size(path: str, external: dict[str, int]) -> dict[str, Any]:
    """The model's files. `external` has what its tensors need of each, for any that is missing."""
    folder, own = os.path.split(path)
    files: list[dict[str, Any]] = []
    for name, needed in {own: 0, **external}.items():
        is_there = os.path.isfile(file := os.path.join(folder, name))
        nbytes = os.path.getsize(file) if is_there else needed
        files.append({"name": name, "bytes": nbytes, "missing": not is_there})
    return {"bytes": sum(it["bytes"] for it in files), "files": files}


def _name(dtype: DataType) -> str:
    return "string" if dtype is DataType.BYTES else str(dtype)
