"""The command's entry point. It imports nothing slow until Ctrl-C would be silent."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would first import enum

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs the command, by default with `sys.argv`, and returns its exit code."""
    raises = _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler
    if raises:
        _signal.signal(_signal.SIGINT, _signal.SIG_DFL)
    try:
        from devmem.cli import dispatch

        return dispatch.run(arguments)
    finally:
        if raises:
            _signal.signal(_signal.SIGINT, _signal.default_int_handler)
