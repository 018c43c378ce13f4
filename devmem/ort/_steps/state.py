"""What a stepper carries, and the changes that a user can make to it between steps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from devmem import ranges
from devmem.errors import DataTypeError
from devmem.ort._run.static import StaticFrame
from devmem.ort._steps.values import Copies, Shapes, Values
from devmem.ort.errors import InvalidShape, InvalidType

if TYPE_CHECKING:
    from devmem.ort._steps.cache import Cache


class Turn(NamedTuple):
    """A frame that reads one of two fixed copies of the state, and `writes` the other.

    It serves the steps that ask for those output `names`, and have that many feeds.
    """

    frame: StaticFrame
    names: Any
    feed_count: int
    writes: int


class Saved(dict[str, Any]):
    """What `Stepper.state` gives if there is a `once`: a dict that knows if that was taken."""

    has_once = True

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, ({**self},)


class State(NamedTuple):
    """A stepper swaps one for the next whole, and only once a call can no longer be refused."""

    carried: Values
    once: Values
    cache: Cache | None
    has_once: bool
    """Whether `once` has been taken from a step. Until then it is what the first step reads."""
    twins: tuple[int, ...] = ()
    """A label for each row of `once`, if they have been compared: rows with one label are equal."""
    base: Shapes | None = None
    """The shapes of `carried` before the steps that led here. None if the last call was no step."""
    turn: Turn | None = None
    copies: Copies | None = None
    """What remains to be done to its memory. An interrupt may leave some for the next call."""

    def finish(self) -> State:
        """Makes its `copies`. Call this before using its memory."""
        while self.copies:
            self.copies[0]()
            del self.copies[0]
        return self

    def growing_shapes(self) -> Shapes:
        """The shapes of all but `once`, as a plain run would have them."""
        return {**self.carried.shapes(), **(self.cache.shapes() if self.cache else {})}

    def to_python(self, name: str) -> Any:
        holder: Any = next((it for it in (self.carried, self.once) if name in it.names), self.cache)
        return holder.to_python(name)

    def share(self) -> State:
        """Marks its memory as shared, so that whoever would change it copies it first."""
        for values in (self.carried, self.once, self.cache and self.cache.values):
            if values:
                values.is_own = False
        return self._replace(turn=None) if self.turn else self

    def select(self, given: Any) -> State:
        rows, copies = self._checked_rows(given), Copies()
        once_rows, twins = self._twins_after(rows)
        carried, once = self.carried.select(rows, copies), self.once.select(once_rows, copies)
        cache = self.cache and self.cache.select(rows, copies)
        return State(carried, once, cache, self.has_once, twins, copies=copies)

    def truncate(self, axes: Mapping[str, int], length: int) -> State:
        """Keeps `length` positions of the cache, and of each of `carried` that is in `axes`."""
        lengths = [self.carried.shapes()[name][axis] for name, axis in axes.items()]
        shortest = min(lengths + ([self.cache.length] if self.cache else []))
        if not 0 <= length <= shortest:
            raise InvalidShape(f"the state has {shortest} positions, so it cannot keep {length}")
        cache = self.cache and self.cache.truncate(length)
        return State(
            self.carried.truncate(axes, length), self.once, cache, self.has_once, self.twins
        )

    def _checked_rows(self, given: Any) -> list[int]:
        listed = given.tolist() if hasattr(given, "tolist") else given
        if not isinstance(listed, Sequence) or any(
            type(it).__name__.startswith("bool") for it in listed
        ):
            raise DataTypeError(
                "rows must be a list of row numbers, such as np.flatnonzero(mask) gives for a mask"
            )
        rows, model = [ranges.integer(it, "a row") for it in listed], self.carried.model
        shapes = {**self.growing_shapes(), **self.once.shapes()}
        for values in (self.carried, self.once):
            for name, pointer in zip(values.names, values.pointers):
                if pointer and name not in shapes:
                    raise InvalidType(f"{name!r} is a {model.inputs[name].type}, which has no rows")
        counts = {shape[0]: name for name, shape in shapes.items() if shape}
        if len(counts) != 1:
            found = ", ".join(f"{name!r} has {count}" for count, name in counts.items())
            raise InvalidShape(
                f"the carried values need one number of rows: {found or 'none has any'}"
            )
        (count,) = counts
        for row in rows:
            if not 0 <= row < count:
                raise InvalidShape(f"the state has {count} rows, and so no row {row}")
        for name, shape in shapes.items() if len(rows) != count else ():
            if shape and not model.inputs[name].fits((len(rows), *shape[1:])):
                raise InvalidShape(f"the model takes exactly {count} rows of {name!r}")
        return rows

    def _twins_after(self, rows: list[int]) -> tuple[list[int], tuple[int, ...]]:
        """The rows of `once`, where one stays if it equals its replacement, and the new `twins`."""
        count = next((it[0] for it in self.once.shapes().values() if it), 0)
        if not count:
            return rows, ()
        labels = [*(self.twins or range(count))]
        if len(rows) == count:
            doubtful = {(labels[to], labels[it]): (to, it) for to, it in enumerate(rows)}
            for one, other in self.once.equal_rows(
                [v for k, v in doubtful.items() if k[0] != k[1]]
            ):
                labels = [labels[one] if it == labels[other] else it for it in labels]
            rows = [to if labels[to] == labels[it] else it for to, it in enumerate(rows)]
        return rows, tuple(labels[it] for it in rows)
