"""A run's outputs, as a summary or an .npz file."""

from __future__ import annotations

import collections
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from devmem.cli import console, signals
from devmem.cli.console import CommandError
from devmem.cli.run import limits, models

_MOST_SHOWN = 100
_LONGEST_STRING_SHOWN = 200
_LONGEST_MEMBER = 2**16 - 1  # bytes, in the name of a zip file's member
# Control characters; a backslash, which zipfile on Windows takes for a slash; and the parts of a
# path that lead out of the folder where it is unpacked: a root, a drive and "..".
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\\]|^/|(?<=^[A-Za-z]):(?=/)|(?<![^/])\.\.(?=/)")


def flatten(name: str, value: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """Splits an output, which may be a sequence or a map, into named arrays.

    Maps with the same keys, as classifiers give, become the rows of one array.
    """
    if isinstance(value, dict):
        yield f"{name}/keys", _array(list(value))
        yield f"{name}/values", _array(list(value.values()))
    elif isinstance(value, list):
        if value and all(isinstance(it, dict) and list(it) == list(value[0]) for it in value):
            yield f"{name}/keys", _array(list(value[0]))
            yield f"{name}/values", _array([list(it.values()) for it in value])
        else:
            for index, element in enumerate(value):
                yield from flatten(f"{name}/{index}", element)
    elif value is not None:
        yield name, value


def heading(name: str, array: NDArray[Any]) -> list[str]:
    """One line, with the name, the dtype and the shape."""
    return [f"{name}: {_type_name(array)} {models.shape_text(array.shape)}"]


def summary(name: str, array: NDArray[Any]) -> list[str]:
    """The heading, statistics, and the values, abbreviated if there are many."""
    lines, values = heading(name, array), _widened(array)
    if values.dtype.kind in "iuf" and values.size > 1:
        found = _statistics(values)
        facts = [f"{bad} NaN or infinite"] if (bad := found["nans"] + found["infinities"]) else []
        if "mean" in found:
            facts[:0] = ["min {min!s}, max {max!s}, mean {mean:.6g}".format_map(found)]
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


def as_json(name: str, array: NDArray[Any] | None) -> dict[str, Any]:
    """The heading and the statistics. Each is None if the output has no such thing."""
    found: dict[str, Any] = {}
    if array is not None:
        if (values := _widened(array)).dtype.kind in "iuf":
            found = {key: np.asarray(it).item() for key, it in _statistics(values).items()}
        found.update(dtype=_type_name(array), shape=array.shape)
    keys = "dtype", "shape", "min", "max", "mean", "nans", "infinities"
    return {"name": name, **dict.fromkeys(keys), **found}


def check_destination(path: str, sources: Iterable[str]) -> None:
    """Raises CommandError, before a run, if `path` is not writable or is among `sources`."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if not os.path.isdir(folder):
        raise CommandError(f"cannot write {path}: there is no folder {folder}")
    if os.path.exists(target):
        if not os.path.isfile(target):
            raise CommandError(f"cannot write {path}: it is not a plain file")
        if any(os.path.exists(it) and os.path.samefile(it, target) for it in sources):
            raise CommandError(f"{path} is also an input: save the outputs under another name")
    if any(os.path.exists(it) and not os.access(it, os.W_OK) for it in (folder, target)):
        raise CommandError(f"cannot write {path}: permission denied")


def save(path: str, arrays: Sequence[tuple[str, NDArray[Any]]]) -> None:
    """Writes an .npz file. numpy's `savez` would take an output named "file" for its argument."""
    members = {f"{name}.npy" for name, _ in arrays}
    keys = [_key_for(name, members) for name, _ in arrays]
    for name, count in collections.Counter(keys).items():
        if count > 1:
            raise CommandError(f"two outputs would be saved as {name!r}: pick one with --fetch")
    try:
        with signals.replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            for key, (name, array) in zip(keys, arrays):
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, _storable(name, array), allow_pickle=False)
    except OSError as error:
        raise CommandError(f"cannot write {path}: {error.strerror or error}") from None
    except UnicodeError:
        raise CommandError(f"cannot write {path}: an output's name is not UTF-8") from None


def _type_name(array: NDArray[Any]) -> str:
    return "string" if array.dtype.kind == "O" else array.dtype.name


def _statistics(values: NDArray[Any]) -> dict[str, Any]:
    """The counts of NaNs and infinities, and the min, max and mean of any other values."""
    finite, nans = values[np.isfinite(values)], int(np.isnan(values).sum())
    counts = {"nans": nans, "infinities": values.size - finite.size - nans}
    if not finite.size:
        return counts
    with np.errstate(all="ignore"):
        mean = finite.mean(dtype=np.float64)
        if not np.isfinite(mean):  # the sum overflowed
            mean = np.clip((finite / finite.size).sum(), finite.min(), finite.max())
    return {"min": finite.min(), "max": finite.max(), "mean": mean, **counts}


def _key_for(name: str, members: set[str]) -> str:
    """What an output is called in an .npz: its name, with what is unsafe there percent-encoded."""
    key = _UNSAFE.sub(lambda found: "".join(f"%{it:02X}" for it in found[0].encode()), name)
    if name in members:  # for "y.npy", np.load would give the member that holds "y"
        key = f"{key.removesuffix('.npy')}%2Enpy"
    if len(f"{key}.npy".encode(errors="replace")) > _LONGEST_MEMBER:
        raise CommandError(
            f"the name of output {name[:60]!r}... is too long for an .npz: "
            "choose the others with --fetch"
        )
    if key != name:
        console.tell(f"devmem: output {name!r} is saved as {key!r}")
    return key


def _array(items: list[Any]) -> NDArray[Any]:
    """A map's keys or values. By default numpy drops final NULs, and may use 32-bit integers."""
    return np.array(items, {"U": object, "i": np.int64}.get(np.array(items).dtype.kind))


def _storable(name: str, array: NDArray[Any]) -> NDArray[Any]:
    if array.dtype.kind != "O":
        return _widened(array)
    padded = 4 * array.size * max(map(len, array.ravel()), default=0)
    if padded > limits.INPUT_BYTES:
        size = console.size(padded)
        raise CommandError(f"an .npz pads strings to the longest, so {name!r} would take {size}")
    if any(it.endswith("\0") for it in array.ravel()):
        raise CommandError(
            f"a string of {name!r} ends in a NUL, which an .npz would drop: "
            "choose the other outputs with --fetch"
        )
    return array.astype(str)


def _widened(array: NDArray[Any]) -> NDArray[Any]:
    """Converts the types of ml_dtypes, which .npy cannot name, to numpy's. No value changes."""
    if array.dtype.type.__module__ == "numpy":
        return array
    return array.astype(np.int8 if "int" in array.dtype.name else np.float32)


def _quoted(text: Any) -> str:
    return repr(text[:_LONGEST_STRING_SHOWN]) + "..." * (len(text) > _LONGEST_STRING_SHOWN)
