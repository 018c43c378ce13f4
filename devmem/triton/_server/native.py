"""The native server: starting it without hanging, and stopping it without leaving anything."""

from __future__ import annotations

import atexit
import contextlib
import os
import threading
from concurrent.futures import Future, wait
from ctypes import c_bool, c_uint32
from typing import Any, Callable

from devmem._core import diagnose
from devmem._core.handle import Handle
from devmem._core.locks import GlobalLock, new_lock
from devmem._core.process import PROCESS, skip_destructors_at_exit
from devmem._core.weak import WeakValues
from devmem.errors import TritonError
from devmem.triton import _logs
from devmem.triton._api import LIBRARY, ModelId
from devmem.triton._python_backend.repository import check_plain
from devmem.triton._python_backend.watch import GRACE_SECONDS, Watch
from devmem.triton._python_backend.workspace import Workspace, kill_stubs
from devmem.triton._responses import pending
from devmem.triton._responses.threads import CLEANUP, POLL_SECONDS, wait_until
from devmem.triton._server import handles
from devmem.triton._server.backends import Backends
from devmem.triton._server.control import Control
from devmem.triton._server.repositories import Repositories
from devmem.triton.errors import (
    InternalError,
    NotRunningError,
    copy_of,
    from_status,
)
from devmem.triton.options import ModelControlMode, Options, to_native
from devmem_raw import tritonserver as raw

_RUNNING: WeakValues[NativeServer] = WeakValues()
STARTING = GlobalLock()
"""The lock to start a server under, since a start sets up what all servers share."""


class NativeServer:
    """One run of a `Server`, from its start to its stop. Construct it under `STARTING`."""

    def __init__(self, options: Options) -> None:
        self.api = api = LIBRARY.get()
        self._options, self._process = options, PROCESS.identity
        self.workspace = Workspace()
        self._is_stuck, self._lock = False, new_lock()
        self._loads: set[Future[Any]] = set()
        self.watch, self.has_had_sequences = Watch(self.workspace.path), False
        self.handle: Handle | None = None
        """None unless the server is running."""
        native = to_native(api, options)
        self._backends = Backends(self.workspace, options)
        self.repositories = Repositories(api, self.workspace, self._backends)
        self.control = Control(self, options.model_control_mode, self._backends)
        self._set_folders(native)
        # With this on, the library would not say which model failed, or why.
        api.ServerOptionsSetExitOnError(native, False)
        explicit = options.model_control_mode == ModelControlMode.EXPLICIT
        wanted = options.startup_models if explicit and options.startup_models != ["*"] else None
        self.repositories.prepare(wanted if options.exit_on_error else ())

        self._forwarder: _logs.Forwarder | None = None
        CLEANUP.start()
        _RUNNING.add(self)
        try:
            if options.log_callback is not None:
                self._forwarder = _logs.Forwarder(api, options, self.workspace.new_path())
            _logs.configure(api, options, self._forwarder.file if self._forwarder else None)
            self.handle = self._create(native)
            if options.exit_on_error:
                if not self.ask("IsLive"):
                    raise self._why_not_live(native)
                self.control.check_loaded(wanted)
            self.watch.start(self._end_streams_of)
        except BaseException:
            self.stop()
            raise

    def use(self) -> Handle:
        """The server's handle, or NotRunningError. Hold it for a call, to put off its deletion."""
        handle = self.handle
        PROCESS.check(self._process, "this Server")
        if handle is None:
            raise NotRunningError("the server has stopped")
        return handle

    def ask(self, question: str, *arguments: object) -> bool:
        """The answer of the library's function `Server<question>`."""
        function = getattr(self.api, f"Server{question}")
        return bool(self.api.get(c_bool, function, self.use(), *arguments))

    def is_ready(self) -> bool:
        """The library's answer, corrected for `broken_models` and for a failed `add`."""
        if not self._options.strict_readiness:
            return self.ask("IsReady")
        is_ready = self.ask("IsReady")
        if not is_ready and self.repositories.withdrawn:
            loaded = [
                it
                for it in self.control.index()
                if "state" in it and it.get("reason") != "unloaded"
            ]
            is_ready = all(it["state"] == "READY" for it in loaded)
        return is_ready and not any(self.ask("ModelIsReady", it, -1) for it in self.broken_models())

    def broken_models(self) -> list[bytes]:
        """The names of the Python models whose process has died, which the library calls ready."""
        renamed = self.repositories.renamed
        return [os.fsencode(renamed.get(it, it)) for it in self.watch.broken_folders()]

    def report(self, subject: str, *arguments: object) -> dict[str, Any]:
        """The parsed JSON from the library's function `Server<subject>`."""
        return dict(self.api.json(getattr(self.api, f"Server{subject}"), self.use(), *arguments))

    # Models

    def flags(self, kind: str, model: ModelId, handle: Handle | None = None) -> int:
        """A model's "Batch" or "Transaction" properties. Pass `handle` while stopping."""
        flags, function = c_uint32(), getattr(self.api, f"ServerModel{kind}Properties")
        function(handle or self.use(), *model, flags, None)
        return flags.value

    def run_load(self, call: Callable[[], Any]) -> Any:
        """Returns `call()`, which loads models, having run it on another thread.

        Triton waits forever for a stub that died while starting. Then this abandons the server and
        raises InternalError.
        """
        future: Future[Any] = Future()
        watch, loads = self.watch, self._loads

        def work() -> None:
            try:
                try:
                    loads.add(future)
                    result = call()
                finally:
                    loads.discard(future)
                    watch.note_loaded()
                future.set_result(result)
            except Exception as error:
                future.set_exception(error.with_traceback(None))

        threading.Thread(target=work, name="devmem.triton load", daemon=True).start()
        self.watch.has_lost_a_stub()  # before a reload hides the evidence
        try:
            while not wait([future], 0.25).done:
                if self.watch.load_is_stuck():
                    self._is_stuck = True
                    self.stop()
                    raise InternalError(
                        "a Python model's process died while it was loading, which Triton "
                        "cannot recover from, so the server has been abandoned"
                    )
        except BaseException:  # a signal handler's may be of any class
            if self.handle is None and not self._is_stuck:  # starting: nothing will stop it later
                self._is_stuck = True
                self._is_stuck = not wait([future], GRACE_SECONDS).done
                if not self._is_stuck and not future.exception():
                    self.handle = future.result()
            raise
        error = future.exception()
        if isinstance(error, TritonError):
            raise copy_of(error)
        return future.result()

    # Stopping

    def _end_streams_of(self, folder: str) -> None:
        """Fails the streams of a model whose stub has died, since Triton leaves them waiting."""
        handle, names = self.handle, {folder, self.repositories.renamed.get(folder)}
        for it in pending.of_server(handle):
            if str(it.model) in names and self._may_stream(handle, it.model):
                it.abandon(f"a process of the model {it.model} has died")

    def stop_later(self) -> None:
        """Stops on another thread, for a finalizer, which may run on one that `stop` waits for."""
        if self.handle is not None and PROCESS.running is not None:
            threading.Thread(target=self.stop, daemon=True).start()

    def stop(self, hurry: bool = False) -> None:
        """Cancels streams, lets other requests finish within the exit timeout, and unloads.

        With `hurry` it cancels every request. If stopping fails or is interrupted, the native
        server is abandoned: it is never deleted.
        """
        if self._process is not PROCESS.identity:
            return
        keep = self.workspace.finalizer  # the folder has the last of the log
        try:
            self._stop(hurry)
        finally:
            if self._forwarder:
                self._forwarder.finish()
            del keep

    def _stop(self, hurry: bool) -> None:
        with self._lock:
            handle, self.handle, is_clean = self.handle, None, False
            requests = pending.of_server(handle)
            self.watch.ended.set()
            try:
                if not self._is_stuck:
                    is_clean = not handle or self._drain(handle, requests, hurry)
            finally:
                if not is_clean:  # its threads are stuck, and would crash if it were deleted
                    if handle:
                        handle.disown()
                    self.workspace.abandon()
                    skip_destructors_at_exit()  # which crash if a server was never deleted
                    for it in requests:
                        it.abandon("the server stopped before this request was done")
                del handle
                self.repositories.added.clear()
                self.workspace.finalizer = None  # the native server holds it until it is deleted

    def _drain(self, handle: Handle, requests: list[pending.PendingRequest], hurry: bool) -> bool:
        """Ends the requests and stops Triton. Returns whether the server can be deleted."""
        for it in requests:
            if hurry or self._may_stream(handle, it.model):
                it.cancel()
        timeout = self._options.exit_timeout
        # needed: Triton may still be answering
        is_late = not pending.wait_for_all(requests, timeout)
        if is_late:
            for it in requests:
                it.cancel()
            kill_stubs(self.workspace.path)
            pending.wait_for_all(requests, GRACE_SECONDS)
        failed = pending.FAILED_STUBS.pop(handle.value, ())
        if any(it.token in pending.PENDING for it in requests):
            return False
        if not wait_until(lambda: not self._loads, POLL_SECONDS, timeout):  # as in a warmup
            return False
        will_hang = is_late or self.watch.has_lost_a_stub() or (hurry and self.has_had_sequences)
        try:
            self.control.unload_added(handle, self.has_had_sequences)
            if will_hang or failed:
                if self.api.has("ServerSetExitTimeout"):
                    self.api.ServerSetExitTimeout(handle, GRACE_SECONDS)
                elif will_hang:
                    return False
            self.api.ServerStop(handle)
        except TritonError as error:
            if failed and not will_hang:  # the other models still get their time to finalize
                wait_until(lambda: not self.watch.has_stubs_besides(failed), 0.05, timeout)
            if will_hang or failed:
                return False
            cause = "a sequence was still open, or " * self.has_had_sequences
            raise InternalError(f"{cause}a model did not unload in time: {error}") from None
        return True

    def _may_stream(self, handle: Handle | None, model: ModelId) -> bool:
        try:
            return bool(self.flags("Transaction", model, handle) & raw.TRITONSERVER_TXN_DECOUPLED)
        except TritonError:  # it is being unloaded
            return True

    # Starting

    def _set_folders(self, native: Handle) -> None:
        api, options, space, home = self.api, self._options, self.workspace, self._backends.home
        given = options.model_repository or []
        for path in given if isinstance(given, (list, tuple)) else [given]:
            api.ServerOptionsSetModelRepositoryPath(native, self.repositories.mirror(path))
        api.ServerOptionsSetModelRepositoryPath(native, os.fsencode(self.repositories.private))
        api.ServerOptionsSetBackendDirectory(native, os.fsencode(self._backends.path))
        agents = space.link(options.repo_agent_directory or home / "repoagents")
        api.ServerOptionsSetRepoAgentDirectory(native, os.fsencode(agents))
        caches = options.cache_directory or home / "caches"
        api.ServerOptionsSetCacheDirectory(native, os.fsencode(caches))

        key = "shm-region-prefix-name"
        prefix = options.backend_configuration.get("python", {}).get(key)
        if prefix is None:
            ours = space.shared_memory_prefix.encode()
            api.ServerOptionsSetBackendConfig(native, b"python", key.encode(), ours)
        else:
            check_plain(str(prefix), key)

    def _create(self, options: Handle) -> Handle:
        api, keep = self.api, self.workspace.finalizer
        handle: Handle = self.run_load(lambda: handles.create(api, options, keep))
        return handle

    def _why_not_live(self, options: Handle) -> TritonError:
        """The library only logs why it did not start. So this has it fail again, into a file.

        Told to exit on an error it would return the reason, but also free other servers' pools.
        """
        reasons = _logs.errors_from(
            self.api, lambda: self._create(options), self.workspace.new_path()
        )
        error = from_status(reasons[-1] if reasons else "the library gave no reason")
        return diagnose.about("the server failed to start", error)


@atexit.register
def _stop_all() -> None:
    """Stops each server at exit, while the interpreter can still run Triton's callbacks."""
    for running in _RUNNING.values():
        with contextlib.suppress(TritonError):
            running.stop(hurry=True)
