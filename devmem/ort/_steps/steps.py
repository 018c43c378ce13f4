"""Runs a stepper's steps, on frames whose last slots it fills from its state."""

from __future__ import annotations

import copy
from collections import deque
from ctypes import c_int
from functools import partial
from typing import Any, NamedTuple

from devmem._core.handle import Finalizer, OverlapGuard
from devmem._memory import UNFINISHED
from devmem.dtypes import array_dtype, array_type
from devmem.ort._run.frame import Frame, Plan
from devmem.ort._run.model import pairs
from devmem.ort._run.options import follower_of
from devmem.ort._run.runner import Runner
from devmem.ort._steps import exports, fixed
from devmem.ort._steps.layout import Layout
from devmem.ort._steps.state import Growth, State
from devmem.ort._steps.values import Values, past_capacity
from devmem.ort.errors import Fail, InvalidValue
from devmem.ort.run_options import RunOptions

_MAX_FRAMES = 16
# The steps at which to see whether the state can have fixed memory. Looking costs several steps.
_TRY_FIXING_AT, _TRY_FIXING_EVERY = (3, 8, 32), 256


class _Taken(NamedTuple):
    """Some outputs of a frame, in its `slots`, that become the inputs with these `names`."""

    slots: slice
    names: tuple[str, ...]
    optional: list[tuple[int, str]]
    """The position and the name of each output that may have no value."""
    echoes: list[int]
    """The positions of those that may share an input's memory: inputs themselves, and sequences."""


class _Planned(NamedTuple):
    frame: Frame
    wanted: list[str] | None
    """The outputs to return, if some of them are held or come twice."""
    carried: _Taken
    once: _Taken | None
    has_echoes: bool


class Steps:
    """The inside of a Stepper. Its methods take one argument, and are called through `guard`."""

    def __init__(self, runner: Runner, layout: Layout, state: State, growth: Growth) -> None:
        self.model, self.layout, self.state = layout.model, layout, state
        self._runner, self._growth = runner, growth
        self._held_names = (
            *layout.once.values(),
            *layout.cached.values(),
            *layout.carried.values(),
        )
        self._switches = layout.switches
        self._may_fix = not (layout.once or layout.capacity or layout.switches)
        self._frames: dict[tuple[Any, ...], _Planned] = {}
        self._pair: list[State] = []
        self._count = 0
        self.guard = OverlapGuard(
            lambda: Fail("this stepper is in use already: make one for each thread")
        )

    @classmethod
    def start(cls, runner: Runner, layout: Layout) -> Steps:
        growth = Growth(layout.model, layout.carried, layout.initial.carried.shapes())
        steps = cls(runner, layout, layout.initial, growth)
        steps._check_capacity(layout.initial)
        return steps

    def step(self, arguments: tuple[Any, Any, RunOptions | None, Any]) -> list[Any]:
        feeds, names, options, timeout = arguments
        state = self.state
        keep = [self, state, self._pair]  # for a run that outlasts this call
        deadline = None if timeout is None else self._runner.deadline(timeout, keep)
        if names is not None:
            is_empty = isinstance(names, (list, tuple)) and not names
            names = None if is_empty else (*self.model.check_names(names),)
        if state.turn and type(feeds) is dict:
            frame, wanted, count, writes = state.turn
            if names == wanted and len(feeds) == count:
                try:
                    results = frame.run(feeds, options, deadline)
                except BaseException:
                    self.state, self._pair = state._replace(turn=None), []
                    raise
                if results is not None:
                    self.state = self._pair[writes]
                    return results
        return self._step_to_new_state(feeds, names, options, deadline, keep)

    def select(self, rows: Any) -> None:
        self._change_to(self._settled().select(rows))

    def truncate(self, length: int) -> None:
        state = self._settled()
        axes = self._growth.axes(state)
        if self.layout.is_export and (
            stuck := [it for it in state.carried.names if it not in axes]
        ):
            raise InvalidValue(
                f"{stuck[0]!r} does not grow, so it cannot forget its last tokens: "
                "keep a fork() or a state() to go back to"
            )
        if not (axes or state.cache):
            raise InvalidValue("no carried value has grown, so there is nothing to truncate")
        self._change_to(state.truncate(axes, length))

    def fork(self, _: None) -> Steps:
        self.state = state = self._settled().shared()
        return Steps(self._runner, self.layout, state, copy.copy(self._growth))

    def reset(self, given: Any) -> None:
        layout, state = self.layout, self.layout.initial
        self._growth.axes(self.state)  # to learn from the steps so far
        if given is not None:
            given = dict(pairs(given))
            absent = {it: state.once.item(it) for it in state.once.names if it not in given}
            state = layout.state_of({**absent, **given}, "the state")
            if not (absent or state.once.are_empty()):
                state = state._replace(twins=())
            self._check_capacity(state)
        self._change_to(state)
        self._count = 0

    def to_python(self, _: None) -> dict[str, Any]:
        state = self.state.finish()
        # `reset` could not tell these from what a first step gave.
        hidden = state.once.names if state.twins is None and not state.once.are_empty() else ()
        return {it: state.to_python(it) for it in self.layout.routes.values() if it not in hidden}

    def _settled(self) -> State:
        """The state, for a call that is about to forget the steps that led to it."""
        self._growth.axes(self.state)
        return self.state.finish()

    def _change_to(self, state: State) -> None:
        self.state, self._pair = state, []
        state.finish()

    def _step_to_new_state(
        self, feeds: Any, names: Any, options: Any, deadline: Any, keep: list[Any]
    ) -> list[Any]:
        """The library allocates the carried outputs, whose pointers become the state."""
        model, state = self.model, self.state
        if model.captures:  # which replay on fixed addresses
            options = follower_of(options)
            options.add_run_config_entry("gpu_graph_id", "-1")
        feeds = model.present(feeds)
        has_past = True
        if state.base is None:
            state, has_past = self._resume(state.finish(), feeds)
        takes_once = state.twins is None
        if self._switches and (exports.SWITCH in feeds or not has_past):  # it may start afresh
            takes_once = bool(state.once.names)
        if self._switches:
            feeds.setdefault(exports.SWITCH, self._switches[has_past])
        carried, once, cache, twins, base, _, _ = state
        present = self._held_names
        if model.has_optional_inputs:  # the library takes one with no value to be left out
            absent = {k for it in (once, carried) for k, v in zip(it.names, it.pointers) if not v}
            present = tuple(it for it in present if it not in absent)
        key = (names, takes_once, present if model.has_optional_inputs else (), *feeds)
        # A frame is out of the cache while it runs, so that one which raises is dropped.
        planned = self._frames.pop(key, None) or self._plan(names, feeds, present, takes_once)
        frame, wanted, taken, taken_once, has_echoes = planned
        if has_echoes:  # which share the inputs' memory, so that must last until they are copied
            feeds = {name: model.check_value("input", name, it) for name, it in feeds.items()}

        in_place = []
        if cache:
            write = self._write_of(state, feeds)
            cache = cache.ready_for(write)
            in_place, first = cache.values.pointers, len(frame.plan.outputs)
            frame.pointers_out[first : first + len(in_place)] = in_place
        keep += state, cache
        pointers = once.pointers + in_place + carried.pointers
        if model.has_optional_inputs:
            pointers = list(filter(None, pointers))
        frame.pointers_in[len(frame.pointers_in) - len(pointers) :] = pointers
        try:
            results: Any = frame.run(feeds, options, None, deadline)
        except BaseException as error:
            if deadline and not isinstance(error, Exception):  # the run may not have stopped yet
                state.shared()
            raise

        if taken_once:
            # A merged decoder that was given a past has used `once`, and gives empty tensors.
            fresh = self._take(frame, taken_once)
            is_kept = fresh.are_empty() and not once.are_empty()
            once, twins = (once, twins or ()) if is_kept else (fresh, ())
        carried = self._take(frame, taken) if carried.names else carried
        following = State(carried, once, cache and cache.after(write), twins, base)
        if self.layout.capacity and carried.names:
            self._check_capacity(following)
        self._count = count = self._count + 1
        if wanted is not None:
            found, routes = dict(zip(frame.plan.outputs, results)), self.layout.routes
            results = [
                found[it] if it in found else following.to_python(routes[it]) for it in wanted
            ]
        elif (count in _TRY_FIXING_AT or not count % _TRY_FIXING_EVERY) and self._may_fix:
            call, constants = (names, feeds, results), self.layout.constants
            if not has_echoes and (
                pair := fixed.pair_for(frame.plan, call, constants, state, following)
            ):
                self.state, self._pair, following = following, pair, pair[0]
        if not model.captures:
            self._frames[key] = planned
        self.state = following
        return results  # type: ignore[no-any-return]

    def _resume(self, state: State, feeds: dict[str, Any]) -> tuple[State, bool]:
        """The state for a step that does not follow another, and whether it has a past."""
        layout, shapes = self.layout, state.growing_shapes()
        are_empty = [0 in it for it in shapes.values()]
        is_blank = shapes and (state is layout.initial or all(are_empty))
        if is_blank and layout.empty.keys() >= shapes.keys():
            state = self._with_rows_of(feeds, state)
        return state._replace(base=state.carried.shapes()), not any(are_empty)

    def _with_rows_of(self, feeds: dict[str, Any], state: State) -> State:
        """`state`, which has seen no token, with as many rows as `feeds`."""
        model, layout = self.model, self.layout
        name, (rows, *_) = next(iter(state.growing_shapes().items()))
        batch = model.inputs[name].type.shape[:1]
        fed = next((it for it in feeds if model.port("input", it).type.shape[:1] == batch), None)
        if fed is None or type(batch[0]) is not str:
            return state
        feeds[fed] = item = model.check_value("input", fed, feeds[fed])
        if item.shape[0] == rows:
            return state
        kept = {it: state.once.item(it) for it in state.once.names}
        return layout.state_of(kept | exports.zeros(model, layout.empty, item.shape[0]), "initial")

    def _write_of(self, state: State, feeds: dict[str, Any]) -> Any:
        """Where this step will write in the cache. `feeds` gets the values that decide that."""
        lengths, given = self.layout.lengths, {}
        for name in lengths.inputs:
            if name in feeds:
                value, port = feeds[name], self.model.inputs[name]
                is_plain = type(value) is array_type() and value.dtype is array_dtype(port.dtype)
                if not is_plain or UNFINISHED:
                    feeds[name] = self.model.check_value("input", name, value)
                given[name] = feeds[name]
            else:
                groups = self.layout.constants, state.once, state.carried
                given[name] = next(it for it in groups if name in it.names).item(name)
        write, read = lengths.write_of(given)
        feeds.update({name: it for name, it in read.items() if name in feeds})
        return write

    def _take(self, frame: Frame, taken: _Taken) -> Values:
        model, owned = self.model, list[Any]()
        release: Any = partial(deque, map(model.api.ReleaseValue, owned), 0)
        pointers, keep = (
            frame.pointers_out[taken.slots],
            [Finalizer(release, model.places.result_owner)],
        )
        frame.pointers_out[taken.slots] = [None] * len(pointers)
        owned += pointers

        for index, output in taken.optional:
            if not model.api.get(c_int, model.api.HasValue, pointers[index]):
                if model.inputs[name := taken.names[index]].type.form != "optional":
                    raise Fail(f"output {output!r} has no value for input {name!r}")
                pointers[index] = None
        for index in taken.echoes:
            name = taken.names[index]
            item = Values(model, taken.names, pointers, keep, False).item(name)
            own = Values.copy_of(model, {name: item})
            pointers[index], keep = own.pointers[0], keep + own.keep
        return Values(model, taken.names, pointers, keep, True)

    def _check_capacity(self, state: State) -> None:
        if capacity := self.layout.capacity:
            shapes = state.carried.shapes()
            lengths = [shapes[name][axis] for name, axis in self._growth.axes(state).items()]
            if (longest := max([state.cache.length if state.cache else 0, *lengths])) > capacity:
                raise past_capacity(longest, capacity)

    def _plan(
        self, names: Any, feeds: dict[str, Any], present: tuple[str, ...], takes_once: bool
    ) -> _Planned:
        model, layout, constants = self.model, self.layout, self.layout.constants
        held = constants.names + self._held_names
        for name in feeds:
            if model.port("input", name).name in held:
                role = "constant" if name in constants.names else "carried"
                raise InvalidValue(f"input {name!r} is {role}, so a step cannot be given it")
        given = {*feeds, *held}
        model.check_complete(given)
        wanted = [it for it in model.check_names(names) if names or it not in layout.routes]
        outputs = tuple(it for it in dict.fromkeys(wanted) if it not in layout.routes)
        allocated = (*(layout.once if takes_once else ()), *layout.carried)
        device = layout.device
        plan = Plan(
            (*feeds,),
            outputs,
            devices=tuple((it, device) for it in allocated if device and model.outputs[it].dtype),
            carried_in=constants.names + present,
            carried_out=(*layout.cached, *allocated),
            carried_in_place=frozenset(layout.cached),
        )
        frame = Frame(model, plan)
        frame.pointers_in[len(feeds) : len(feeds) + len(constants.names)] = constants.pointers
        if len(self._frames) >= _MAX_FRAMES:
            self._frames.clear()

        def taken(routes: dict[str, str], stop: int) -> _Taken:
            kinds = [(i, it, model.outputs[it].type) for i, it in enumerate(routes)]
            optional = [(i, name) for i, name, kind in kinds if kind.form == "optional"]
            echoes = [i for i, name, kind in kinds if name in given or "seq" in str(kind)]
            return _Taken(slice(stop - len(routes), stop), (*routes.values(),), optional, echoes)

        carried = taken(layout.carried, len(frame.pointers_out))
        once = taken(layout.once, carried.slots.start) if takes_once else None
        has_echoes = bool(carried.echoes or (once and once.echoes))
        is_plain = len(wanted) == len(outputs)
        return _Planned(frame, None if is_plain else wanted, carried, once, has_echoes)
