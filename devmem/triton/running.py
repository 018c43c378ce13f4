"""The native server: starting it without hanging, and stopping it without leaving anything."""

from __future__ import annotations

import atexit
import contextlib
import os
import threading
import weakref
from collections.abc import Iterable
from concurrent.futures import Future, wait
from ctypes import c_bool, c_uint32
from pathlib import Path
from typing import Any, Callable

from devmem.errors import TritonError
from devmem.handle import Handle
from devmem.process import PROCESS
from devmem.triton import flight, repository, servers, workspace
from devmem.triton.api import LIBRARY, c_string
from devmem.triton.errors import InternalError, InvalidArgumentError, NotRunningError
from devmem.triton.options import ModelControlMode, Options, to_native
from devmem.triton.repository import Mirror
from devmem.triton.watch import GRACE_SECONDS, Watch
from devmem_raw import tritonserver as raw

_DECOUPLED = raw.TRITONSERVER_TXN_DECOUPLED
_RUNNING: weakref.WeakSet[Running] = weakref.WeakSet()


class Running:
    """Calls take `use()` into a local, so the server is deleted only after the last of them."""

    def __init__(self, options: Options) -> None:
        self.api = api = LIBRARY.get()
        self._options, self._process = options, PROCESS.identity
        self._workspace = workspace.Workspace()
        self._mirrors: dict[str, Mirror] = {}
        self._wedged, self._stopping = False, threading.RLock()
        self.watch, self.has_had_sequences = Watch(self._workspace), False
        self.names: dict[str, str] = {}
        """Of the models that are not named after their folders, by folder."""
        self._handle: Handle | None = None
        native = to_native(api, options)
        self._set_folders(native)
        # With this on, the library would not say which model failed, or why.
        api.ServerOptionsSetExitOnError(native, False)
        explicit = options.model_control_mode == ModelControlMode.EXPLICIT
        wanted = options.startup_models if explicit and options.startup_models != ["*"] else None
        if options.exit_on_error:
            self.check_repositories(wanted)

        self.allocator = flight.new_allocator()
        keep = self._workspace.handle, self.allocator
        _RUNNING.add(self)
        try:
            self._handle = self.watched(lambda: servers.create(api, native, keep))
            if options.exit_on_error:
                self._check_started(wanted)
            self.watch.start(self._end_streams_of)
        except BaseException:
            self.stop()
            raise

    @property
    def has_stopped(self) -> bool:
        return self._handle is None

    def use(self) -> Handle:
        handle = self._handle
        PROCESS.check(self._process, "this Server")
        if handle is None:
            raise NotRunningError("the server has stopped")
        return handle

    # Repositories

    def add_repository(self, path: Any) -> bytes:
        """The path to give Triton for it."""
        source = os.fsdecode(path)
        if "://" in source:  # Triton downloads it to a folder with a plain name
            return c_string(source, "a repository")
        key = os.path.abspath(source)
        if key not in self._mirrors:
            self._mirrors[key] = Mirror(source, self._workspace.new_path())
        return os.fsencode(self._mirrors[key].path)

    def remove_repository(self, path: Any) -> None:
        mirror = self._mirrors.get(os.path.abspath(path))
        known_as = os.fsencode(mirror.path) if mirror else c_string(os.fsdecode(path), "a path")
        self.api.ServerUnregisterModelRepository(self.use(), known_as)
        self._mirrors.pop(os.path.abspath(path), None)

    def check_repositories(self, models: Iterable[str] | None) -> None:
        """Brings the mirrors up to date. Raises if one of `models`, or of all, is unsafe."""
        with self._stopping:
            for mirror in self._mirrors.values():
                mirror.refresh()
                for name in mirror.refused.keys() if models is None else models:
                    if name in mirror.refused:
                        raise InvalidArgumentError(mirror.refused[name])

    def index(self, ready_only: bool = False) -> list[dict[str, Any]]:
        self.check_repositories(())
        flags = raw.TRITONSERVER_INDEX_FLAG_READY * ready_only
        return list(self.api.json(self.api.ServerModelIndex, self.use(), flags))

    def flags(self, kind: str, handle: Handle | None, model: Any) -> int:
        """A model's "Batch" or "Transaction" properties."""
        flags, function = c_uint32(), getattr(self.api, f"ServerModel{kind}Properties")
        function(handle, model._c_name, model.version, flags, None)
        return flags.value

    def watched(self, call: Callable[[], Any]) -> Any:
        """For a call that loads models. It would wait forever for a stub that died starting."""
        future: Future[Any] = Future()
        watch = self.watch

        def work() -> None:
            try:
                try:
                    result = call()
                finally:
                    watch.note_loaded()
                future.set_result(result)
            except Exception as error:
                future.set_exception(error.with_traceback(None))

        threading.Thread(target=work, name="devmem.triton load", daemon=True).start()
        self.watch.has_lost_a_stub()  # before a reload hides the evidence
        try:
            while not wait([future], 0.25).done:
                if self.watch.load_is_stuck():
                    self._wedged = True
                    self.stop()
                    raise InternalError(
                        "a Python model's process died while it was loading, which Triton "
                        "cannot recover from, so the server has been abandoned"
                    )
        except KeyboardInterrupt:
            if self._handle is None:  # the server is starting, and nothing will stop it later
                self._wedged = True
                self._wedged = not wait([future], GRACE_SECONDS).done
                if not self._wedged and not future.exception():
                    self._handle = future.result()
            raise
        error = future.exception()
        if isinstance(error, TritonError):
            raise type(error)(str(error), error.code)
        return future.result()

    # Stopping

    def _end_streams_of(self, folder: str) -> None:
        """Triton fails a dead stub's other requests, but would leave these waiting forever."""
        handle, names = self._handle, {folder, self.names.get(folder)}
        for it in flight.of_server(handle.value) if handle else ():
            if it.model.name in names and self._may_stream(handle, it.model):
                it.give_up(f"a process of the model {it.model.name} has died")

    def stop_later(self) -> None:
        """For the collector, which may be on one of the threads that stopping waits for."""
        if self._handle is not None and PROCESS.running is not None:
            threading.Thread(target=self.stop, daemon=True).start()

    def stop(self, hurry: bool = False) -> None:
        """Cancels streams, lets other requests finish within the exit timeout, and unloads.

        If that fails or is interrupted, the native server is abandoned.
        """
        if self._process is not PROCESS.identity:
            return
        with self._stopping:
            handle, self._handle, is_clean = self._handle, None, False
            flights = flight.of_server(handle.value) if handle else []
            self.watch.end()
            try:
                is_clean = not self._wedged and (not handle or self._drain(handle, flights, hurry))
            finally:
                if not is_clean:  # its threads are stuck, and would crash if it were deleted
                    for stuck in filter(None, (handle, self.allocator)):
                        stuck.disown()
                    self._workspace.abandon()
                    servers.skip_destructors_at_exit()
                    for it in flights:
                        it.give_up("the server stopped before this request was done")
                del handle
                self._workspace.handle = self.allocator = Handle(id)

    def _drain(self, handle: Handle, flights: list[flight.Flight], hurry: bool) -> bool:
        """Whether the server has stopped, and can be deleted."""
        for it in flights:
            if hurry or self._may_stream(handle, it.model):
                it.cancel()
        is_late = not flight.have_landed(flights, self._options.exit_timeout)
        if is_late:
            self._workspace.kill_stubs()
            flight.have_landed(flights, GRACE_SECONDS)
        if any(it.request for it in flights):
            return False
        is_hopeless = is_late or self.watch.has_lost_a_stub() or (hurry and self.has_had_sequences)
        try:
            if is_hopeless:
                self.api.ServerSetExitTimeout(handle, GRACE_SECONDS)
            self.api.ServerStop(handle)
        except TritonError as error:
            if is_hopeless:
                return False
            cause = "a sequence was still open, or " * self.has_had_sequences
            raise InternalError(f"{cause}a model did not unload in time: {error}") from None
        return True

    def _may_stream(self, handle: Handle | None, model: Any) -> bool:
        try:
            return bool(self.flags("Transaction", handle, model) & _DECOUPLED)
        except TritonError:  # it is being unloaded
            return True

    # Starting

    def _set_folders(self, native: Handle) -> None:
        api, options, space = self.api, self._options, self._workspace
        given = options.model_repository or []
        for path in given if isinstance(given, (list, tuple)) else [given]:
            api.ServerOptionsSetModelRepositoryPath(native, self.add_repository(path))
        if not given:
            raise InvalidArgumentError("a server needs a model_repository")

        wheel, here = workspace.find_wheel(LIBRARY.path), Path(LIBRARY.path).resolve().parent
        home = wheel or here.parent
        if wheel and options.backend_directory is None:
            backends = space.backends_from_wheel(wheel, here, options.python_executable)
        else:
            backends = space.link(options.backend_directory or home / "backends")
        api.ServerOptionsSetBackendDirectory(native, os.fsencode(backends))
        agents = space.link(options.repo_agent_directory or home / "repoagents")
        api.ServerOptionsSetRepoAgentDirectory(native, os.fsencode(agents))
        api.ServerOptionsSetCacheDirectory(
            native, os.fsencode(options.cache_directory or home / "caches")
        )

        key = "shm-region-prefix-name"
        prefix = options.backend_configuration.get("python", {}).get(key)
        if prefix is None:
            ours = space.shared_memory_prefix.encode()
            api.ServerOptionsSetBackendConfig(native, b"python", key.encode(), ours)
        else:
            repository.check_plain(str(prefix), key)

    def _check_started(self, wanted: list[str] | None) -> None:
        if not self.api.get(c_bool, self.api.ServerIsLive, self.use()):
            raise InternalError("the server failed to start; log_error=True shows why")
        index = self.index()
        ready = {it["name"] for it in index if it.get("state") == "READY"}
        reasons = {it["name"]: it.get("reason") for it in index}
        failed = [name for name in (reasons if wanted is None else wanted) if name not in ready]
        if failed:
            unread = "it is missing, or its config is faulty; log_error=True shows which"
            details = "; ".join(f"{name}: {reasons.get(name) or unread}" for name in failed)
            raise InternalError(f"failed to load all models. {details}")


@atexit.register
def _stop_all() -> None:
    """Later, as the interpreter shuts down, Triton's callbacks could no longer run."""
    for running in list(_RUNNING):
        with contextlib.suppress(TritonError):
            running.stop(hurry=True)
