"""An adaptor that gives any resource the stream-ordered calls."""

from __future__ import annotations

from functools import partial
from typing import Any

from devmem._memory.ordering import put_off
from devmem._memory.resources import (
    DEFAULT_ALIGNMENT,
    check_request,
    check_stream,
    is_capturing,
    retain_stream,
)
from devmem.mr._base import Adaptor


class SynchronousResourceAdapter(Adaptor):
    """Gives any resource the stream-ordered calls, `allocate` and `deallocate`.

    They are passed on if `upstream` has them. Otherwise a block is allocated at once, and freed
    after a wait for the stream. Closing an adaptor leaves `upstream` open.
    """

    def allocate(self, stream: Any, nbytes: int, alignment: int = DEFAULT_ALIGNMENT) -> int:
        """Allocates a block for later work on `stream`, and returns its bare address.

        `nbytes` and `alignment`, and the errors, are as for `allocate_sync`. Raises DataTypeError
        if the stream has no `synchronize()`.
        """
        check_stream(stream)
        nbytes, alignment = check_request(self, nbytes, alignment)
        return self._take(stream, nbytes, alignment)

    def deallocate(
        self, stream: Any, address: int, nbytes: int, alignment: int = DEFAULT_ALIGNMENT
    ) -> None:
        """Frees the block at `address` after the work that is on `stream` now.

        Unchecked, like `deallocate_sync`: `nbytes` and `alignment` must be the block's own.
        """
        check_stream(stream)
        if is_capturing(stream):
            put_off(partial(self.deallocate, retain_stream(stream), address, nbytes, alignment))
        else:
            self._give_back(stream, address, nbytes, alignment)
