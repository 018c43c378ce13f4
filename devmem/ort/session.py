"""`InferenceSession`: load a model and run it."""

from __future__ import annotations

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from devmem import memory
from devmem.buffer import Buffer
from devmem.errors import DataTypeError
from devmem.handle import RuntimeObject
from devmem.mr import SynchronousResource
from devmem.ort import model_file
from devmem.ort import providers as execution_providers
from devmem.ort.api import get_api
from devmem.ort.call import Call
from devmem.ort.errors import InvalidValue
from devmem.ort.model import Model
from devmem.ort.model_file import ModelSource
from devmem.ort.options import RunOptions, SessionOptions
from devmem.ort.prepared import PreparedCall
from devmem.ort.providers import Provider
from devmem.ort.signature import NodeArg
from devmem.ort.tuned import Tuned
from devmem.ort.values import as_array
from devmem.process import delays_exit
from devmem.tensor import Tensor


class _Loaded(NamedTuple):
    model: Model
    tuned: Tuned


class InferenceSession(RuntimeObject[_Loaded]):
    """A model, loaded from a path or from bytes. Any number of threads may run it at once.

    `providers` lists execution providers by preference, each a name or a name and its options.
    If some are unusable that is a warning, and if all are, an error. The default is the CPU.
    """

    @delays_exit
    def __init__(
        self,
        path_or_bytes: ModelSource,
        sess_options: SessionOptions | None = None,
        providers: Sequence[Provider] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
    ) -> None:
        if not isinstance(sess_options, (SessionOptions, type(None))):
            raise DataTypeError(f"sess_options must be a SessionOptions, not {sess_options!r}")
        self._options = copy.copy(sess_options or SessionOptions())
        wanted = execution_providers.normalize(providers, provider_options)
        api = get_api()
        options = self._options._native(api)
        self._providers = execution_providers.append(api, options, wanted)
        keep_bytes = self._options._config.get("session.use_ort_model_bytes_directly") == "1"
        handle = model_file.load(api, path_or_bytes, options, keep_bytes)
        model = Model(api, handle, cpu_only=self._providers == [execution_providers.CPU])
        super().__init__(_Loaded(model, Tuned(model)))

    def get_inputs(self) -> list[NodeArg]:
        return list(self._use().model.inputs.values())

    def get_outputs(self) -> list[NodeArg]:
        return list(self._use().model.output_list)

    def get_overridable_initializers(self) -> list[NodeArg]:
        """Inputs that have a default in the model."""
        return list(self._use().model.initializers.values())

    def get_providers(self) -> list[str]:
        self._use()
        return list(self._providers)

    def get_session_options(self) -> SessionOptions:
        """A copy of the options that the session was built with."""
        self._use()
        return copy.copy(self._options)

    @delays_exit
    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: RunOptions | None = None,
        *,
        out: Mapping[str, Any] | None = None,
        output_memory: Any = None,
    ) -> list[Any]:
        """Computes `output_names`, or all outputs for None, with the GIL released.

        Inputs are arrays, Buffers, lists or DLPack producers. Results are new arrays, or Buffers
        in `output_memory` if that is given. An output named in `out` is written into that object,
        which is also its result: it must be writable and contiguous, with the exact dtype and
        shape, and must not overlap an input.
        """
        model, tuned = self._use()
        arrays_only = out is None and output_memory is None
        if arrays_only:
            quick = tuned.run(output_names, input_feed, run_options)
            if quick is not None:
                return quick

        names = model.check_names(output_names)
        inputs = model.check_inputs(input_feed)
        bound = {} if out is None else model.check_outputs(out, inputs)
        if not bound.keys() <= set(names):
            raise InvalidValue(f"out= has {list(bound)}, but the outputs asked for are {names}")
        resource = None if output_memory is None else memory.resource_for(output_memory)

        call = Call(model, inputs, names, bound)
        call.run(run_options)
        made = {name: call.take(name) for name in dict.fromkeys(names) if name not in bound}
        results = {name: _result(it, output_memory, resource) for name, it in made.items()}
        if arrays_only:
            tuned.learn(output_names, input_feed, names)
        results.update(out or {})
        return [results[name] for name in names]

    @delays_exit
    def prepare(self, inputs: Mapping[str, Any], outputs: Mapping[str, Any]) -> PreparedCall:
        """Binds arrays or Buffers by name, for a call that reads and writes them in place.

        Nothing is copied, so each must be contiguous, and outputs follow the rules of `out=`.
        """
        model = self._use().model
        tensors = model.check_inputs(inputs, in_place=True)
        bound = model.check_outputs(outputs, tensors)
        if not bound:
            raise InvalidValue("prepare needs memory for at least one output")
        return PreparedCall(Call(model, tensors, list(bound), bound, repeated=True))

    def __repr__(self) -> str:
        loaded = getattr(self, "_state", None)
        if loaded is None:
            return f"<{type(self).__name__}, closed>"
        inputs, outputs = (", ".join(it) for it in (loaded.model.inputs, loaded.model.outputs))
        return f"<{type(self).__name__} ({inputs}) -> ({outputs})>"


def _result(tensor: Tensor, place: Any, resource: SynchronousResource | None) -> Any:
    if resource is None:
        return as_array(tensor)
    is_there = place is tensor.allocation.memory_type and not tensor.readonly
    return Buffer._of(tensor if is_there else tensor.copy_to(resource))
