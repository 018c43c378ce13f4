"""A model's config, as JSON or protobuf text: writing one, and finding the strings in one."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from devmem.dtypes import BYTES, DataType
from devmem.triton.errors import InvalidType

_TOKEN = re.compile(r"""#.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w.+-]+|[{}<>]""")
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9a-f]{1,2})|u(?:0000)?([0-9a-f]{4}))", re.IGNORECASE)
_ENUMS = ("data_type", "format", "kind", "priority", "timeout_action")
_MAPS = """cc_model_filenames input_map inputs metric_tags output_map parameters
priority_queue_policy""".split()  # noqa: SIM905

Field = tuple[tuple[str, ...], str]
"""The names that lead to a string, in lower case with no underscores, and the string."""


def describe_tensor(
    name: str, dtype: DataType, dims: Sequence[int], is_batched: bool
) -> dict[str, Any]:
    """A config's entry for a tensor. With no `dims` it gets one of length 1, as Triton demands."""
    data_type = "TYPE_STRING" if dtype is BYTES else f"TYPE_{dtype.triton_name}"
    entry: dict[str, Any] = {"name": name, "data_type": data_type, "dims": list(dims) or [1]}
    return entry if dims or not is_batched else {**entry, "reshape": {"shape": []}}


def to_text(config: Mapping[str, Any]) -> str:
    """The config.pbtxt for a config that is laid out as Triton's JSON is."""
    lines = []
    for name, given in config.items():
        if not (isinstance(name, str) and name.isidentifier() and name.isascii()):
            raise InvalidType(f"{name!r} is not the name of a field in a config")
        if name in _MAPS and isinstance(given, Mapping):
            given = [{"key": key, "value": value} for key, value in given.items()]
        for value in given if isinstance(given, (list, tuple)) else [given]:
            if isinstance(value, Mapping):
                lines.append(f"{name} {{ {to_text(value)} }}")
            elif isinstance(value, (bool, int, float)):
                lines.append(f"{name}: {json.dumps(value)}")
            elif not isinstance(value, str):
                raise InvalidType(f"a config's {name} cannot be {value!r}")
            elif name in _ENUMS and value.isidentifier() and value.isascii():
                lines.append(f"{name}: {value}")
            else:
                escaped = "".join(f"\\{it:03o}" for it in value.encode())
                lines.append(f'{name}: "{escaped}"')
    return " ".join(lines)


def from_json(text: str) -> Iterator[Field]:
    """Each string in a JSON config, or none if it does not parse."""
    try:
        yield from _walk((), json.loads(text, object_pairs_hook=tuple))
    except ValueError:
        return  # and Triton will say what is wrong with it


def from_text(text: str) -> Iterator[Field]:
    """Each string in a config.pbtxt. An entry of `parameters` is named by its key, as in JSON."""
    root: list[tuple[str, Any]] = []
    messages, name, follows_string = [root], "", False
    for token in _TOKEN.findall(text):
        if token[0] == "#":
            continue
        is_string, fields = token[0] in "\"'", messages[-1]
        if is_string:  # adjacent ones are joined
            start = fields.pop()[1] if follows_string else ""
            fields.append((name, start + _ESCAPE.sub(_unescape, token[1:-1])))
        elif token in "{<":
            messages.append([])
            fields.append((name, messages[-1]))
        elif token not in "}>":
            name = token
        elif len(messages) > 1:
            messages.pop()
            name = messages[-1].pop()[0]  # which the next in a list of messages has too
            keys = [value for key, value in fields if key == "key" and isinstance(value, str)]
            values = tuple((keys[-1], value) for key, value in fields if keys and key == "value")
            messages[-1].append((name, values or tuple(fields)))
        follows_string = is_string
    return _walk((), tuple(root))


def _walk(path: tuple[str, ...], value: Any) -> Iterator[Field]:
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, tuple):
        for name, inner in value:
            yield from _walk((*path, name.replace("_", "").lower()), inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _walk(path, inner)


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1], 8) if match[1] else int(match[2] or match[3], 16))
