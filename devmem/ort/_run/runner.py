"""Finds the frame for each of a session's runs, and keeps frames within a budget."""

from __future__ import annotations

import contextlib
from collections import deque
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, Callable

from devmem._memory.ordering import UNFINISHED
from devmem._tensor import arrays
from devmem.buffer import Buffer
from devmem.errors import DataTypeError
from devmem.ort._run.frame import SLOT_BYTES, Frame, Layout, Plan
from devmem.ort._run.model import LoadedModel, Port
from devmem.ort.run_options import RunOptions

if TYPE_CHECKING:
    from devmem.ort.memory_info import MemoryInfo

MAX_BYTES = 8 * 2**20
"""What a session's idle frames may hold, staged tensors included."""
MAX_MISSES = 20_000
"""A full cache is emptied only after this many, since refilling it costs more than they do."""
MAX_SEEN = 256
"""A set of shapes gets frames of its own if it comes again within about this many others."""
MAX_LAID_OUT = 32
"""With more tensors than this, the time to build a frame for each set of shapes is not repaid."""

_Key = tuple[Any, ...]
_OPTIONALS = object()


class _Frames:
    """The idle frames of a plan, or of a plan and a layout. Each concurrent run takes its own."""

    __slots__ = ("by_shapes", "count", "idle", "layout", "plan", "seen", "wanted")

    def __init__(self, plan: Plan, wanted: Any, layout: Layout | None = None) -> None:
        self.plan, self.layout, self.count = plan, layout, len(plan.inputs)
        self.wanted = None if wanted is None else wanted[:]
        """The output names, as the caller gave them."""
        self.idle: deque[Frame] = deque(maxlen=32)
        self.by_shapes: dict[_Key, _Frames] | None = None
        self.seen: set[int] = set()


class Runner:
    """Runs a model for any number of threads at once.

    `fixed_outputs(constants)` gives the outputs whose shapes are proved to follow from the inputs'
    shapes, and from the values of the inputs in `constants`.
    """

    def __init__(
        self, model: LoadedModel, fixed_outputs: Callable[[tuple[str, ...]], Collection[str]]
    ) -> None:
        self.model, self.fixed_outputs = model, fixed_outputs
        self._spare_options: deque[RunOptions] = deque(maxlen=16)
        self.trim()

    def trim(self) -> None:
        """Lets go of every idle frame."""
        self._plans: dict[_Key, _Frames] = {}
        self._previous: _Frames | None = None
        self._latest: _Frames | None = None
        """The last run's frames, if its shapes repeated. They are tried before the cache."""
        self._nbytes = self._misses = 0
        self._spare_options.clear()

    def deadline(self, timeout: Any, keep: object = None) -> Callable[..., int | None]:
        """What stops a run after `timeout` seconds. It holds `keep` until the run has stopped."""
        from devmem.ort._run import deadline

        return deadline.within(timeout, self._spare_options, keep)

    def run(
        self,
        output_names: Any,
        feed: Any,
        options: RunOptions | None,
        out: Any = None,
        deadline: Callable[..., int | None] | None = None,
        items_in: MemoryInfo | bool = False,
    ) -> list[Any]:
        """The results, as arrays. With `items_in` they are items: on that device, or the host."""
        latest = self._latest
        if (
            latest is not None
            and out is None
            and (output_names is latest.wanted or _same_names(output_names, latest.wanted))
            and type(feed) is dict
            and len(feed) == latest.count
            and not (items_in or UNFINISHED)
        ):
            idle = latest.idle
            try:
                frame = idle.pop()
            except IndexError:
                pass
            else:
                try:
                    results = frame.run(feed, options, None, deadline)
                except BaseException:
                    self._nbytes -= frame.nbytes
                    raise
                idle.append(frame)
                if results is not None:
                    return results

        if type(feed) is not dict or not (out is None or type(out) is dict):
            return self._run_checked(output_names, feed, options, out, deadline, items_in)
        try:
            if output_names is None:
                key: _Key = (None, out and (*out,), items_in, *feed)
            else:
                key = (type(output_names), *output_names[:], out and (*out,), items_in, *feed)
            frames = self._plans[key]
        except (KeyError, TypeError):
            frames = None
        if frames is None:
            return self._run_checked(output_names, feed, options, out, deadline, items_in)

        is_repeat = False
        if frames.by_shapes is not None and not UNFINISHED:
            try:
                parts = []
                for value in feed.values():
                    parts.append(value.shape)
                shapes = tuple(parts)
                found = frames.by_shapes.get(shapes)
            except (AttributeError, TypeError):
                pass
            else:
                self._latest, self._previous = found if found is self._previous else None, found
                if found is not None:
                    results = self._run_in(found, feed, options, None, deadline)
                    if results is not None:
                        return results
                elif (digest := hash(shapes)) in frames.seen:
                    is_repeat = True
                elif len(frames.seen) < MAX_SEEN:
                    frames.seen.add(digest)
                else:
                    frames.seen = {digest}

        idle = frames.idle
        try:
            frame = idle.pop()
        except IndexError:
            results = self._run_in(frames, feed, options, out, deadline)
        else:
            try:
                results = frame.run(feed, options, out, deadline)
            except BaseException:
                self._nbytes -= frame.nbytes
                raise
            idle.append(frame)
        if is_repeat:
            self._lay_out(frames, shapes, feed, results)
        return results  # type: ignore[return-value]  # only a frame with a layout declines

    def _run_in(
        self, frames: _Frames, feed: Any, options: Any, out: Any, deadline: Any
    ) -> list[Any] | None:
        idle = frames.idle
        try:
            frame = idle.pop()
        except IndexError:  # other threads have them, or the last run raised
            if frames.layout and self._is_full():
                return None
            frame = Frame(self.model, frames.plan, frames.layout)
            if self.model.captures:  # a capture's guard holds the run's memory
                return frame.run(feed, options, out, deadline)
            self._nbytes += frame.nbytes
        try:
            results = frame.run(feed, options, out, deadline)
        except BaseException:
            self._nbytes -= frame.nbytes
            raise
        idle.append(frame)
        return results

    def _run_checked(
        self, output_names: Any, feed: Any, options: Any, out: Any, deadline: Any, items_in: Any
    ) -> list[Any]:
        """Checks the names, and plans the run unless it has been planned already."""
        model = self.model
        names = model.check_names(output_names)
        inputs = model.check_inputs(feed)
        given = None if out is None else model.check_given(out, names)
        is_sequence = type(output_names) in (list, tuple)
        wanted = output_names if is_sequence or output_names is None else names
        head = (None,) if wanted is None else (type(wanted), *wanted)
        # Whether an optional has a value is part of the plan, so such a run always comes this way.
        has_optionals = any(model.inputs[name].type.form == "optional" for name in inputs)
        key = (
            *head,
            (*given,) if given else None,
            items_in,
            *inputs,
            *[_OPTIONALS] * has_optionals,
        )
        frames = self._plans.get(key) or self._keep(
            key, self._plan(wanted, names, inputs, given or (), items_in)
        )
        return self._run_in(frames, inputs, options, given, deadline)  # type: ignore[return-value]

    def run_plan(self, plan: Plan, feed: Any, options: RunOptions | None, out: Any) -> list[Any]:
        """`run`, for a caller that has checked the names and made the plan itself."""
        frames = self._plans.get(plan)
        if frames is None:
            self.model.check_complete(plan.inputs)
            frames = self._keep(plan, _Frames(plan, None))
        return self._run_in(frames, feed, options, out, None)  # type: ignore[return-value]

    def _keep(self, key: _Key, frames: _Frames) -> _Frames:
        if self._is_full():
            self.trim()
        self._nbytes += SLOT_BYTES
        self._plans[key] = frames
        return frames

    def _plan(
        self, wanted: Any, names: list[str], inputs: Any, given: Any, items_in: Any
    ) -> _Frames:
        model = self.model
        fresh = [name for name in names if name not in given and model.outputs[name].dtype]
        devices = () if type(items_in) is bool else tuple((it, items_in) for it in fresh)
        frames = _Frames(Plan((*inputs,), (*names,), (*given,), bool(items_in), devices), wanted)
        frames.by_shapes = {} if self._can_stage(frames.plan) else None
        return frames

    def _lay_out(self, frames: _Frames, shapes: _Key, feed: Any, results: Any) -> None:
        """Gives these shapes frames of their own, if there is room."""
        if frames.by_shapes is not None and not self._is_full():
            layout = self.layout_of(frames.plan, feed, results)
            if layout is not None:
                frames.by_shapes[shapes] = _Frames(frames.plan, frames.wanted, layout)
                self._nbytes += SLOT_BYTES

    def layout_of(
        self, plan: Plan, feed: Any, results: list[Any], constants: tuple[str, ...] = ()
    ) -> Layout | None:
        """The shapes of a run that gave `results`, or None if it could not be staged."""
        is_plain = {*map(type, feed.values())} <= {arrays.array_type(), Buffer}
        if not (is_plain and self._can_stage(plan)):
            return None
        fixed, ports = self.fixed_outputs(constants), self.model.outputs
        known = {
            name: result.shape
            for name, result in zip(plan.outputs, results)
            if name in fixed and ports[name].fits(result.shape)
        }
        return Layout({name: value.shape for name, value in feed.items()}, known)

    def _can_stage(self, plan: Plan) -> bool:
        model = self.model
        ports = [model.inputs[it] for it in plan.inputs + plan.carried_in]
        ports += [model.outputs[it] for it in plan.outputs + plan.carried_out]
        is_simple = not (plan.given or plan.as_items or model.captures)
        return is_simple and len(ports) <= MAX_LAID_OUT and all(map(_fits_an_array, ports))

    def _is_full(self) -> bool:
        if self._nbytes >= MAX_BYTES:
            self._misses += 1
            if self._misses >= MAX_MISSES:
                self.trim()
        return self._nbytes >= MAX_BYTES


def _same_names(given: Any, known: Any) -> bool:
    return type(given) is type(known) and given == known


def _fits_an_array(port: Port) -> bool:
    """Whether an array can hold it as the library does. Some types need ml_dtypes for that."""
    with contextlib.suppress(DataTypeError):
        return bool(port.dtype and port.dtype.bits >= 8 and port.dtype.numpy_dtype.itemsize)
    return False
