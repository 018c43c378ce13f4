"""A Python function as a model."""

from __future__ import annotations

import inspect
from collections.abc import Collection
from typing import Any, Callable

from devmem.triton._backend.contract import Compute
from devmem.triton.errors import InvalidArgumentError, InvalidType


class Function:
    """Calls `function` with a model's `inputs` as keywords.

    Those in `texts` are decoded, and those in `scalars` lose the one axis that Triton gave them.

    Attributes:
        streams: Whether it is a generator.
        optional: The inputs for which it has a default.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        inputs: Collection[str],
        texts: Collection[str],
        scalars: Collection[str],
    ) -> None:
        self._function, self._texts, self._scalars = function, texts, scalars
        bodies = function, inspect.unwrap(function), type(function).__call__
        if any(inspect.iscoroutinefunction(it) or inspect.isasyncgenfunction(it) for it in bodies):
            raise InvalidType("a model runs on one of Triton's threads, so it cannot be `async`")
        self.streams = any(map(inspect.isgeneratorfunction, bodies))
        try:
            signature = inspect.signature(function)
        except ValueError:  # it is written in C, and does not say
            signature = inspect.signature(lambda **_: None)
        self.takes_request = "request" in signature.parameters and "request" not in inputs
        try:
            signature.bind(**dict.fromkeys([*inputs, *["request"] * self.takes_request]))
        except TypeError as error:
            raise InvalidType(f"the function cannot take {list(inputs)}: {error}") from None
        self.optional = {k for k, it in signature.parameters.items() if it.default is not it.empty}

    def compute_on(self, gpu: int | None) -> Compute:
        return self._call

    def _call(self, feed: dict[str, Any], wanted: Collection[str]) -> Any:
        return self._function(**adapt(feed, self._texts, self._scalars))


def adapt(feed: dict[str, Any], texts: Collection[str], scalars: Collection[str]) -> dict[str, Any]:
    """`feed` itself, in which `texts` are decoded and `scalars` have no axis."""
    for name in texts:
        if name in feed:
            try:
                feed[name].ravel()[:] = [it.decode() for it in feed[name].flat]
            except UnicodeError as error:
                raise InvalidArgumentError(f"input {name!r} is not UTF-8: {error}") from None
    for name in scalars:
        if name in feed:
            feed[name] = feed[name].reshape(())
    return feed
