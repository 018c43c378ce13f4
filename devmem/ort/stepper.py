"""`Stepper`: runs a model again and again, with some outputs as the next run's inputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from devmem import ranges
from devmem._core.handle import RuntimeObject
from devmem._core.process import delays_exit
from devmem.ort._load.load import SessionState
from devmem.ort._run.model import ModelUser
from devmem.ort._run.options import with_adapters
from devmem.ort._steps.layout import Layout
from devmem.ort._steps.steps import Steps
from devmem.ort.run_options import RunOptions


class Stepper(ModelUser[Steps]):
    """Runs a decoder or a streaming model one step at a time, and keeps its state between steps.

    `InferenceSession.stepper` makes one, and explains `carry`, `initial`, `constants`, `once` and
    `capacity`; `session` is internal. The state stays on the provider's device, and never becomes a
    Python object. A call that fails or is refused leaves it as it was, and one that is interrupted
    has its whole effect or none. A carried sequence is copied at each step, since its elements may
    be your own memory. A carried optional with no value is None in `state()` and `initial`.

    It keeps its session alive until it is closed. It is one caller's object: a call that overlaps
    another raises Fail. A session serves any number of steppers at once.
    """

    __slots__ = ()

    @delays_exit
    def __init__(
        self,
        session: SessionState,
        carry: Any,
        initial: Any,
        constants: Any,
        once: Any = None,
        capacity: int | None = None,
    ) -> None:
        layout = Layout(session, carry, initial, constants, once, capacity)
        super().__init__(Steps.start(layout))

    @property
    def in_place(self) -> bool:
        """Whether steps update a cache in place, as `capacity` lets them if the graph allows."""
        return bool(self._use().layout.cached)

    @delays_exit
    def step(
        self,
        feeds: Mapping[str, Any],
        output_names: Sequence[str] | None = None,
        run_options: RunOptions | None = None,
        *,
        timeout: float | None = None,
    ) -> list[Any]:
        """Runs the model once, and moves the state on.

        Args:
            feeds: The inputs that are neither carried nor constant, as for `run`.
            output_names: The outputs to return. The default is those that are not carried, in the
                model's order. A carried one comes back as a copy.
            run_options: A RunOptions.
            timeout: Seconds after which the step is stopped.

        Raises:
            RangeError: The step would pass the capacity, or its lengths do not fit the cache.
            InvalidArgument, Timeout, OrtError: As `InferenceSession.run` does.
        """
        steps = self._use()
        if run_options is not None:
            feeds = with_adapters(feeds, run_options)
        return steps.guard.call(steps.step, (feeds, output_names, run_options, timeout))

    @delays_exit
    def select(self, rows: Sequence[int] | Any) -> None:
        """Keeps those `rows` of axis 0, in that order, in every carried value and `once` value.

        `rows` is a list or an array of row numbers, which may repeat: the parents of a search's
        beams, say, or the sequences that have not finished. Constants and scalars stay as they are.
        So feed an input that has a value for each row, such as "encoder_attention_mask", and take
        its rows yourself. Equal rows of a `once` value, as one input's beams have, are not copied.
        It does not suit an LSTM's state, whose axis 0 is its layers.

        Raises:
            RangeError: There is no such row, or the values or the model disagree on how many.
            DataTypeError: `rows` is a mask, or a carried value is a sequence or a map.
        """
        steps = self._use()
        steps.guard.call(steps.select, rows)

    @delays_exit
    def truncate(self, length: int) -> None:
        """Keeps the first `length` positions of each carried value that grows.

        A value grows if a step has made it longer. Before any step, an empty axis or the model's
        names for its axes tell that. A recurrent state or a sliding window cannot forget its last
        tokens, so keep a `fork` to go back to. Do that too for a model that slices its own cache to
        a window, which a stepper cannot see.

        Raises:
            RangeError: A value has fewer positions than that.
            InvalidArgument: Nothing has grown, or an exported decoder has a recurrent state or a
                sliding window, which cannot go back.
        """
        steps = self._use()
        steps.guard.call(steps.truncate, ranges.integer(length, "length"))

    @delays_exit
    def fork(self) -> Stepper:
        """Another stepper with the same state, independent from here on.

        The two share memory until one of them would change it, so a fork itself copies nothing.
        """
        steps, other = self._use(), object.__new__(type(self))
        RuntimeObject.__init__(other, steps.guard.call(steps.fork, None))
        return other

    @delays_exit
    def state(self) -> dict[str, Any]:
        """Copies of the carried values, by input name, for `reset` or as another's `initial`."""
        steps = self._use()
        return steps.guard.call(steps.to_python, None)

    @delays_exit
    def reset(self, state: Mapping[str, Any] | None = None) -> None:
        """Goes back to a copy of `state`, which `state()` gave, or else to the start.

        What `state()` gives knows whether the `once` values have been taken. In any other dict,
        such as one that was saved to a file, they count as taken here, and as what the first step
        reads in `initial`. A merged decoder that has a past always keeps them.

        Raises:
            InvalidArgument: A name or a value is wrong, or the state is longer than the capacity.
        """
        steps = self._use()
        steps.guard.call(steps.reset, state)
