"""Gives devmem's errors the types and the words of the official package's."""

from __future__ import annotations

import copyreg
import functools
import inspect
import operator
from typing import Any, Callable, TypeVar, cast

from devmem import ort
from devmem.errors import ClosedError, DataTypeError, DevmemError, LibraryError, OrtError
from devmem.ort._native.api import ERRORS
from devmem.ort._onnx.model_file import LIBRARY_SAYS
from devmem.ort._standin import COMPILED

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)

_MARK = "[ONNXRuntimeError]"
_CODE_NAMES = """OK FAIL INVALID_ARGUMENT NO_SUCHFILE NO_MODEL ENGINE_ERROR RUNTIME_EXCEPTION
INVALID_PROTOBUF MODEL_LOADED NOT_IMPLEMENTED INVALID_GRAPH EP_FAIL MODEL_LOAD_CANCELED
MODEL_REQUIRES_COMPILATION NOT_FOUND DEVICE_RESET"""


def marked(error: DevmemError, words: str = "") -> Exception:
    """`error` itself. If it is an OrtError, its message now starts with its code and name.

    `words` replace the message. What devmem had to say becomes a note, which tracebacks show.
    """
    if isinstance(error, OrtError) and not isinstance(error, RuntimeError):
        ours, _, theirs = str(error).rpartition(LIBRARY_SAYS)
        if not theirs.startswith(_MARK):
            name = dict(enumerate(_CODE_NAMES.split())).get(error.code, "GENERAL ERROR")
            _add_note(error, theirs if words else ours)
            error.args = (f"{_MARK} : {error.code} : {name} : {words or theirs}",)
    return error


def plain(error: DevmemError) -> Exception:
    """A RuntimeError, as the official package raises for most of what is not a load or a run.

    A wrong kind of argument stays a TypeError, and a closed object's error stays as it is.
    """
    if isinstance(error, ClosedError):
        return error
    return (TypeError if type(error) is DataTypeError else RuntimeError)(*error.args)


def usual(error: DevmemError) -> Exception:
    """`marked` for the library's failures, and `plain` for devmem's own refusals."""
    return marked(error) if isinstance(error, (OrtError, LibraryError)) else plain(error)


def raising(translate: Callable[[DevmemError], Exception], function: _Function) -> _Function:
    """`function`, with each of devmem's errors passed through `translate`."""

    @functools.wraps(function)
    def call(*arguments: object, **keywords: object) -> Any:
        try:
            return function(*arguments, **keywords)
        except DevmemError as error:
            raise translate(error).with_traceback(error.__traceback__) from error.__cause__

    return cast(_Function, call)


def official(
    module: str, translate: Callable[[DevmemError], Exception] | None = None
) -> Callable[[_Class], _Class]:
    """Makes a class say that it is from `module`, and its public methods `translate` errors."""

    def decorate(kind: _Class) -> _Class:
        kind.__module__ = module
        for name in dir(kind):
            member = inspect.getattr_static(kind, name)
            function = getattr(member, "__func__", member)
            if translate and inspect.isfunction(function) and name[0] != "_":
                call = raising(translate, function)
                setattr(kind, name, call if member is function else type(member)(call))
        return kind

    return decorate


def adopt_classes() -> None:
    """Has the exceptions name the official module, by which programs tell them from others."""
    for kind in ERRORS.values():
        getattr(ort, kind.__name__).__module__ = COMPILED
        copyreg.pickle(kind, _reduce)


def _reduce(error: Exception) -> tuple[Any, ...]:
    """A pickle that opens where devmem is not standing in, too."""
    return operator.methodcaller(type(error).__name__, *error.args), (ort,), vars(error)


def _add_note(error: Exception, note: str) -> None:
    if note:
        vars(error).setdefault("__notes__", []).append(f"devmem: {note}")
