"""The reference: a page for each public module, with the names that `public_api` records."""

from __future__ import annotations

import enum
import functools
import html
import inspect
import re
import sys
import textwrap
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sphinx.pycode import ModuleAnalyzer

import public_api
from manual import docstrings, signatures
from public_api import is_ours, public_classes, public_names

members, resolve = functools.cache(public_api.members), functools.cache(public_api.resolve)
NAMES = public_names()
MODULES = [it for it in NAMES if inspect.ismodule(resolve(it))]
_GROUPS = "Classes", "Functions", "Constants", "Enumerations", "Errors"
_CROWDED, _LARGE = 30, 10
"""In a module with that many names, a class with that many members gets a page of its own."""


def pages() -> Iterator[tuple[str, str]]:
    """The name and the reStructuredText of each."""
    for module in MODULES:
        names = [it for it in NAMES if it.rpartition(".")[0] == module and it not in MODULES]
        apart = [it for it in names if len(names) > _CROWDED and _is_large(it)]
        text = f"{_heading(module, '=')}.. py:module:: {module}\n\n"
        text += docstrings.markup(inspect.getdoc(resolve(module)) or "")
        groups = {title: [it for it in names if _group(it) == title] for title in _GROUPS}
        groups = {title: group for title, group in groups.items() if group}
        for title, group in groups.items():
            text += f"\n.. rubric:: {title}\n\n{docstrings.table([*map(_row, group)])}"
        if apart:
            text += "\n.. toctree::\n   :hidden:\n\n" + "".join(f"   {it}\n" for it in apart)
        for title, group in groups.items():
            text += _heading(title, "-") + "".join(_entry(it) for it in group if it not in apart)
        yield module, text
        for name in apart:
            title = _heading(name.rpartition(".")[2], "=")
            yield name, f"{title}.. py:currentmodule:: {module}\n{_entry(name)}"


def missing(site: Path) -> Iterator[str]:
    """The public names and members that the built pages do not show."""
    built = "".join(it.read_text("utf-8") for it in site.glob("reference/*.html"))
    entries = {}
    for part in re.split(r'<dl class="py (?:class|exception|function|data)">', built)[1:]:
        entries[html.unescape(re.findall(r'id="(.+?)"', part)[0])] = set(re.findall(r"\w+", part))
    for name in (it for it in NAMES if it not in MODULES):
        if name not in entries:
            yield name
        elif _home(name) == name:
            yield from (f"{name}.{it}" for it in _members(resolve(name)) if it not in entries[name])


def _heading(title: str, line: str) -> str:
    return f"\n{title}\n{line * len(title)}\n\n"


@functools.cache
def _home(name: str) -> str:
    """Where a thing that has several names is described: under its own, in the first module."""
    thing = resolve(name)
    same = [it for it in NAMES if callable(thing) and resolve(it) is thing] or [name]
    return next((it for it in same if it.endswith(f".{getattr(thing, '__name__', '')}")), same[0])


def _group(name: str) -> str:
    if not inspect.isclass(thing := resolve(name)):
        return "Functions" if inspect.isfunction(thing) else "Constants"
    if issubclass(thing, BaseException):
        return "Errors"
    return "Enumerations" if issubclass(thing, enum.Enum) else "Classes"


def _is_large(name: str) -> bool:
    kind = resolve(name)
    own = [it for it in _members(kind) if it[0] != "_" and not _public_base(kind, it)]
    return _group(name) == "Classes" and _home(name) == name and len(own) >= _LARGE


def _docstring(name: str) -> str:
    if _home(name) != name:
        return f"Another name for `{_home(name)}`."
    if _group(name) != "Constants":
        return inspect.cleandoc(resolve(name).__doc__)
    if isinstance(value := resolve(name), enum.Enum):
        return f"The same as `{type(value).__name__}.{value.name}`."
    last = name.rpartition(".")[2]
    holders = [it for it in sys.modules if it.startswith("devmem.") and last in vars(resolve(it))]
    notes = (ModuleAnalyzer.for_module(it).find_attr_docs() for it in holders)
    return next(("\n".join(it["", last]) for it in notes if ("", last) in it), "")


def _row(name: str) -> tuple[str, str]:
    return f":py:obj:`~{name}`", docstrings.summary(_docstring(name))


def _directive(kind: str, signature: str, body: str, **options: str) -> str:
    lines = "".join(f":{key}: {it}".rstrip() + "\n" for key, it in options.items())
    return f"\n.. py:{kind}:: {signature}\n" + textwrap.indent(f"{lines}\n{body}\n", "   ")


def _text(docstring: str, signature: str) -> str:
    return docstrings.markup(docstring, parameters=re.findall(r"(\w+)(?=[:,=)])", signature))


def _entry(name: str) -> str:
    thing, last, docstring = resolve(name), name.rpartition(".")[2], _docstring(name)
    if _group(name) == "Constants":
        value = getattr(thing, "value", thing)
        return _directive("data", last, docstrings.markup(docstring), value=repr(value))
    if _group(name) == "Functions":
        signature = signatures.of_function(thing)
        return _directive("function", last + signature, _text(docstring, signature))
    kind = "exception" if _group(name) == "Errors" else "class"
    if _home(name) != name:
        return _directive(kind, last, docstrings.markup(docstring))
    signature = signatures.of_class(thing)
    body = _text(docstring, signature) + _class_body(thing, docstring)
    return _directive(kind, last + signature, body)


def _members(kind: Any) -> dict[str, list[str]]:
    """In the order of the source, less the special methods that nobody looks up."""
    plain = r"__(repr|str|format|bool|hash|sizeof|class|new_member|[gs]etattr\w*)__"
    found = members(kind) if hasattr(kind, "__mro__") else {}
    defined = (it for base in getattr(kind, "__mro__", ()) for it in vars(base))
    order = [*getattr(kind, "__members__", ()), *defined, *found]
    return {it: found[it] for it in order if it in found and not re.fullmatch(plain, it)}


def _public_base(kind: Any, name: str) -> Any:
    """The public class from which `kind` has that member unchanged, if there is one."""
    member = inspect.getattr_static(kind, name, None)
    bases = (it for it in reversed(kind.__mro__[1:]) if it in public_classes())
    having = (it for it in bases if name in members(it))
    return next((it for it in having if inspect.getattr_static(it, name, None) is member), None)


def _link(kind: Any, member: str = "") -> str:
    if kind not in public_classes():
        return f"``{kind.__name__}``"
    name = _home(next(it for it in NAMES if resolve(it) is kind))
    return f":py:obj:`~{name}.{member}`" if member else f":py:obj:`~{name}`"


def _class_body(kind: Any, docstring: str) -> str:
    """An entry for each member that has something to say. The rest are listed before them."""
    described = docstrings.attributes(docstring)
    entries = [
        _directive("attribute", names.replace(", ", "\n   "), docstrings.markup(text))
        for names, text in described.items()
    ]
    bases = [it for it in kind.__mro__[1:-1] if it in public_classes() or not is_ours(it)]
    bases = [it for it in bases if not any(it in other.__mro__[1:] for other in bases)]
    lists = {"Bases": [_link(it) for it in bases if it is not typing.Generic]}
    for name, facts in _members(kind).items():
        if name in ", ".join(described).split(", "):
            continue
        if base := _public_base(kind, name):
            lists.setdefault(f"From {base.__name__}", []).append(_link(base, name))
        elif entry := _member(kind, name, facts):
            entries.append(entry)
        else:
            label = "Special methods" if name[0] == "_" else "Attributes"
            lists.setdefault(label, []).append(f"``{name}``")
    fields = "".join(f":{label}: {', '.join(it)}\n" for label, it in lists.items() if it)
    return fields + "".join(entries)


def _member(kind: Any, name: str, facts: list[str]) -> str:
    member = inspect.getattr_static(kind, name, None)
    function = getattr(member, "fget", getattr(member, "__func__", member))
    if not inspect.isfunction(function):
        value = facts[-1].removeprefix("= ") if facts[-1].startswith("= ") else ""
        is_constant = value and "settable" not in facts
        return _directive("attribute", name, "", value=value) if is_constant else ""
    docstring = inspect.getdoc(function if name[0] == "_" else getattr(kind, name)) or ""
    if name[0] == "_" and name != "__call__" and not function.__doc__:
        return ""
    if isinstance(member, property):
        hint = signatures.of_type(typing.get_type_hints(function)["return"], kind)
        return _directive("property", name, docstrings.markup(docstring), type=hint)
    signature = signatures.of_function(function, kind, skip=not isinstance(member, staticmethod))
    flags = {
        "async": inspect.iscoroutinefunction(function),
        "classmethod": isinstance(member, classmethod),
        "staticmethod": isinstance(member, staticmethod),
    }
    options = {flag: "" for flag, holds in flags.items() if holds}
    return _directive("method", name + signature, _text(docstring, signature), **options)
