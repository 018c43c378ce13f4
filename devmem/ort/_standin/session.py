"""The stand-in's `InferenceSession`, and the compiled module's session behind its `_sess`."""

from __future__ import annotations

import contextlib
import copy
import os
from collections.abc import Mapping, Sequence, Set
from functools import partial
from typing import TYPE_CHECKING, Any, Callable, TypeVar, cast

from devmem import ort
from devmem._core import lazy
from devmem._core.handle import RuntimeObject, state_of
from devmem._core.process import PROCESS
from devmem.errors import DevmemError, OrtError
from devmem.ort._load.provider_options import Provider
from devmem.ort._native.providers import CPU
from devmem.ort._native.settings import reads_config_from_model
from devmem.ort._onnx.model_file import ModelSource, retained
from devmem.ort._standin import COLLECTION, FLOAT8, errors, options, pickles
from devmem.ort._standin import providers as choosing
from devmem.ort._standin.attributes import Kept, ModelMetadata
from devmem.ranges import ShapeLike

if TYPE_CHECKING:
    from devmem.ort import capi
    from devmem.ort._standin import binding, feeds, retries, values
else:
    binding, feeds, retries, values = lazy.modules(
        globals(), __package__, "binding feeds retries values"
    )
    capi = lazy.module("devmem.ort.capi", globals())

_Session = TypeVar("_Session", bound="InferenceSession")
_Strict = ort.InferenceSession
_run = _Strict.run
replaceable: dict[str, Any] = {}
"""The namespace of the compiled module, two of whose functions programs replace with their own."""


@errors.official(COLLECTION)
class InferenceSession(_Strict):
    """A loaded model. `devmem.ort.InferenceSession` explains its arguments and methods.

    Unlike that class, it falls back on the CPU if a provider fails, converts inputs leniently, and
    ignores keywords that it does not know. Programs subclass it, so each private name here is
    the official class's, or else is mangled.
    """

    _inputs_meta = Kept(_Strict.get_inputs)
    _outputs_meta = Kept(_Strict.get_outputs)
    _overridable_initializers = Kept(_Strict.get_overridable_initializers)
    _input_meminfos = Kept(_Strict.get_input_memory_infos)
    _output_meminfos = Kept(_Strict.get_output_memory_infos)
    _input_epdevices = Kept(_Strict.get_input_epdevices)
    _model_meta = Kept(lambda it: ModelMetadata(_Strict.get_modelmeta(it)))
    _providers = Kept(_Strict.get_providers)
    _provider_options = Kept(_Strict.get_provider_options)
    _sess_options: Any = Kept(_Strict.get_session_options)
    _profiling_start_time_ns = Kept(_Strict.get_profiling_start_time_ns)
    _model_path = Kept(vars(_Strict)["_model_path"].fget)
    __has_float8 = Kept(lambda it: any(it.type == FLOAT8 for it in _Strict.get_outputs(it)))
    __with_gaps: Set[str] = frozenset()
    """The inputs of strings, once a run has needed converting. The next is likely to as well."""
    # For a session that a pickle made.
    _enable_fallback, _read_config_from_model, _from_model_package = True, False, False
    _fallback_providers: Sequence[str] = (CPU,)
    _sess_options_initial: Any = None
    __cache: Any = None
    __loaded_in: object = None

    def __init__(
        self,
        path_or_bytes: ModelSource,
        sess_options: ort.SessionOptions | None = None,
        providers: Sequence[Provider] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
        **kwargs: Any,
    ) -> None:
        if not isinstance(path_or_bytes, (str, os.PathLike, bytes, bytearray, memoryview)):
            raise TypeError(f"Unable to load from type '{type(path_or_bytes)}'")
        reads_config = kwargs.get("read_config_from_model", reads_config_from_model())
        self._read_config_from_model = int(reads_config) == 1
        self._enable_fallback = int(kwargs.get("enable_fallback", True)) == 1
        self._sess_options = self._sess_options_initial = sess_options
        source, self.__cache = retained(path_or_bytes), kwargs.get("cache")
        self._model_path, self._model_bytes = (
            (source, None) if isinstance(source, str) else (None, source)
        )
        try:
            self._create_inference_session(
                providers, provider_options, kwargs.get("disabled_optimizers")
            )
        except (ValueError, RuntimeError) as error:
            if isinstance(error, DevmemError) or not self._enable_fallback:
                raise
            print(f"{' EP Error ':*^40}\nEP Error {error} when using {providers}")
            print(f"Falling back to {self._fallback_providers} and retrying.\n{'*' * 40}")
            self._create_inference_session(self._fallback_providers, None)
            self.disable_fallback()

    def _create_inference_session(
        self, providers: Any, provider_options: Any, disabled_optimizers: Any = None
    ) -> None:
        available = replaceable.get("get_available_providers", ort.get_available_providers)()
        self._fallback_providers = choosing.fallback_for(providers, available)
        requests = choosing.usable(providers, provider_options, available)
        path, loaded = self._model_path, getattr(self, "_state", None)
        source: Any = self._model_bytes if path is None else path
        if loaded and source == loaded.source:  # whose path does not depend on the working folder
            source = errors.raising(errors.marked, loaded.model_for)("set_providers")
        make_usual = replaceable.get("get_default_session_options", options.SessionOptions)
        model, given = options.for_load(source, self._sess_options or make_usual(), bool(requests))
        keywords = {
            "disabled_optimizers": disabled_optimizers,
            "cache": loaded.cache if loaded else self.__cache,
        }
        try:
            with choosing.blaming(requests):
                _Strict.__init__(self, model, given, [it[:2] for it in requests], **keywords)
        except OrtError as error:
            errors.marked(error, _about_the_file(source, error))
            raise
        for name in _KEPT:
            vars(self).pop(name, None)
        self._model_path, self.__loaded_in = path, PROCESS.identity
        if reads_config_from_model():
            stored = options.stored_in(self._model_meta.custom_metadata_map)
            self._sess_options = stored or self._sess_options

    # Running

    def run(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        run_options: ort.RunOptions | None = None,
        **extras: Any,
    ) -> list[Any]:
        """Runs the model on `input_feed`, and returns the outputs `output_names`, or all for None.

        `run_options` is a RunOptions. The other keywords are those of `devmem.ort`'s `run`.
        """
        try:
            if self.__with_gaps and type(input_feed) is dict:
                input_feed = input_feed.copy()
                for name in self.__with_gaps & input_feed.keys():
                    input_feed[name] = feeds.as_texts(input_feed[name])
            if extras:
                return _run(self, output_names, input_feed, run_options, **extras)
            if self.__has_float8:
                found = self.run_with_ort_values(output_names, input_feed, run_options)
                return [it.numpy() for it in found]
            return _run(self, output_names, input_feed, run_options)
        except DevmemError as error:
            attempt = partial(
                retries.run_with_what_is_given, self, run_options=run_options, **extras
            )
            results: list[Any] = retries.again(self, error, attempt, output_names, input_feed)
            self.__with_gaps = {it.name for it in self._inputs_meta if it.type == "tensor(string)"}
            return results

    def run_with_ort_values(  # type: ignore[override]
        self,
        output_names: Sequence[str] | None,
        input_dict_ort_values: Mapping[str, Any],
        run_options: ort.RunOptions | None = None,
    ) -> list[values.OrtValue]:
        """`run` with OrtValues, both in `input_dict_ort_values` and as the results."""
        attempt = partial(_Strict.run_with_ort_values, self, run_options=run_options)
        try:
            results = attempt(output_names, input_dict_ort_values)
        except DevmemError as error:
            results = retries.again(self, error, attempt, output_names, input_dict_ort_values)
        return values.adopted(results)

    def run_async(
        self,
        output_names: Sequence[str] | None,
        input_feed: Mapping[str, Any],
        callback: Callable[[list[Any], Any, str], object],
        user_data: Any,
        run_options: ort.RunOptions | None = None,
    ) -> None:
        """`run` on another thread, which then calls `callback(results, user_data, error)`."""

        def attempt(names: Any, feed: Any) -> None:
            _Strict.run_async(self, names, feed, callback, user_data, run_options)

        try:
            attempt(output_names, input_feed)
        except DevmemError as error:
            try:
                retries.again(self, error, attempt, output_names, input_feed)
            except ort.InvalidArgument as fault:  # which the library would have found later
                from devmem.ort._run import threads

                threads.enqueue(partial(callback, [], user_data, str(fault).split(" : ", 3)[-1]))  # type: ignore[arg-type]

    def _validate_input(self, feed_input_names: list[str]) -> None:
        given = {*feed_input_names}
        required = (it.name for it in self._inputs_meta if not it.type.startswith("optional"))
        if missing := [it for it in required if it not in given]:
            raise ValueError(
                f"Required inputs ({missing}) are missing from input feed ({feed_input_names})."
            ) from None

    def io_binding(self) -> binding.IOBinding:
        """A new, empty IOBinding, for `run_with_iobinding`."""
        return binding.IOBinding(self)

    def run_with_iobinding(
        self, iobinding: ort.IOBinding, run_options: ort.RunOptions | None = None
    ) -> None:
        """Runs the model on what is bound in `iobinding`. Its failures are RuntimeErrors."""
        binding.run(self, iobinding, run_options)

    def create_ortvalue_from_shape_and_type(
        self,
        shape: ShapeLike,
        element_type: Any,
        device_type: str,
        device_id: int = 0,
        vendor_id: int = -1,
    ) -> values.OrtValue:
        """A zeroed tensor from this session's allocator for a device."""
        create = errors.raising(errors.plain, super().create_ortvalue_from_shape_and_type)
        return values.OrtValue(create(shape, element_type, device_type, device_id, vendor_id))

    # Describing. As in the official package, each call gives the same object.

    def get_inputs(self) -> list[ort.NodeArg]:
        return self._inputs_meta

    def get_outputs(self) -> list[ort.NodeArg]:
        return self._outputs_meta

    def get_overridable_initializers(self) -> list[ort.NodeArg]:
        return self._overridable_initializers

    def get_modelmeta(self) -> ModelMetadata:  # type: ignore[override]
        return self._model_meta

    def get_providers(self) -> list[str]:
        return self._providers

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return self._provider_options

    def get_session_options(self) -> options.SessionOptions:
        return cast(options.SessionOptions, self._sess_options)

    get_provider_graph_assignment_info = errors.raising(
        errors.usual, _Strict.get_provider_graph_assignment_info
    )

    # Managing

    def set_providers(
        self,
        providers: Sequence[Provider] | None = None,
        provider_options: Sequence[Mapping[Any, Any]] | None = None,
    ) -> None:
        """Loads the model again, with `providers` and `provider_options` as in the constructor."""
        self._reset_session(providers, provider_options)

    def _reset_session(self, providers: Any, provider_options: Any) -> None:
        self._sess_options = self._sess_options_initial or self._sess_options
        self._create_inference_session(providers, provider_options)

    def close(self) -> None:
        vars(self).pop("_model_bytes", None)
        super().close()

    def release_model_bytes(self) -> None:
        super().release_model_bytes()
        vars(self)["_model_bytes"] = None

    def disable_fallback(self) -> None:
        """Has a provider's failure in a run raise EPFail."""
        self._enable_fallback = False

    def enable_fallback(self) -> None:
        """Has a provider's failure in a run load the model again on the CPU, and retry."""
        self._enable_fallback = True

    def get_tuning_results(self) -> list[Any]:  # type: ignore[override]
        """An empty list, since no provider is tuned."""
        return []

    def set_tuning_results(self, results: Any, *, error_on_invalid: bool = False) -> None:  # type: ignore[override]
        """Ignores `results`, or with `error_on_invalid` raises RuntimeError if there are any."""
        if results and error_on_invalid:
            errors.raising(errors.plain, super().set_tuning_results)(results)

    @property
    def _model_bytes(self) -> bytes | None:
        own: dict[str, bytes | None] = vars(self)
        return own["_model_bytes"] if "_model_bytes" in own else super()._model_bytes

    @_model_bytes.setter
    def _model_bytes(self, value: Any) -> None:
        """Programs set it to None to save memory."""
        vars(self)["_model_bytes"] = value
        if value is None and getattr(self, "_state", None):
            _Strict.release_model_bytes(self)

    @property
    def _sess(self) -> CompiledSession | None:
        """This very session, with the methods of the compiled module's class."""
        return sharing(CompiledSession, self) if getattr(self, "_state", None) else None

    @_sess.setter
    def _sess(self, other: ort.InferenceSession | None) -> None:
        if other is None:
            del self._sess
        else:
            RuntimeObject.__init__(self, state_of(other))

    @_sess.deleter
    def _sess(self) -> None:
        """Programs do this to free the model, and may go on to read what it was."""
        for name in _KEPT if getattr(self, "_state", None) else ():
            with contextlib.suppress(DevmemError):
                getattr(self, name)
        _Strict.close(self)

    @property
    def closed(self) -> bool:
        """Whether `close()` has been called, unless a subclass keeps its own flag by this name."""
        return bool(vars(self).get("closed", self._state is None))

    @closed.setter
    def closed(self, value: bool) -> None:
        vars(self)["closed"] = value

    def __copy__(self) -> InferenceSession:
        """A twin with the same loaded model. A forked child loads its own, to have threads."""
        if self.__loaded_in is not PROCESS.identity:
            return copy.deepcopy(self)
        twin = sharing(type(self), self)
        vars(twin).update(vars(self))
        return twin

    def __reduce__(self) -> tuple[Any, ...]:
        loader, arguments, *state = super().__reduce__()
        if state and state[0] is vars(self):
            left_out = {
                *_KEPT,
                "_model_bytes",
                "_sess_options_initial",
                "_InferenceSession__loaded_in",
            }
            state = [{key: it for key, it in state[0].items() if key not in left_out}]
        return pickles.by_name(InferenceSession, (loader, arguments, *state))


class CompiledSession(InferenceSession):
    """The compiled module's `InferenceSession`, which is made in two steps and never falls back."""

    _enable_fallback = False

    inputs_meta = property(InferenceSession.get_inputs)
    outputs_meta = property(InferenceSession.get_outputs)
    overridable_initializers = property(InferenceSession.get_overridable_initializers)
    model_meta = property(InferenceSession.get_modelmeta)
    session_options = property(InferenceSession.get_session_options)
    input_meminfos = property(InferenceSession.get_input_memory_infos)
    output_meminfos = property(InferenceSession.get_output_memory_infos)
    input_epdevices = property(InferenceSession.get_input_epdevices)
    get_profiling_start_time_ns = property(_Strict.get_profiling_start_time_ns)
    create_ortvalue_from_shape_and_onnx_type = InferenceSession.create_ortvalue_from_shape_and_type

    def __init__(
        self,
        sess_options: ort.SessionOptions,
        model: Any,
        is_path: bool,
        reads_config: bool = False,
    ) -> None:
        self._read_config_from_model, self._sess_options = reads_config, copy.copy(sess_options)
        self._model_path, self._model_bytes = (model, None) if is_path else (None, model)

    def initialize_session(
        self, providers: Any = None, provider_options: Any = None, disabled_optimizers: Any = None
    ) -> None:
        """Loads the model that the constructor was given."""
        self._create_inference_session(providers, provider_options, disabled_optimizers)

    def run_with_ort_values(  # type: ignore[override]
        self, feed: Mapping[str, Any], names: Sequence[str], run_options: Any = None
    ) -> capi.OrtValueVector:
        """As in the public class, but with the first two arguments the other way round."""
        return capi.OrtValueVector(super().run_with_ort_values(names, feed, run_options))


_KEPT = [name for name, it in vars(InferenceSession).items() if isinstance(it, Kept)]


def sharing(kind: type[_Session], session: ort.InferenceSession) -> _Session:
    """A session of the class `kind`, with the model that `session` has loaded."""
    twin = kind.__new__(kind)
    RuntimeObject.__init__(twin, state_of(session))
    return twin


def _about_the_file(source: ModelSource, error: OrtError) -> str:
    """What the library would say of a path that devmem refused to give it, or else ""."""
    if isinstance(source, (str, os.PathLike)) and not os.path.isfile(path := os.fspath(source)):
        causes = {
            ort.NoSuchFile: f"Load model {path} failed. File doesn't exist",
            ort.InvalidProtobuf: "Protobuf parsing failed.",
        }
        if type(error) in causes:
            return f"Load model from {path} failed:{causes[type(error)]}"
    return ""
