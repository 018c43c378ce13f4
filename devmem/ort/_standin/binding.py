"""The stand-in's `IOBinding`."""

from __future__ import annotations

import contextlib
import copy
from typing import Any, Callable

from devmem import ort
from devmem._core.handle import RuntimeObject, state_of
from devmem._tensor.view import TensorView
from devmem.errors import AccessError, LibraryError, OrtError
from devmem.ort._standin import COLLECTION, COMPILED, FLOAT8, errors, feeds, values
from devmem.ranges import ShapeLike


@errors.official(COLLECTION, errors.plain)
class IOBinding(ort.IOBinding):
    """Inputs and outputs that are bound one by one, for `session.run_with_iobinding`.

    A wrong dtype or shape is an error of the run. An output that was bound to a device alone keeps
    the memory of its first result, until it is bound again.
    """

    __slots__ = ()

    def __init__(self, session: Any) -> None:
        super().__init__(session)
        self._faults: dict[tuple[str, str], str] = {}
        """What the run will say of each input and output that was bound wrongly."""
        self._numpy_obj_references: dict[str, Any] = {}
        self._copied = _inputs_on_devices(session)

    def bind_cpu_input(self, name: str, arr_on_cpu: Any) -> None:
        """Binds the input `name` to `arr_on_cpu`. One that a device reads is copied now."""
        array = feeds.unmasked(arr_on_cpu)
        self._numpy_obj_references[name] = arr_on_cpu
        is_copied = name in self._copied and hasattr(array, "flags")
        self._bind(super().bind_cpu_input, "input", name, array.copy() if is_copied else array)

    def bind_ortvalue_input(self, name: str, ortvalue: Any) -> None:
        """Binds the input `name` to the memory of `ortvalue`."""
        self._bind(super().bind_ortvalue_input, "input", name, ortvalue)

    def bind_ortvalue_output(self, name: str, ortvalue: Any) -> None:
        """Has the output `name` written into `ortvalue`."""
        self._bind(super().bind_ortvalue_output, "output", name, ortvalue)

    def bind_output(
        self,
        name: str,
        device_type: str | ort.OrtDevice = "cpu",
        device_id: int = 0,
        element_type: Any = None,
        shape: ShapeLike | None = None,
        buffer_ptr: int | None = None,
    ) -> None:
        """Has the output `name` allocated on `device_id` of `device_type`, or else on the CPU.

        Or it is written to the unchecked address `buffer_ptr`, with `element_type` and `shape`.
        """
        bind = super().bind_output
        if buffer_ptr is None:
            try:
                self._bind(lambda *_: bind(name, device_type, device_id), "output", name, None)
            except AccessError:  # as after falling back from a GPU
                bind(name)
        elif element_type is None or shape is None:
            raise ValueError(
                "`element_type` and `shape` are to be provided if pre-allocated memory is provided"
            )
        else:
            bind(name, device_type, device_id, element_type, shape, buffer_ptr)

    def get_outputs(self) -> list[values.OrtValue]:  # type: ignore[override]
        """The results of the last run, in the order that they were bound. Nothing is copied."""
        return values.adopted(super().get_outputs())

    def copy_outputs_to_cpu(self) -> list[Any]:
        """Copies of the results of the last run, as arrays, in the order that they were bound."""
        if any(it.type == FLOAT8 for it in self._use().model.output_nodes):
            return [copy.deepcopy(it.numpy()) for it in self.get_outputs()]
        return super().copy_outputs_to_cpu()

    def clear_binding_inputs(self) -> None:
        """Unbinds every input."""
        super().clear_binding_inputs()
        self._forget("input")
        self._numpy_obj_references.clear()

    def clear_binding_outputs(self) -> None:
        """Unbinds every output."""
        super().clear_binding_outputs()
        self._forget("output")

    def close(self) -> None:
        self._numpy_obj_references.clear()
        super().close()

    @property
    def _iobinding(self) -> SessionIOBinding:
        """This very binding, with the methods of the compiled module's class."""
        twin = SessionIOBinding.__new__(SessionIOBinding)
        RuntimeObject.__init__(twin, self._use())
        twin.__dict__ = self.__dict__
        return twin

    def _bind(self, bind: Callable[[str, Any], None], role: str, name: str, value: Any) -> None:
        model = self._use().model
        self._faults.pop((role, name), None)
        try:
            bind(name, value)
        except ort.InvalidArgument:
            if role == "input" and name not in model.inputs:
                raise RuntimeError(
                    f"Failed to find NodeArg with name: {name} in the def list"
                ) from None
            complaint = feeds.complaint(model, role, name, value)
            if not complaint:
                raise
            self._faults[role, name] = complaint.replace("output name:", "output name: ")

    def _forget(self, role: str) -> None:
        for key in [it for it in self._faults if it[0] == role]:
            del self._faults[key]


@errors.official(COMPILED)
class SessionIOBinding(ort.SessionIOBinding, IOBinding):  # type: ignore[misc]
    """An IOBinding whose methods take the arguments of the compiled module's class."""


def run(session: ort.InferenceSession, binding: Any, options: ort.RunOptions | None) -> None:
    """What the stand-in's `run_with_iobinding` does."""
    if (
        isinstance(binding, ort.IOBinding)
        and state_of(binding).model is not state_of(session).model
    ):
        raise ValueError("IOBinding must be used with the session that created it.")
    for complaint in getattr(binding, "_faults", {}).values():
        raise RuntimeError(f"Error in execution: {complaint}")
    try:
        ort.InferenceSession.run_with_iobinding(session, binding, options)
    except OrtError as error:
        raise RuntimeError(f"Error in execution: {error}") from None
    if isinstance(binding, IOBinding):
        bound = state_of(binding)
        for name, result in bound.results.items():
            if type(result) is TensorView and bound.model.outputs[name].dtype:
                bound.outputs[name] = result


def _inputs_on_devices(session: ort.InferenceSession) -> set[str]:
    if not state_of(session).model.cpu_only:
        with contextlib.suppress(LibraryError):  # before 1.23 the library does not tell
            places = zip(session.get_inputs(), session.get_input_memory_infos())
            return {node.name for node, memory in places if not memory.is_cpu_accessible}
    return set()
