"""What an operator takes and gives, and whether a node fits that."""

from __future__ import annotations

import inspect
import itertools
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any, Callable, NamedTuple, Union

from devmem._core.diagnose import suggest
from devmem.dtypes import BYTES, DataType
from devmem.errors import DataTypeError
from devmem.ort._onnx.model import domain_of
from devmem.ort.errors import InvalidValue

ANY = "any"
USUAL = tuple(it for it in DataType if it.onnx_code <= 16 and it.kind != "complex")
"""The dtypes that every build of the library has."""
_MOST_OVERLOADS = 256
"""The library is told of each combination of dtypes that a node's outputs can have."""

Kind = Union[DataType, str]
"""A dtype, a name from `types`, or ANY."""


class Slot(NamedTuple):
    """An input or output as it is declared. `mark` is "", "?" for optional or "*" for variadic."""

    kind: Kind
    mark: str


class Parameters(NamedTuple):
    """What a function takes, besides its inputs."""

    named: dict[str, Any]
    """Each keyword's default, or `Parameter.empty`."""
    takes_any: bool
    fillers: list[Any]
    """What each positional parameter gets for an input that a node leaves out."""


class Signature:
    """The checked arguments of `operator`."""

    def __init__(
        self,
        function: Callable[..., Any],
        domain: str,
        op_type: str,
        inputs: Sequence[Any],
        outputs: Sequence[Any],
        types: Mapping[str, Iterable[Any]],
        shapes: Callable[..., Any] | None,
    ) -> None:
        if not (isinstance(domain, str) and isinstance(op_type, str) and op_type):
            raise DataTypeError(f"a domain and a type are text, not {domain!r} and {op_type!r}")
        self.function, self.shapes, self.key = function, shapes, (domain_of(domain), op_type)
        self.name = ".".join(filter(None, self.key))
        self.types = {name: _dtypes(name, it) for name, it in dict(types).items()}
        self.inputs, self.outputs = self._slots(inputs, "inputs"), self._slots(outputs, "outputs")
        if not self.outputs:
            raise InvalidValue("an operator needs an output")
        decided = {it.kind for it in self.inputs} - {ANY}
        for kind, _ in self.outputs:
            if kind not in decided and len(self.choices(kind)) != 1:
                raise InvalidValue(f"an output is {kind!r}, and no input decides that dtype")
        names = {it.kind for it in self.outputs}
        if math.prod(len(self.choices(it)) for it in names) > _MOST_OVERLOADS:
            raise InvalidValue(f"the outputs have over {_MOST_OVERLOADS} combinations of dtypes")
        self.parameters = _parameters(function, self.inputs)
        self.shape_parameters = None if shapes is None else _parameters(shapes, self.inputs)

    def choices(self, kind: Kind) -> tuple[DataType, ...]:
        """The dtypes that `kind` stands for. Empty for ANY."""
        return (kind,) if isinstance(kind, DataType) else self.types.get(kind, ())

    def overloads(
        self, inputs: Sequence[Kind], outputs: Sequence[Kind]
    ) -> list[tuple[list[DataType | None], list[DataType]]]:
        """The dtypes to declare for a node's inputs and outputs, where None is any.

        Only an input that decides an output is typed. The first such kind gets more dtypes than the
        operator takes, so that a node of another loads far enough for devmem to see it.
        """
        kinds = [*dict.fromkeys(outputs)]
        choices = [self.choices(it) for it in kinds]
        for index in [index for index, it in enumerate(kinds) if it in inputs][:1]:
            choices[index] = (*dict.fromkeys(choices[index] + USUAL),)
        found = []
        for chosen in (dict(zip(kinds, it)) for it in itertools.product(*choices)):
            unused = dict(chosen)
            found.append(([unused.pop(it, None) for it in inputs], [chosen[it] for it in outputs]))
        return found

    def dtype_fault(self, kinds: Sequence[Kind], dtypes: Sequence[DataType]) -> str | None:
        """Why inputs of those kinds cannot have those dtypes, if they cannot."""
        chosen: dict[Kind, DataType] = {}
        for kind, dtype in zip(kinds, dtypes):
            if kind != ANY and (
                dtype not in self.choices(kind) or chosen.setdefault(kind, dtype) is not dtype
            ):
                wanted = ", ".join(f"{_spelt(it.kind)}{it.mark}" for it in self.inputs)
                for name, choices in self.types.items():
                    wanted += f"; {name} is {' or '.join(map(_spelt, choices))}"
                return f"its inputs are {', '.join(map(_spelt, dtypes))}, and not ({wanted})"
        return None

    def attribute_fault(self, names: Collection[str]) -> str | None:
        """Why the function cannot be called with those attributes, if it cannot."""
        named, takes_any, _ = self.parameters
        for name in (it for it in names if it not in named and not takes_any):
            return f"the function has no parameter for its attribute {name!r}"
        for name in (k for k, it in named.items() if it is inspect.Parameter.empty):
            if name not in names:
                return f"it lacks the attribute {name!r}, for which the function has no default"
        return None

    def _slots(self, given: Sequence[Any], role: str) -> list[Slot]:
        if not isinstance(given, (list, tuple)):
            raise DataTypeError(f"{role} must be a list, not {given!r}")
        slots = []
        for it in given:
            mark = it[-1] if isinstance(it, str) and it.endswith(("?", "*")) else ""
            name = it[:-1] if mark else it
            is_known = isinstance(name, str) and (name in self.types or name == ANY)
            # numpy would take "T" or "U1" for a dtype.
            if (
                not is_known
                and isinstance(name, str)
                and re.fullmatch(r"T[a-z]*\d*|[A-Z]\d*", name)
            ):
                raise InvalidValue(f"{name!r} is not in types{suggest(name, self.types)}")
            slots.append(Slot(name if is_known else _dtype(name), mark))
        if any(it.mark == "*" for it in slots[:-1]):
            raise InvalidValue(f'only the last of the {role} may end in "*"')
        return slots


signature_of: Callable[[Any], Signature] = attrgetter("_signature")
"""That of an Operator."""


def spread(slots: Sequence[Slot], count: int) -> list[Slot]:
    """The slots of a node that has `count` inputs or outputs: a variadic one is repeated."""
    if slots and slots[-1].mark == "*":
        return [*slots[:-1], *[slots[-1]] * (count - len(slots) + 1)]
    return [*slots]


def _dtype(given: Any) -> DataType:
    dtype = DataType.of(given)
    if dtype.bits < 8 or dtype.kind == "complex" or dtype is DataType.FLOAT8_E8M0FNU:
        raise DataTypeError(f"an operator cannot take or give {dtype}")
    return dtype


def _dtypes(name: str, given: Any) -> tuple[DataType, ...]:
    if isinstance(given, str) and given == ANY:
        return USUAL
    if not isinstance(given, (list, tuple, set, frozenset)) or not given or name == ANY:
        raise DataTypeError(f'types[{name!r}] must be a list of dtypes, or "any", not {given!r}')
    return (*dict.fromkeys(map(_dtype, given)),)


def _spelt(kind: Kind) -> str:
    return "string" if kind is BYTES else str(kind)


def _parameters(function: Callable[..., Any], inputs: Sequence[Slot]) -> Parameters:
    if not callable(function):
        raise DataTypeError(f"expected a function, not {function!r}")
    fixed = len(spread(inputs, 0))
    try:
        signature = inspect.signature(function)
    except ValueError:  # one that is written in C, and will refuse what it does not take
        return Parameters({}, True, [])
    try:
        taken = signature.bind_partial(*range(len(inputs))).arguments
    except TypeError:
        raise InvalidValue(f"{function!r} cannot take {len(inputs)} inputs") from None
    every = [*signature.parameters.values()]
    by_name = (it for it in every if it.kind in (it.POSITIONAL_OR_KEYWORD, it.KEYWORD_ONLY))
    return Parameters(
        {it.name: it.default for it in by_name if it.name not in taken},
        any(it.kind is it.VAR_KEYWORD for it in every),
        [None if it.default is it.empty else it.default for it in every if it.name in taken][
            :fixed
        ],
    )
