"""Turns a docstring, which is plain text in Google's style, into reStructuredText."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection

from sphinx.ext.napoleon import Config, GoogleDocstring

_CONFIG = Config(napoleon_use_param=False)
_INDENTED = r"((?:    .*\n)+)"


def summary(docstring: str) -> str:
    return _inline(" ".join(docstring.partition("\n\n")[0].split()), ())


def attributes(docstring: str) -> dict[str, str]:
    """What the `Attributes:` section says of each name, or of several with commas between."""
    found = re.search(rf"^Attributes:\n{_INDENTED}", f"{docstring}\n", re.MULTILINE)
    return dict(_entries(found[1])) if found else {}


def markup(docstring: str, parameters: Collection[str] = ()) -> str:
    """All but the `attributes`. Names in backticks become links, unless they are `parameters`."""
    text = re.sub(rf"^Attributes:\n{_INDENTED}", "", f"{docstring}\n", flags=re.MULTILINE)
    blocks = (_block(f"{it}\n", parameters) for it in text.strip().split("\n\n"))
    return str(GoogleDocstring("\n".join(blocks), _CONFIG)) + "\n\n"


def _block(text: str, parameters: Collection[str]) -> str:
    if text.lstrip().startswith(">>>"):
        return text
    if re.fullmatch(r"(    \S+  +\S.*\n)+", text):  # two columns
        rows = (it.split(maxsplit=1) for it in text.splitlines())
        return table([(_inline(f"`{a}`", ()), _inline(b, parameters)) for a, b in rows])
    if re.fullmatch(_INDENTED, text) and not text.lstrip().startswith("- "):
        return f".. code-block:: python\n\n{text}"
    text = _inline(text, parameters)
    # Napoleon would take all before a colon in these for a type.
    text = re.sub(r"^(Returns|Yields):$", r":\1:", text, flags=re.MULTILINE)
    # A sentence that leads to named entries, as `Args:` does.
    if found := re.fullmatch(r"(.* .*:\n)(    [\w, ]+: .*\n(?:    .*\n)*)", text):
        return f"{found[1]}\n" + "".join(f"- **{a}**: {b}\n" for a, b in _entries(found[2]))
    return text


def _entries(text: str) -> list[tuple[str, str]]:
    entries = (it.partition(":") for it in re.split(r"\n(?=\S)", textwrap.dedent(text).strip()))
    return [(name, " ".join(rest.split())) for name, _, rest in entries]


def _inline(text: str, parameters: Collection[str]) -> str:
    def convert(found: re.Match[str]) -> str:
        if not (code := found["code"]):
            return found[0] if found["bold"] else f"\\{found[0]}"
        is_a_name = re.fullmatch(r"[A-Za-z]\w*(\.\w+)*(\(\))?", code) and code not in parameters
        joined = "\\ " * bool(re.match(r"[\w(\[=*+]", text[found.end() :]))
        link = f":py:obj:`{code} <{code.removesuffix('()')}>`"
        return (link if is_a_name else f"``{code}``") + joined

    # Outside backticks, a star, a bar and a word's last underscore would be markup.
    pattern = r"`(?P<code>[^`]+)`|(?P<bold>\*\*\w+\*\*)|\*(?!\*?\w+:)|\||(?<=\w)_(?!\w)"
    return re.sub(pattern, convert, text)


def table(rows: list[tuple[str, str]]) -> str:
    cells = "".join(f"   * - {name}\n     - {text}\n" for name, text in rows)
    return f".. list-table::\n   :class: summary\n\n{cells}"
