"""The ways to feed a model's outputs back in, written once for both packages. Not a suite.

Each has a stepper's `step` and `state`, and is made from a stepper's `carry` and `initial`.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any, Callable

import onnxruntime

from devmem import ort

Tensors = dict[str, Any]


class ByRun:
    """Carries arrays. The model's carried outputs must come last, in the order of `carry`."""

    def __init__(self, session: Any, carry: dict[str, str], initial: Tensors) -> None:
        self.session, self.inputs, self.carried = session, list(carry.values()), initial
        self.outputs = [it.name for it in session.get_outputs()]
        self.returned = len(self.outputs) - len(carry)
        assert self.outputs[self.returned :] == list(carry)

    def step(self, feed: Tensors) -> list[Any]:
        return self.keep(self.session.run(None, {**feed, **self.carried}))

    def keep(self, results: list[Any]) -> list[Any]:
        """Keeps the carried results for the next step, and returns the others."""
        self.carried = dict(zip(self.inputs, results[self.returned :]))
        return results[: self.returned]

    def state(self) -> Tensors:
        return self.carried


class ByRunWithTimeout(ByRun):
    def step(self, feed: Tensors) -> list[Any]:
        return self.keep(self.session.run(None, {**feed, **self.carried}, timeout=60))


class ByOrtValues(ByRun):
    def __init__(self, session: Any, carry: dict[str, str], initial: Tensors) -> None:
        package = ort if isinstance(session, ort.InferenceSession) else onnxruntime
        self.wrap = package.OrtValue.ortvalue_from_numpy
        super().__init__(session, carry, {name: self.wrap(it) for name, it in initial.items()})

    def step(self, feed: Tensors) -> list[Any]:
        values = {name: self.wrap(it) for name, it in feed.items()}
        results = self.session.run_with_ort_values(None, {**values, **self.carried})
        return [it.numpy() for it in self.keep(results)]

    def state(self) -> Tensors:
        return {name: it.numpy() for name, it in self.carried.items()}


class ByBinding(ByOrtValues):
    """Binds the outputs anew at each step, as the official package needs when their shapes grow."""

    def __init__(self, session: Any, carry: dict[str, str], initial: Tensors) -> None:
        super().__init__(session, carry, initial)
        self.binding = session.io_binding()

    def step(self, feed: Tensors) -> list[Any]:
        binding = self.binding
        for name, array in feed.items():
            binding.bind_cpu_input(name, array)
        for name, value in self.carried.items():
            binding.bind_ortvalue_input(name, value)
        for name in self.outputs:
            binding.bind_output(name)
        self.session.run_with_iobinding(binding)
        return [it.numpy() for it in self.keep(binding.get_outputs())]


def by_stepper(session: Any, carry: dict[str, str], initial: Tensors) -> Any:
    return session.stepper(carry=carry, initial=initial)


def ways(
    sessions: tuple[Any, Any], carry: dict[str, str], initial: Tensors
) -> Iterator[tuple[str, str, Callable[[], Any], Callable[[], Any]]]:
    """Each way's name and its peer's, and for each side a function that starts a loop."""
    ours, peer = sessions
    for name, peer_name, our_way, peer_way in (
        ("`run`", "`run`", ByRun, ByRun),
        ("`IOBinding`", "`run_with_iobinding`", ByBinding, ByBinding),
        ("`run_with_ort_values`", "`run_with_ort_values`", ByOrtValues, ByOrtValues),
        ("stepper", "`run`", by_stepper, ByRun),
    ):
        start_ours = partial(our_way, ours, carry, initial)
        yield name, peer_name, start_ours, partial(peer_way, peer, carry, initial)
