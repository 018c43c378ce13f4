"""The stand-in's `InferenceSession`, and the compiled module's session behind its `_sess`."""

from __future__ import annotations

import copy
import os
from collections.abc import Mapping, Sequence, Set
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Callable, Generic, TypeVar, cast

from devmem import ort
from devmem._core import lazy
from devmem._core.handle import RuntimeObject, state_of
from devmem._core.process import delays_exit
from devmem.errors import ClosedError, DevmemError, OrtError
from devmem.ort._load.provider_options import Provider
from devmem.ort._native.providers import CPU
from devmem.ort._native.settings import reads_config_from_model
from devmem.ort._onnx.model_file import ModelSource
from devmem.ort._run.frame import Frame, Plan
from devmem.ort._standin import COLLECTION, COMPILED, FLOAT8, errors, options, pickles
from devmem.ort._standin import providers as choosing
from devmem.ranges import ShapeLike

if TYPE_CHECKING:
    from devmem.ort import capi
    from devmem.ort._standin import binding, feeds, values
else:
    binding, feeds, values = lazy.modules(globals(), __package__, "binding feeds values")
    capi = lazy.module("devmem.ort.capi", globals())

_Value = TypeVar("_Value")
_Session = TypeVar("_Session", bound="InferenceSession")
_Strict = ort.InferenceSession
_run = _Strict.run
replaceable: dict[str, Any] = {}
"""The namespace of the compiled module, two of whose functions programs replace with their own."""


class _Kept(Generic[_Value]):
    """An attribute of an official class. It is read when first used, and may be set."""

    def __init__(self, read: Callable[[Any], _Value]) -> None:
        self._read = read

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, session: Any, owner: type | None = None) -> _Value:
        if session is None:
            return cast(_Value, self)
        return cast(_Value, vars(session).setdefault(self._name, self._read(session)))


@errors.official(COMPILED)
class ModelMetadata(ort.ModelMetadata):
    """The descriptive fields of a model. They may be set, which does not change the model."""

    if not TYPE_CHECKING:
        producer_name, graph_name, domain, description, graph_description, version = (
            _Kept(itemgetter(it)) for it in range(6)
        )
        custom_metadata_map = property(lambda self: dict(self[6]))  # which programs go on to edit


@errors.official(COLLECTION)
class InferenceSession(_Strict):
    """A loaded model. `devmem.ort.InferenceSession` explains its arguments and methods.

    Unlike that class, it falls back on the CPU if a provider fails, converts inputs leniently, and
    ignores keywords that it does not know.
    """

    _inputs_meta = _Kept(_Strict.get_inputs)
    _outputs_meta = _Kept(_Strict.get_outputs)
    _overridable_initializers = _Kept(_Strict.get_overridable_initializers)
    _input_meminfos = _Kept(_Strict.get_input_memory_infos)
    _output_meminfos = _Kept(_Strict.get_output_memory_infos)
    _input_epdevices = _Kept(_Strict.get_input_epdevices)
    _model_meta = _Kept(lambda it: ModelMetadata(*_Strict.get_modelmeta(it)))
    _model_path = _Kept(vars(_Strict)["_model_path"].fget)
    _providers = _Kept(_Strict.get_providers)
    _provider_options = _Kept(_Strict.get_provider_options)
    _sess_options = _Kept(_Strict.get_session_options)
    _profiling_start_time_ns = _Kept(_Strict.get_profiling_start_time_ns)
    _has_float8 = _Kept(lambda it: any(it.type == FLOAT8 for it in _Strict.get_outputs(it)))
    _with_gaps: Set[str] = frozenset()
    """The inputs of strings, once a run has needed converting. The next is likely to as well."""
    # For a session that a pickle made.
    _enable_fallback, _read_config_from_model, _from_model_package = True, False, False
    _fallback_providers: Sequence[str] = (CPU,)
    _sess_options_initial: Any = None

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
        self._sess_options_initial = sess_options
        chosen = (
            sess_options or replaceable.get("get_default_session_options", options.SessionOptions)()
        )
        keywords = {it: kwargs.get(it) for it in ("disabled_optimizers", "cache")}
        load = partial(self._load_model, path_or_bytes, chosen, keywords)
        try:
            load(providers, provider_options)
        except (ValueError, RuntimeError) as error:
            if isinstance(error, DevmemError) or not self._enable_fallback:
                raise
            print(f"{' EP Error ':*^40}\nEP Error {error} when using {providers}")
            print(f"Falling back to {self._fallback_providers} and retrying.\n{'*' * 40}")
            load(self._fallback_providers, None)
            self._enable_fallback = False

    def _load_model(
        self,
        source: ModelSource,
        given: Any,
        keywords: dict[str, Any],
        providers: Any,
        settings: Any,
    ) -> None:
        available = replaceable.get("get_available_providers", ort.get_available_providers)()
        self._fallback_providers = choosing.fallback_for(providers, available)
        requests = choosing.usable(providers, settings, available)
        pairs = [it[:2] for it in requests]
        model, given = options.for_load(source, given, bool(pairs))
        try:
            with choosing.blaming(requests):
                _Strict.__init__(self, model, given, pairs, **keywords)
        except OrtError as error:
            errors.marked(error, _about_the_file(source, error))
            raise
        for name in _KEPT:
            vars(self).pop(name, None)
        self._model_path = os.fspath(source) if isinstance(source, (str, os.PathLike)) else None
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
            if self._with_gaps and type(input_feed) is dict:
                input_feed = input_feed.copy()
                for name in self._with_gaps & input_feed.keys():
                    input_feed[name] = feeds.as_texts(input_feed[name])
            if extras:
                return _run(self, output_names, input_feed, run_options, **extras)
            if self._has_float8:
                found = self.run_with_ort_values(output_names, input_feed, run_options)
                return [it.numpy() for it in found]
            return _run(self, output_names, input_feed, run_options)
        except DevmemError as error:
            attempt = partial(self._run_what_is_given, run_options=run_options, **extras)
            results: list[Any] = self._again(error, attempt, output_names, input_feed)
            self._with_gaps = {it.name for it in self._inputs_meta if it.type == "tensor(string)"}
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
            results = self._again(error, attempt, output_names, input_dict_ort_values)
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
            self._again(error, attempt, output_names, input_feed)

    def _again(self, error: DevmemError, attempt: Callable[..., Any], names: Any, feed: Any) -> Any:
        """Does what the official package would, with a run for which `devmem.ort` has raised."""
        if isinstance(error, ort.EPFail) and self._enable_fallback:
            print(f"EP Error: {errors.marked(error)} using {self._providers}")
            print(f"Falling back to {self._fallback_providers} and retrying.")
            self.set_providers(self._fallback_providers)
            self._enable_fallback = False
        elif _is_refusal(error) and hasattr(feed, "keys"):
            self._validate_input(list(feed.keys()))
            names, feed = feeds.checked(self._use().model, names, feed)
        else:
            raise errors.marked(error) from None
        try:
            return attempt(names, feed)
        except DevmemError as last:
            is_unusable = _is_refusal(last) and str(last).startswith(("input ", "output_names"))
            raise (errors.plain(last) if is_unusable else errors.marked(last)) from None

    @delays_exit
    def _run_what_is_given(self, names: Any, feed: Any, run_options: Any, **extras: Any) -> Any:
        """`run`, but the library decides whether it needs an input that has no value."""
        model = self._use().model
        feed = {name: it for name, it in feed.items() if it is not None}
        if extras or all(it.name in feed for it in model.input_nodes):
            return _run(self, names, feed, run_options, **extras)
        names = model.check_names(names)
        plan = Plan((*feed,), (*dict.fromkeys(names),))
        results = dict(zip(plan.outputs, Frame(model, plan).run(feed, run_options, None, None)))
        return [results[it] for it in names]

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

    def get_modelmeta(self) -> ModelMetadata:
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
        loaded, path = self._use(), self._model_path
        source = errors.raising(errors.marked, loaded.model_for)("set_providers")
        given = self._sess_options_initial
        self._load_model(
            source, given or loaded.options, {"cache": loaded.cache}, providers, provider_options
        )
        self._model_path = path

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
    def _sess(self) -> CompiledSession | None:
        """This very session, with the methods of the compiled module's class."""
        return None if self.closed else sharing(CompiledSession, self)

    @_sess.setter
    def _sess(self, other: ort.InferenceSession | None) -> None:
        """Programs set it to None, or delete it, to free the model."""
        if other is None:
            self.close()
        else:
            RuntimeObject.__init__(self, state_of(other))

    @_sess.deleter
    def _sess(self) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        loader, arguments, *state = super().__reduce__()
        if state and state[0] is vars(self):
            left_out = {*_KEPT, "_sess_options_initial"}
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
        model: ModelSource,
        is_path: bool,
        reads_config: bool = False,
    ) -> None:
        self._state, self._read_config_from_model = None, reads_config
        self._recipe = model, copy.copy(sess_options)

    def initialize_session(
        self, providers: Any = None, provider_options: Any = None, disabled_optimizers: Any = None
    ) -> None:
        """Loads the model that the constructor was given."""
        keywords = {"disabled_optimizers": disabled_optimizers}
        self._load_model(*self._recipe, keywords, providers, provider_options)

    def run_with_ort_values(  # type: ignore[override]
        self, feed: Mapping[str, Any], names: Sequence[str], run_options: Any = None
    ) -> capi.OrtValueVector:
        """As in the public class, but with the first two arguments the other way round."""
        return capi.OrtValueVector(super().run_with_ort_values(names, feed, run_options))


_KEPT = [name for name, it in vars(InferenceSession).items() if isinstance(it, _Kept)]


def sharing(kind: type[_Session], session: ort.InferenceSession) -> _Session:
    """A session of the class `kind`, with the model that `session` has loaded."""
    twin = kind.__new__(kind)
    RuntimeObject.__init__(twin, state_of(session))
    return twin


def _is_refusal(error: DevmemError) -> bool:
    """Whether devmem found a fault in the arguments, and the library never saw them."""
    is_ours = isinstance(error, (TypeError, ValueError, BufferError))
    return is_ours and not isinstance(error, ClosedError)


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
