"""`Stepper`: runs a model again and again, with some outputs as the next run's inputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from devmem._core.process import delays_exit
from devmem.ort._load.load import SessionState
from devmem.ort._run.model import LoadedModel, ModelUser, pairs
from devmem.ort._run.options import with_adapters
from devmem.ort._run.steps import Steps
from devmem.ort.errors import InvalidType, InvalidValue
from devmem.ort.run_options import RunOptions
from devmem.ort.signature import ValueType


class Stepper(ModelUser[Steps]):
    """Runs a decoder or a streaming model one step at a time, and keeps its state between steps.

    `InferenceSession.stepper` makes one, and explains `carry`, `initial` and `constants`; `session`
    is internal. The state stays on the provider's device, and never becomes a Python object.

    It keeps its session alive until it is closed. It is one caller's object: a step that overlaps
    another raises Fail. A session serves any number of steppers at once.
    """

    __slots__ = ()

    def __init__(self, session: SessionState, carry: Any, initial: Any, constants: Any) -> None:
        carry, initial, constants = (dict(pairs(it)) for it in (carry, initial, constants))
        _check_carry(session.model, carry, initial, constants)
        super().__init__(Steps(session.runner, session.providers, carry, initial, constants))

    @delays_exit
    def step(
        self,
        feeds: Mapping[str, Any],
        output_names: Sequence[str] | None = None,
        run_options: RunOptions | None = None,
        *,
        timeout: float | None = None,
    ) -> list[Any]:
        """Runs the model once, and moves the state on. A step that fails leaves it as it was.

        Args:
            feeds: The inputs that are neither carried nor constant, as for `run`.
            output_names: The outputs to return. The default is those that are not carried, in the
                model's order. A carried one comes back as a copy.
            run_options: A RunOptions.
            timeout: Seconds after which the step is stopped.

        Raises:
            InvalidArgument, Timeout, OrtError: As `InferenceSession.run` does.
        """
        steps = self._use()
        if run_options is not None:
            feeds = with_adapters(feeds, run_options)
        return steps.guard.call(steps.step, (feeds, output_names, run_options, timeout))

    @delays_exit
    def state(self) -> dict[str, Any]:
        """Copies of the carried values, by input name. Pass them as another stepper's `initial`."""
        steps = self._use()
        return steps.guard.call(steps.state, None)

    def reset(self) -> None:
        """Goes back to `initial`, as it was when the stepper was made."""
        steps = self._use()
        steps.guard.call(steps.reset, None)


def _check_carry(model: LoadedModel, carry: Any, initial: Any, constants: Any) -> None:
    sources: dict[str, str] = {}
    for output, name in carry.items():
        gives, takes = model.port("output", output).type, model.port("input", name).type
        if _held_type(gives) != _held_type(takes):
            raise InvalidType(f"output {output!r} is a {gives}, and input {name!r} is a {takes}")
        if sources.setdefault(name, output) != output:
            raise InvalidValue(f"both {sources[name]!r} and {output!r} are carried to {name!r}")
        if name in constants:
            raise InvalidValue(f"input {name!r} cannot be both carried and constant")
    if missing := [name for name in sources if name not in initial]:
        raise InvalidValue(f"initial has no value for the carried inputs {missing}")
    if extra := [name for name in initial if name not in sources]:
        raise InvalidValue(f"initial has {extra}, which no output is carried to")


def _held_type(kind: ValueType) -> str:
    return str(kind.inner if kind.form == "optional" else kind)
