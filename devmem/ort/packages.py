"""Model packages: folders of models, each in variants that suit different providers."""

from __future__ import annotations

import contextlib
import copy
import sys
from ctypes import POINTER, byref, c_char_p, c_int64, c_size_t, c_void_p, cast
from functools import cache
from typing import Any, NamedTuple

from devmem._core import pool_threads
from devmem._core.handle import Closeable, Handle, RuntimeObject, state_of
from devmem._core.locks import GlobalLock, Lock, new_lock
from devmem._core.process import delays_exit
from devmem._discovery.loader import PathLike
from devmem.errors import DataTypeError, LibraryError, OrtError
from devmem.ort._load.configure import Configured, with_default_threads
from devmem.ort._load.load import packaged
from devmem.ort._native import settings
from devmem.ort._native.api import Table, c_path, c_string, get_api, path_at
from devmem.ort._native.cancellation import Cancellation, cancellation_of
from devmem.ort._native.hooks import blaming
from devmem.ort._native.providers import CPU
from devmem.ort._native.refusals import as_refused
from devmem.ort.errors import EPFail
from devmem.ort.session import InferenceSession
from devmem.ort.session_options import SessionOptions

_READING = GlobalLock()
"""A context is not thread-safe, and its next call may overwrite a string that it has lent."""


class _Choice(NamedTuple):
    native: Handle
    configured: Configured


class _Component(NamedTuple):
    native: Handle
    chosen_by: Configured
    provider: str
    name: str
    folder: str
    lock: Lock


class ModelPackageOptions(RuntimeObject[_Choice]):
    """The provider for which `ModelPackageContext.select_component` is to choose a variant.

    That is the first in `sess_options`, or the choice of their policy, or else the CPU. Their other
    settings do not reach a session. Needs ONNX Runtime 1.31.
    """

    __slots__ = ()

    @delays_exit
    def __init__(self, sess_options: SessionOptions) -> None:
        table, configured = _table(), Configured(_copy_of(sess_options), [], Cancellation())
        native = Handle(table.ReleaseModelPackageOptions, configured.keep)
        create = table.CreateModelPackageOptionsFromSessionOptions  # which tries each provider out
        with blaming(configured.hooks):
            configured.api.wrap("CreateSession", create)(
                configured.api.env, configured.native, byref(native)
            )
        super().__init__(_Choice(native, configured))


class ModelPackageContext(Closeable[Handle]):
    """Reads the model package in the folder `package_root`. Needs ONNX Runtime 1.31.

    A package has components, each of which is a model in one or more variants. A folder that is
    no package, and a name that it lacks, raise an InvalidArgument that is also a RuntimeError.
    """

    __slots__ = ()

    @delays_exit
    def __init__(self, package_root: PathLike) -> None:
        table = _table()
        self._state = Handle(table.ReleaseModelPackageContext, survives_fork=True)
        with as_refused(OrtError):
            table.CreateModelPackageContext(c_path(package_root), byref(self._state))

    def get_schema_version(self) -> int:
        """The major version of the package's format."""
        return int(self._ask("GetSchemaVersion", c_int64))

    def get_component_count(self) -> int:
        """How many components there are."""
        return int(self._ask("GetComponentCount", c_size_t))

    def get_component_names(self) -> list[str]:
        """The names of the components."""
        return self._names("GetComponentNames")

    def get_variant_count(self, component_name: str) -> int:
        """How many variants the component `component_name` has."""
        return int(self._ask("GetVariantCount", c_size_t, _name(component_name)))

    def get_variant_names(self, component_name: str) -> list[str]:
        """The names of the variants of the component `component_name`."""
        return self._names("GetVariantNames", _name(component_name))

    def get_variant_ep_name(self, component_name: str, variant_name: str) -> str | None:
        """The provider that `variant_name` of `component_name` is for, or None if it names none."""
        found = self._ask("GetVariantEpName", c_char_p, _name(component_name), _name(variant_name))
        return None if found is None else _text(found)

    def resolve_string_ref(
        self, string_ref: str, base_dir: PathLike | None = None, must_exist: bool = False
    ) -> str:
        """The path of `string_ref`, which is "sha256:HASH/file" for a shared file, or a path.

        That is taken from `base_dir`, by default the package's folder. With `must_exist`, it
        raises RuntimeError if there is nothing there.
        """
        base = None if base_dir is None else _name(settings.path(base_dir, "base_dir"))
        arguments = base, _name(string_ref), settings.switch(must_exist, "must_exist")
        return _text(self._ask("ResolveStringRef", c_char_p, *arguments))

    @delays_exit
    def select_component(
        self, component_name: str, options: ModelPackageOptions
    ) -> ModelPackageComponentContext:
        """The variant of `component_name` that best suits `options`, a ModelPackageOptions.

        It does not need this context to stay open. Raises RuntimeError if no variant suits.
        """
        if not isinstance(options, ModelPackageOptions):
            raise DataTypeError(f"options must be a ModelPackageOptions, not {options!r}")
        api, table, (choice, chosen_by) = get_api(), _table(), state_of(options)
        native, folder = Handle(table.ReleaseModelPackageComponentContext, choice), c_char_p()
        with _READING.lock, as_refused(OrtError):
            table.SelectComponent(self._use(), _name(component_name), choice, byref(native))
        name = _text(api.get(c_char_p, table.ModelPackageComponent_GetSelectedVariantName, native))
        table.ModelPackageComponent_GetSelectedVariantFolderPath(native, byref(folder))
        path = path_at(cast(folder, c_void_p).value or 0)
        by_policy = chosen_by.candidates and self.get_variant_ep_name(component_name, name)
        provider = by_policy or next(iter(chosen_by.added))
        return ModelPackageComponentContext(
            _Component(native, chosen_by, provider, name, path, new_lock())
        )

    @delays_exit
    def _ask(self, function: str, c_type: Any, *arguments: object) -> Any:
        native, call = self._use(), getattr(_table(), f"ModelPackage_{function}")
        with _READING.lock, as_refused(OrtError):
            return get_api().get(c_type, call, native, *arguments)

    def _names(self, function: str, *arguments: object) -> list[str]:
        names, owner = POINTER(c_char_p)(), self._use()
        with _READING.lock:
            count = self._ask(function, c_size_t, *arguments, byref(names))
            found = [_text(it) for it in names[:count]]
        del owner  # and no sooner, though another thread may have closed this
        return found


class ModelPackageComponentContext(RuntimeObject[_Component]):
    """The variant that `ModelPackageContext.select_component` chose. Only that makes one."""

    __slots__ = ()

    def get_selected_variant_name(self) -> str:
        """The name of the variant."""
        return self._use().name

    def get_selected_variant_folder_path(self) -> str:
        """The folder that has the variant's files."""
        return self._use().folder

    @delays_exit
    def create_session(self, sess_options: SessionOptions | None = None) -> InferenceSession:
        """Loads the variant, with the package's own options or else with `sess_options`.

        Unless those have providers, it runs on the one that it was chosen for. If they have, and
        that is not among them, it raises EPFail. The session cannot be pickled or given other
        providers, and does not use the model cache.

        devmem cannot see a package's own options. So pass `sess_options` for a session that keeps
        to a cgroup's quota, works in a forked child, or captures graphs safely.

        It is refused on a big-endian machine.
        """
        native, chosen_by, provider, *_, lock = self._use()
        if sys.byteorder == "big":
            raise LibraryError("on a big-endian machine, ONNX Runtime may misread a package")
        options = SessionOptions() if sess_options is None else _copy_of(sess_options)
        effective = with_default_threads(options)
        settings.change(effective, policy=None)  # which the library would ignore
        configured = Configured(effective, [], cancellation_of(sess_options or options))
        if not effective.has_providers():
            configured.api, configured.cpu_only = chosen_by.api, chosen_by.cpu_only
            configured.added = {provider: chosen_by.added.get(provider, {}), CPU: {}}
        elif provider not in configured.added:
            raise EPFail(f"the variant is for {provider}, which is not in sess_options")
        api, given = configured.api, None if sess_options is None else configured.native
        pool = pool_threads.Pool() if configured.cpu_only else contextlib.nullcontext()
        create, keep = api.wrap("CreateSession", _table().CreateSession), (configured.keep, native)
        with lock, blaming(configured.hooks), pool:
            handle = api.new("Session", create, api.env, native, given, keep=(keep, pool))
        session = InferenceSession.__new__(InferenceSession)
        state = packaged(handle, configured, options, None if given is None else effective)
        RuntimeObject.__init__(session, state)
        return session


@cache
def _table() -> Table:
    api = get_api()
    address = api.GetModelPackageApi()
    if not address:
        raise LibraryError("this build of ONNX Runtime cannot read model packages")
    return Table(api, "OrtModelPackageApi", address)


def _copy_of(options: SessionOptions) -> SessionOptions:
    if not isinstance(options, SessionOptions):
        raise DataTypeError(f"sess_options must be a SessionOptions, not {options!r}")
    settings.refuse_operators(options, "a model package")
    return copy.copy(options)


def _name(name: str) -> bytes:
    return c_string(name, "a name")


def _text(found: bytes) -> str:
    return found.decode(errors="surrogateescape")
