"""Finds the strings in a model's config, which is JSON or protobuf text."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

_TOKEN = re.compile(r"""#.*|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w.+-]+|[{}<>]""")
_ESCAPE = re.compile(r"\\(?:([0-7]{1,3})|x([0-9a-f]{1,2})|u(?:0000)?([0-9a-f]{4}))", re.IGNORECASE)

Field = tuple[tuple[str, ...], str]
"""The names that lead to a string, in lower case with no underscores, and the string."""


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
