"""`RunOptions`: the settings of a run, and a way to stop it."""

from __future__ import annotations

from devmem.ort._native.cancellation import Termination
from devmem.ort._native.settings import (
    Adapter,
    Option,
    Options,
    change,
    count,
    parameters_of,
    severity,
    switch,
    text,
)
from devmem.ort.errors import InvalidValue


class RunOptions(Options):
    """Settings for a run, and a way to stop it from another thread.

    One object may serve many runs at once, and has nothing to close. It can be copied, but not
    pickled. Setting a misspelt attribute raises AttributeError, and a bad value raises
    TypeError or ValueError.

    Attributes:
        terminate: Set it to True to stop the runs that use these options.
        logid: A tag for the log messages of these runs. The default is "".
        log_severity_level: The least severe message to log: 0 (verbose), 1 (info), 2 (warning),
            3 (error) or 4 (fatal). The default, -1, uses the session's level.
        log_verbosity_level: How much a debug build of the library logs at severity 0. The
            default is 0.
        only_execute_path_to_fetches: Accepted for compatibility, and changes nothing.
    """

    __slots__ = ("__weakref__", "_state")

    logid = Option("", text, "RunOptionsSetRunTag")
    log_severity_level = Option(-1, severity, "RunOptionsSetRunLogSeverityLevel")
    log_verbosity_level = Option(0, count, "RunOptionsSetRunLogVerbosityLevel")
    only_execute_path_to_fetches = Option(False, switch)

    def __init__(self) -> None:
        super().__init__()
        self._state = Termination()

    def add_run_config_entry(self, key: str, value: str) -> None:
        """Sets the library's run setting `key`, such as "gpu_graph_id", to the string `value`.

        It replaces an earlier value. Keys are not checked, and the library ignores unknown ones.
        """
        self._add_config(key, value)

    def get_run_config_entry(self, key: str) -> str:
        """The value that was added for `key`. Raises RuntimeError if there is none."""
        return self._get_config(key)

    def add_active_adapter(self, adapter: Adapter) -> None:
        """Gives the weights of the LoraAdapter `adapter` to these options' runs.

        They are fed as inputs of those names, so the model must have them. A prepared call, whose
        inputs are fixed, refuses such options. Raises InvalidArgument if `adapter` has not been
        loaded, or shares a name with one that is active.
        """
        parameters, active = getattr(adapter, "_parameters", None), self._settings.adapters
        if parameters is None or not isinstance(adapter, Adapter):
            raise InvalidValue(f"{adapter!r} is not a LoraAdapter on which Load has been called")
        others = [it for it in active if it is not adapter]
        for name in (name for it in others for name in parameters_of(it) if name in parameters):
            raise InvalidValue(f"an adapter that is active has the parameter {name!r} already")
        change(self, adapters=(*others, adapter))

    @property
    def terminate(self) -> bool:
        """Whether runs with these options are to stop. Any thread may set it.

        While it is True, a run in progress raises Fail before its next operator, and so does each
        later run. Set it to False to use the options again.
        """
        return self._state.is_set

    @terminate.setter
    def terminate(self, value: bool) -> None:
        self._state.set(switch(value, "terminate"))

    def __copy__(self) -> RunOptions:
        twin = type(self)()
        change(twin, **self._settings._asdict())
        twin.terminate = self._state.is_set
        return twin

    def __reduce__(self) -> str:
        raise TypeError("RunOptions cannot be pickled, as `terminate` works within one process")
