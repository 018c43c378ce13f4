"""`operator`: a Python function as the kernel of a model's nodes."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, Callable

from devmem.errors import DataTypeError
from devmem.ort._operators.signature import Signature


class Operator:
    """A function that computes the nodes of one type, as `operator` makes it.

    Calling it calls the function. It pickles if the function and `shapes` do. `function` is what
    was decorated, and `domain`, `op_type`, `inputs`, `outputs`, `types` and `shapes` are as in
    `operator`.

    Attributes:
        function, domain, op_type, shapes: As they were given.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        domain: str,
        op_type: str,
        inputs: Sequence[Any],
        outputs: Sequence[Any],
        types: Mapping[str, Iterable[Any]] | None = None,
        shapes: Callable[..., Any] | None = None,
    ) -> None:
        self._signature = Signature(function, domain, op_type, inputs, outputs, types or {}, shapes)
        self._recipe = domain, op_type, [*inputs], [*outputs], self._signature.types, shapes
        functools.update_wrapper(self, function, updated=())
        self.function, self.domain, self.op_type, self.shapes = function, domain, op_type, shapes

    def __call__(self, *inputs: Any, **attributes: Any) -> Any:
        """Returns `function(*inputs, **attributes)`."""
        return self.function(*inputs, **attributes)

    def __reduce__(self) -> tuple[Any, ...]:
        function, shapes = self.function, self.shapes
        # Pickle finds a function by its name, which the decorator took. A lambda never had one.
        if inspect.isfunction(function) and _found_by_name(function) is self:
            if inspect.isfunction(shapes) and _found_by_name(shapes) is not shapes:
                shapes.__module__ = function.__module__
                shapes.__qualname__ = f"{function.__qualname__}.shapes"
            function.__qualname__ += ".function"
        return Operator, (function, *self._recipe)

    def __repr__(self) -> str:
        return f"<Operator {self._signature.name}>"


def operator(
    domain: str,
    op_type: str,
    *,
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    types: Mapping[str, Iterable[Any]] | None = None,
    shapes: Callable[..., Any] | None = None,
) -> Callable[[Callable[..., Any]], Operator]:
    """A decorator that makes a function an Operator, for `SessionOptions.add_operators`.

    The function takes a numpy array for each input, and the node's attributes as keywords. It
    returns an array, or a tuple of them for several outputs. The arrays are copies, which it may
    change or keep. It may be called on several threads at once. If it raises, that run raises Fail,
    with the exception as its cause.

    Strings arrive as an object array of str, or of bytes if any is not UTF-8. An attribute is a
    number, a str (or bytes, if it is not UTF-8), a tuple of those, or a read-only array, and
    `**attributes` takes them all. A result may be anything that `InferenceSession.run` takes as an
    input, and is copied.

    Args:
        domain: The nodes' domain. With "" it takes the place of one of ONNX's own operators, for
            the nodes whose dtypes it lists. The others keep the library's kernel.
        op_type: The nodes' type, such as "Conv".
        inputs: For each input, a dtype, a name from `types`, or "any". A name that ends in "?" is
            optional. The last may end in "*", for any number of inputs. Only "any" takes complex
            numbers, types of under 8 bits and float8_e8m0fnu, where the library allows them.
        outputs: For each output, a dtype or a name from `types`. The last may end in "*".
        types: The dtypes that each name stands for. All that share a name share one dtype. "any"
            stands for bool, strings, and the integers and floats of ONNX 1.13.
        shapes: A function from the inputs' shapes to the outputs', which is called as the operator
            is, with the attributes that it names. A length may be a symbol or None. A shape is None
            while the model loads, if it is unknown or a scalar's, and so is a tensor attribute. If
            it returns None, or raises when some length is open, the shapes stay unknown. Needs ONNX
            Runtime 1.17 to inform the optimiser and `get_outputs`. Each run's results are checked
            against it.

    Raises:
        DataTypeError, InvalidArgument: The description is wrong, or does not suit the function.
    """
    if callable(domain):
        raise DataTypeError("operator takes a domain, a type, inputs= and outputs=")
    return lambda function: Operator(function, domain, op_type, inputs, outputs, types, shapes)


def _found_by_name(function: Any) -> object:
    try:
        return attrgetter(function.__qualname__)(sys.modules[function.__module__])
    except (AttributeError, KeyError):
        return None
