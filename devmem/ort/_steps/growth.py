"""Tells along which axis each carried value grows."""

from __future__ import annotations

from collections.abc import Mapping

from devmem.ort._run.model import LoadedModel
from devmem.ort._steps.exports import is_window
from devmem.ort._steps.state import State
from devmem.ort._steps.values import Shapes


class Growth:
    """Learns that from the steps of one stepper.

    Declared shapes stand in only until there has been a step, since exporters get them wrong.
    """

    def __init__(self, model: LoadedModel, carry: Mapping[str, str], initial: Shapes) -> None:
        self._seen = {name: it.index(0) for name, it in initial.items() if it.count(0) == 1}
        self._declared: dict[str, int] = {}
        self._first_axes: dict[str, int] = {}
        for output, name in carry.items():
            pairs = [*zip(model.inputs[name].type.shape, model.outputs[output].type.shape)]
            renamed = [
                axis
                for axis, (before, after) in enumerate(pairs)
                if type(before) is type(after) is str and before != after and not is_window(before)
            ]
            if renamed and (len(pairs) == 1 or renamed[-1]):
                self._declared[name] = renamed[-1]
            # More rows are no growth: a first step may broadcast the state to those of its feed.
            has_rows = len(initial.get(name, ())) > 1 and 0 not in renamed
            self._first_axes[name] = 1 if has_rows else 0

    def learn(self, state: State) -> None:
        """Notes what the steps that led to `state` have made longer."""
        if state.base is not None:
            shapes, seen = state.carried.shapes(), {**self._seen}
            for name, before in state.base.items():
                if name not in seen and len(before) == len(now := shapes.get(name, ())):
                    axes = range(self._first_axes[name], len(now))
                    seen.update((name, it) for it in axes if now[it] > before[it])
            self._seen, self._declared = seen, {}

    def axes(self, state: State) -> dict[str, int]:
        """The growing axis of each of `state.carried` that has one."""
        shapes, known = state.carried.shapes(), {**self._declared, **self._seen}
        return {name: axis for name, axis in known.items() if axis < len(shapes.get(name, ()))}
