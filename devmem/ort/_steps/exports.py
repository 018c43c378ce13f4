"""Works out a stepper's arguments for the decoders that optimum and onnxruntime-genai export."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, Callable

from devmem import ranges
from devmem._memory.allocation import host_block
from devmem._tensor.view import TensorView
from devmem.ort._run.model import LoadedModel
from devmem.ort._steps.values import Shapes
from devmem.ort.errors import InvalidValue

if TYPE_CHECKING:
    from devmem.ort._onnx.attention import Attention

SWITCH = "use_cache_branch"
"""The input that tells a merged decoder whether there is a past."""
_PAST = re.compile(r"past(_key_values)?(?=[._]|$)")


def routes(model: LoadedModel, taken: Collection[str]) -> tuple[dict[str, str], dict[str, str]]:
    """`carry` and `once`, for the inputs that are not `taken`."""
    pasts = {"present" + it[past.end() :]: it for it in model.inputs if (past := _PAST.match(it))}
    carry = {k: v for k, v in pasts.items() if k in model.outputs and v not in taken}
    # A merged decoder computes these when it has no past, and afterwards gives empty tensors.
    once = {it: carry.pop(it) for it in [*carry] if ".encoder." in it}
    if not carry:
        has_presents = any(it.startswith("present") for it in model.outputs)
        raise InvalidValue(
            'no "present" output has a "past" input to feed: '
            + ("load the merged decoder if the export has one, or else " if has_presents else "")
            + "pass carry={output: input} and initial={input: value}. The model has the inputs "
            f"{_some(model.inputs)} and the outputs {_some(model.outputs)}"
        )
    return carry, once


def switches(model: LoadedModel) -> list[Any]:
    """False and True as values for `SWITCH`, if the model has that input."""
    if SWITCH not in model.inputs:
        return []
    import numpy as np

    shape = [1] * len(model.inputs[SWITCH].type.shape)
    return [np.full(shape, it) for it in (False, True)]


def is_window(symbol: object) -> bool:
    """Whether that is the name of an axis that keeps only its latest positions."""
    return "sliding" in str(symbol)


def empty_shapes(
    model: LoadedModel, routes: Mapping[str, str], attention: Callable[[], Attention]
) -> Shapes:
    """For each input in `routes`, the shape that it has before the first token, with one row."""
    found = {}
    for output, name in routes.items():
        port, later = model.inputs[name], model.outputs[output].type.shape
        shape: list[Any] = [*port.type.shape]
        # A name such as "batch_size * num_heads" does not say how many rows there are.
        if len(shape) > 1 and not re.search(r"\*| x ", str(shape[0])):
            shape[0] = shape[0] if type(shape[0]) is int else 1
            if len(shape) == 4 and int not in map(type, shape[2:]):
                sizes = attention().head_sizes
                shape[3] = sizes.get(name, sizes.get(None))
        unknown = [axis for axis, it in enumerate(shape) if type(it) is not int]
        is_past = _PAST.match(name) and port.dtype and len(shape) > 1
        # Positions are on an axis that the output names anew, or else where most caches have them.
        growing = {i for i, (a, b) in enumerate(zip(shape, later)) if type(b) is str and a != b}
        growing.update([2] if len(shape) == 4 else [])
        if not is_past or len(unknown) > 1 or not growing.issuperset(unknown):
            raise InvalidValue(
                f"input {name!r} is a {port.type} of shape {[*port.type.shape]}, which does not "
                "tell how it starts: pass initial={input: value}, with every carried input"
            )
        for axis in unknown:
            shape[axis] = attention().windows.get(name, 0) if is_window(shape[axis]) else 0
        found[name] = (*shape,)
    return found


def zeros(model: LoadedModel, shapes: Shapes, rows: int) -> dict[str, TensorView]:
    """A tensor for each of `empty_shapes`, with that many `rows` where the model lets them vary."""
    found = {}
    for name, shape in shapes.items():
        port: Any = model.inputs[name]
        if port.fits((rows, *shape[1:])):
            shape = rows, *shape[1:]
        block = host_block(bytearray(ranges.bytes_for(shape, port.dtype.bits)))
        found[name] = TensorView.whole(block, shape, port.dtype)
    return found


def _some(names: Collection[str]) -> str:
    return str([*names][:8])[:-1] + (", ...]" if len(names) > 8 else "]")
