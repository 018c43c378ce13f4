"""The command's entry point. It imports nothing slow until Ctrl-C would be silent."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would first import enum
import sys


def main(arguments: list[str] | None = None) -> int:
    """Runs the command, by default with `sys.argv`, and returns its exit code."""
    raises = _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler
    if raises:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    try:
        return _run(sys.argv[1:] if arguments is None else arguments)
    finally:
        if raises:
            _signal.signal(_signal.SIGINT, _signal.default_int_handler)


def _run(words: list[str]) -> int:
    import atexit
    import io
    import warnings

    from devmem._core import lazy
    from devmem.cli import console, signals, subcommands
    from devmem.errors import DevmemError

    atexit.unregister(lazy.import_all)  # which is for a program's own finalizers
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with signals.ending_at_once(), warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: console.tell(f"devmem: {message}")
            code = subcommands.dispatch(words)
            print(end="", flush=True)
            return code
    except signals.Stopped as stop:
        return stop.resume()
    except (DevmemError, OSError, MemoryError) as error:
        return console.fail(error)
