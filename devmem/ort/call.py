"""The native call that every kind of run comes down to."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import c_void_p
from functools import partial

from devmem.errors import OrtError
from devmem.handle import Handle
from devmem.ort import values
from devmem.ort.api import argument, c_strings
from devmem.ort.errors import InvalidShape
from devmem.ort.model import Model
from devmem.ort.options import RunOptions
from devmem.tensor import Tensor

# The library's words, across versions, for a result that does not fit the memory bound for it.
_MISFIT = ("OrtValue shape verification failed", "pre-allocated output")


class Call:
    """The arguments of a run, and everything that they point to. For one caller at a time.

    Outputs in `bound` are written in place, and the library allocates the others. `start()` runs
    with the default options. Its result goes to `finish`, unless that and `echoes` are empty.
    """

    __slots__ = ("_bound", "_inputs", "_keep", "_model", "echoes", "slots", "start")

    def __init__(
        self,
        model: Model,
        inputs: dict[str, Tensor],
        names: Sequence[str],
        bound: dict[str, Tensor],
        repeated: bool = False,
    ) -> None:
        api = model.api
        given = {model.feedable[it]._c_name: values.from_tensor(api, inputs[it]) for it in inputs}
        places = {model.outputs[it]._c_name: values.from_tensor(api, bound[it]) for it in bound}
        self._model, self._inputs, self._bound = model, inputs, bound
        self._keep: list[object] = [given, places]
        self.slots: dict[str, Handle] = {}
        # For an output that is itself an input, the library ignores the memory that was bound.
        self.echoes = [(bound[name], inputs[name]) for name in bound if name in inputs]

        # A binding is the quicker to run, but copies inputs to a device when they are bound.
        if repeated and model.cpu_only and bound.keys() == set(names):
            function, arguments = model.native_run_with_binding, self._bind(given, places)
        else:
            function, arguments = model.native_run, self._list(given, places, names)
        arguments = [model.handle, model.default_options, *arguments]
        self.start = partial(function, *(map(argument, arguments)))

    def settle(self) -> None:
        """Waits for the copies queued on the tensors since they were checked."""
        for tensors, writes in ((self._inputs, False), (self._bound, True)):
            for tensor in tensors.values():
                tensor.touch(writes)

    def run(self, options: RunOptions | None) -> None:
        self.finish(self.start() if options is None else self.start_with(options))

    def start_with(self, options: RunOptions) -> int | None:
        session, _, *arguments = self.start.args
        status: int | None = self.start.func(session, self._model.run_options(options), *arguments)
        return status

    def finish(self, status: int | None) -> None:
        if status:
            raise self._explained(self._model.api.error(status))
        for target, source in self.echoes:
            target.copy_from(source)

    def take(self, name: str) -> Tensor:
        """An output that the library allocated in the last run. Nothing else shares it."""
        api, dtype = self._model.api, self._model.outputs[name].dtype
        assert dtype is not None
        value = Handle(api.ReleaseValue)
        value.value = self.slots[name].disown()
        tensor = values.to_tensor(api, value, dtype)
        return tensor.clone() if any(map(tensor.overlaps, self._inputs.values())) else tensor

    def _explained(self, error: OrtError) -> OrtError:
        if not (self._bound and any(words in str(error) for words in _MISFIT)):
            return error
        shapes = {name: list(tensor.shape) for name, tensor in self._bound.items()}
        return InvalidShape(f"a result does not fit its output, of {shapes}. {error}")

    def _bind(self, given: dict[bytes, Handle], places: dict[bytes, Handle]) -> list[object]:
        api, session = self._model.api, self._model.handle
        binding = api.new("IoBinding", api.CreateIoBinding, session, keep=(session, given, places))
        self._keep.append(binding)
        for name, value in given.items():
            api.BindInput(binding, name, value)
        for name, value in places.items():
            api.BindOutput(binding, name, value)
        return [binding]

    def _list(
        self, given: dict[bytes, Handle], places: dict[bytes, Handle], names: Sequence[str]
    ) -> list[object]:
        wanted = {self._model.outputs[name]._c_name: name for name in names}
        results = (c_void_p * len(wanted))()
        for index, (c_name, name) in enumerate(wanted.items()):
            if c_name in places:
                results[index] = places[c_name].value
            else:
                self.slots[name] = values.slot(self._model.api, results, index)
        inputs = (c_void_p * len(given))(*[value.value for value in given.values()])
        return [c_strings(given), inputs, len(given), c_strings(wanted), len(wanted), results]
