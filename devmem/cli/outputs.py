"""A run's outputs, as a summary or an .npz file."""

from __future__ import annotations

import collections
import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from devmem.cli import atomic, console, limits, models
from devmem.cli.console import CommandError

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MOST_SHOWN = 100
_LONGEST_STRING_SHOWN = 200


def flatten(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """Arrays by name. Maps with the same keys, as classifiers give, become rows of one array."""
    if isinstance(value, dict):
        yield f"{name}/keys", np.array(list(value))
        yield f"{name}/values", np.array(list(value.values()))
    elif isinstance(value, list):
        if value and all(isinstance(it, dict) and list(it) == list(value[0]) for it in value):
            yield f"{name}/keys", np.array(list(value[0]))
            yield f"{name}/values", np.array([list(it.values()) for it in value])
        else:
            for index, element in enumerate(value):
                yield from flatten(f"{name}/{index}", element)
    elif value is not None:
        yield name, value


def heading(name: str, array: NDArray[Any]) -> str:
    dtype = "string" if array.dtype.kind in "OU" else array.dtype.name
    return f"{name}: {dtype} {models.shape_text(array.shape)}"


def summary(name: str, array: NDArray[Any]) -> list[str]:
    lines, values = [heading(name, array)], _widened(array)
    if values.dtype.kind in "iuf" and values.size > 1:
        finite = values[np.isfinite(values)]
        facts = [f"{values.size - finite.size} NaN or infinite"] * (finite.size < values.size)
        if finite.size:
            with np.errstate(all="ignore"):
                mean = finite.mean(dtype=np.float64)
            facts[:0] = [f"min {finite.min()!s}", f"max {finite.max()!s}", f"mean {mean:.6g}"]
        lines.append(f"  {', '.join(facts)}")
    if not values.size:
        return lines
    # numpy abbreviates only the long axes, so many short ones would print without end.
    if values.size > _MOST_SHOWN and values.squeeze().ndim > 2:
        values = values.reshape(-1, values.shape[-1])
    text = np.array2string(
        values,
        max_line_width=98,
        separator=", ",
        threshold=_MOST_SHOWN,
        formatter={"object": _quoted},
    )
    return lines + [f"  {line}" for line in text.splitlines() if line]


def check_destination(path: str, sources: Iterable[str]) -> None:
    """Finds out before a run what would stop its results from being saved."""
    target = os.path.realpath(path)
    if not os.path.isdir(os.path.dirname(target)):
        raise CommandError(f"cannot write {path}: there is no folder {os.path.dirname(target)}")
    if os.path.exists(target):
        if not os.path.isfile(target):
            raise CommandError(f"cannot write {path}: it is not a plain file")
        if any(os.path.exists(it) and os.path.samefile(it, target) for it in sources):
            raise CommandError(f"{path} is also an input: save the outputs under another name")
    if not all(
        os.access(it, os.W_OK) for it in (os.path.dirname(target), target) if os.path.exists(it)
    ):
        raise CommandError(f"cannot write {path}: permission denied")


def save(path: str, arrays: Sequence[tuple[str, NDArray[Any]]]) -> None:
    """numpy's own `savez` would take an output named "file" for its argument."""
    for name, count in collections.Counter(name for name, _ in arrays).items():
        if count > 1:
            raise CommandError(f"two outputs would be saved as {name!r}: pick one with --fetch")
    try:
        with atomic.replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            for name, array in arrays:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, _storable(name, array), allow_pickle=False)
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror or error}") from None
    except UnicodeError:
        raise CommandError(f"cannot write {path}: an output's name is not UTF-8") from None


def _storable(name: str, array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind != "O":
        return _widened(array)
    padded = 4 * array.size * max(map(len, array.ravel()), default=0)
    if padded > limits.INPUT_BYTES:
        size = console.size(padded)
        raise CommandError(f"an .npz pads strings to the longest, so {name!r} would take {size}")
    if any(it.endswith("\0") for it in array.ravel()):
        console.tell(f"devmem: strings of {name!r} lose the NULs at their ends, as in any .npz")
    return array.astype(str)


def _widened(array: NDArray[Any]) -> NDArray[Any]:
    """The types of ml_dtypes, which .npy cannot name, as numpy's own. No value changes."""
    if array.dtype.type.__module__ == "numpy":
        return array
    return array.astype(np.int8 if "int" in array.dtype.name else np.float32)


def _quoted(text: Any) -> str:
    return repr(text[:_LONGEST_STRING_SHOWN]) + "..." * (len(text) > _LONGEST_STRING_SHOWN)
