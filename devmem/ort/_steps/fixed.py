"""Lasting memory for a state whose shapes are proved to stay the same, as a recurrent model's do.

Steps take turns to read one of two copies of the state, and write the other. The library then
allocates no output, and a step that fails has still not touched the state that it read.
"""

from __future__ import annotations

from typing import Any

from devmem.buffer import Buffer
from devmem.dtypes import array_type
from devmem.ort._run import static
from devmem.ort._run.frame import Plan
from devmem.ort._run.runner import may_stage
from devmem.ort._steps.state import State, Turn
from devmem.ort._steps.values import Values
from devmem.ort._values import inputs


def pair_for(
    plan: Plan, call: tuple[Any, Any, Any], constants: Values, before: State, after: State
) -> list[State]:
    """Two copies of `after`, each with its turn, or none unless this step's shapes will hold.

    `call` has the step's output names, its feeds and its results.
    """
    (names, feeds, results), model, state = call, constants.model, after.carried
    # Converting any other value again might consume it, as with a DLPack capsule.
    is_plain = {*map(type, feeds.values())} <= {array_type(), Buffer, list}
    if not (is_plain and may_stage(model, plan)):
        return []
    feeds = {k: inputs.as_numbers(model.places, model.inputs[k], v) for k, v in feeds.items()}
    results, shapes = dict(zip(plan.outputs, results)), state.shapes()
    if not (
        model.fixed_outputs(constants.names) >= {*results, *plan.carried_out}
        and static.suits(model, results)
        and shapes == before.carried.shapes()
        and all(model.outputs[name].fits(it) for name, it in zip(plan.carried_out, shapes.values()))
    ):
        return []

    copies = [Values.copy_of(model, {it: state.item(it) for it in state.names}) for _ in range(2)]
    pair = []
    for reads, writes in ((0, 1), (1, 0)):
        frame = static.StaticFrame(model, feeds, results)
        for name, value in zip(plan.carried_in, constants.pointers + copies[reads].pointers):
            model.api.BindInput(frame.binding, model.inputs[name].c_name, value)
        for name, value in zip(plan.carried_out, copies[writes].pointers):
            model.api.BindOutput(frame.binding, model.outputs[name].c_name, value)
        pair.append(
            after._replace(carried=copies[reads], turn=Turn(frame, names, len(feeds), writes))
        )
    return pair
