"""Runs the module that has a command's name, and turns its outcome into an exit code."""

from __future__ import annotations

import argparse
import contextlib
import errno
import importlib
import io
import os
import sys
import warnings
from collections.abc import Sequence

from devmem.cli import console, signals
from devmem.cli.arguments import parsers
from devmem.errors import DevmemError

_FAILED, _USAGE, _CLOSED_PIPE = 1, 2, 141
_FOLDERS = {
    **dict.fromkeys(("install", "uninstall"), "install."),
    **dict.fromkeys(("run", "inspect"), "run."),
    **dict.fromkeys(("shim", "exec"), "standin."),
    "doctor": "doctor.",
    "cache": "",
}


def run(arguments: Sequence[str] | None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with signals.ending_at_once(), warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.showwarning = lambda message, *_, **__: console.tell(f"devmem: {message}")
            code = _dispatch(arguments)
            print(end="", flush=True)
            return code
    except signals.Stopped as stop:
        return stop.resume()
    except (DevmemError, OSError, MemoryError) as error:
        is_closed_pipe = _is_closed_pipe(error)
        if not is_closed_pipe:
            console.tell(f"devmem: error: {_explain(error)}")
        _drop_unwritten()
        return _CLOSED_PIPE if is_closed_pipe else _FAILED


def _dispatch(arguments: Sequence[str] | None) -> int:
    parser, commands = parsers()
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if not words or words[0] not in commands:
            parser.parse_args(words)
            parser.print_help(sys.stderr)
            return _USAGE
        options = _parse(commands[words[0]], *words)
    except SystemExit as end:
        return int(end.code or 0)
    try:
        module = importlib.import_module(f"devmem.cli.{_FOLDERS[words[0]]}{words[0]}")
    except ModuleNotFoundError as error:
        raise console.CommandError(f"`devmem {words[0]}` needs {error.name}: install it") from None
    except ImportError as error:
        raise console.CommandError(f"a package that it needs is broken: {error}") from None
    return int(module.execute(options))


def _parse(parser: argparse.ArgumentParser, name: str, *words: str) -> argparse.Namespace:
    if name != "exec":
        # Inputs may follow options, which argparse allows only when it skips the main parser.
        return parser.parse_intermixed_args(words)
    # argparse would drop a "--" among the command's own arguments, so it never sees them.
    command = words[1:] if words[:1] == ("--",) else words
    parser.parse_args(words[: len(words) - len(command) + 1])
    if not command[0]:
        parser.error("the command's name is empty")
    return argparse.Namespace(command=list(command))


def _is_closed_pipe(error: BaseException) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and not error.filename:
        # Its C library has no better number for a write to one.
        return error.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, BrokenPipeError)


def _explain(error: BaseException) -> str:
    if sys.platform == "win32" and isinstance(error, PermissionError):
        # Windows refuses to open a folder in the same words as a file that may not be read.
        is_folder = isinstance(error.filename, str) and os.path.isdir(error.filename)
        error.strerror = os.strerror(errno.EISDIR) if is_folder else error.strerror
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error) or "out of memory"


def _drop_unwritten() -> None:
    """Discards output that cannot be written, which the interpreter would report as it exits."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            with contextlib.suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
