"""Makes `with` blocks from generators, so that an interrupt cannot skip their clean-up.

`contextlib.contextmanager` can be interrupted just after the generator yields, or just before it is
resumed. The clean-up then waits for the collector, which may run it in any thread.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import wraps
from types import TracebackType
from typing import TYPE_CHECKING, Any, Callable, TypeVar

from devmem._core.interrupts import finalizer, uninterrupted

_Value = TypeVar("_Value")
if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from typing_extensions import ParamSpec

    _Arguments = ParamSpec("_Arguments")


def contextmanager(
    function: Callable[_Arguments, Iterator[_Value]],
) -> Callable[_Arguments, AbstractContextManager[_Value]]:
    """Turns a generator function that yields once into one that returns a context manager."""

    @wraps(function)
    def new_block(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> Any:
        block = _Block()  # before the generator, so that the collector finalizes it first
        block.steps = function(*args, **kwargs)
        return block

    return new_block


class _Block:
    steps: Any = None

    @uninterrupted
    def __enter__(self) -> Any:
        try:
            return next(self.steps)
        except StopIteration:
            raise RuntimeError("this `with` block has been entered before") from None
        except BaseException:
            self.steps.close()
            raise

    @uninterrupted
    def __exit__(
        self, kind: object, error: BaseException | None, traceback: TracebackType | None
    ) -> bool:
        try:
            if error is None:
                next(self.steps, None)
            else:
                self.steps.throw(error)
        except StopIteration:
            return True
        except BaseException as raised:
            self.steps.close()  # before 3.11, an interrupt may have come before it was resumed
            # A generator turns a StopIteration that passes through it into a RuntimeError.
            was_turned = isinstance(error, StopIteration) and raised.__cause__ is error
            if raised is not error and not was_turned:
                raise
        finally:
            if error is not None:
                error.__traceback__ = traceback  # without this frame, which would make a cycle
        return False

    @finalizer
    def __del__(self) -> None:
        """Ends a block that was never left, which an interrupt can cause before Python 3.11."""
        if self.steps:
            self.steps.close()
