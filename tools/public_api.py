"""Describes the names that a manual shows, and finds what breaks an earlier description.

A description has a line for each name: `name: fact | fact | (parameters)`. Later code keeps it if
each fact still holds and each call that the parameters allowed still means the same.
"""

from __future__ import annotations

import ast
import enum
import functools
import importlib
import inspect
import pkgutil
import re
import subprocess
import sys
import typing
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

_NOT_PROTOCOLS = r"__(init|new|del|post_init|reduce|reduce_ex|replace|getattr|annotate\w*)__"
_DOCS = Path(__file__).resolve().parents[1] / "docs"
_TAKE_KEYWORDS = ("__array__", "__call__", "__dlpack__")


class Manual:
    """What users are shown as code: the blocks and `spans` of `pages`, and all of `programs`.

    One that `has_reference` also shows each public name and member, and each subcommand's help.
    """

    def __init__(
        self, pages: Iterable[str], programs: Iterable[str] = (), has_reference: bool = False
    ) -> None:
        self.has_reference = has_reference
        spans = (it for page in pages for _, it in re.findall(r"(`+)(.+?)\1", page, re.DOTALL))
        self._code = "\n".join([*spans, *programs])

    def shows(self, word: str) -> bool:
        alone = rf"(?<![\w-]){re.escape(word)}(?!\w)"
        return word in self._code and bool(re.search(alone, self._code))

    def covers(self, word: str) -> bool:
        """For a public name, a member, or a word of the command."""
        return self.has_reference or self.shows(word)

    def variables(self) -> list[str]:
        return sorted(set(re.findall(r"\bDEVMEM_[A-Z_]+", self._code)))

    def assigns(self, attribute: str) -> bool:
        return bool(re.search(rf"\b{attribute} ?=(?!=)", self._code))


def resolve(name: str) -> Any:
    return pkgutil.resolve_name(name)


def is_ours(thing: Any) -> bool:
    return str(getattr(thing, "__module__", "")).startswith("devmem")


def submodules(package: str) -> list[str]:
    found = pkgutil.walk_packages(resolve(package).__path__, f"{package}.")
    return [it.name for it in found if not it.name.endswith("__main__")]


def public_names() -> list[str]:
    """Each module that has an `__all__`, followed by the names in that."""
    names = []
    for path in ["devmem", *(it for it in submodules("devmem") if "._" not in it)]:
        if listed := getattr(importlib.import_module(path), "__all__", None):
            names += [path, *(f"{path}.{it}" for it in sorted(listed))]
    return names


@functools.cache
def public_classes() -> list[type]:
    return [it for it in map(resolve, public_names()) if inspect.isclass(it)]


def is_public_class(path: str) -> bool:
    """`path` is where the class is defined, as a type hint prints it."""
    return any(path == f"{it.__module__}.{it.__qualname__}" for it in public_classes())


def shown_names(manual: Manual) -> list[str]:
    """The public names of which `manual` shows the last part, and others that it spells in full.

    With them come the public classes that the shown calls return, whose members it may show.
    """
    modules = ["devmem", *submodules("devmem"), *submodules("devmem_raw")]
    spelt = [
        f"{module}.{name}"
        for module in modules
        for name in dir(importlib.import_module(module))
        if manual.shows(f"{module.removeprefix('devmem.')}.{name}")
    ]
    public = [it for it in public_names() if manual.covers(it.rpartition(".")[2])]
    returned = {it for name in public for it in _returned(resolve(name), manual)}
    public += [it for it in public_names() if it.rpartition(".")[2] in returned]
    return list(dict.fromkeys([*public, *spelt, *filter(manual.shows, modules)]))


def _returned(thing: Any, manual: Manual) -> Iterator[str]:
    """The names of classes in the return annotations of a function, or of shown methods."""
    for call in [thing, *(getattr(thing, it, None) for it in members(thing) if manual.shows(it))]:
        if inspect.isfunction(call):
            yield from re.findall(r"\b[A-Z]\w+", str(call.__annotations__.get("return")))


def describe(manual: Manual) -> Iterator[str]:
    """The lines for what `manual` shows. This takes the name `onnxruntime`."""
    names, first = shown_names(manual), dict[int, str]()
    classes = {resolve(it).__name__ for it in names if inspect.isclass(resolve(it))}

    def is_shown(name: str, fact: str) -> bool:
        if fact.startswith("is "):
            return fact[3:] in classes or hasattr(resolve("builtins"), fact[3:])
        if manual.has_reference and fact.startswith("(") and facts(name)[0] == "class":
            return is_called_by_users(resolve(name))
        owner, _, last = name.rpartition(".")
        if fact != "settable" or manual.assigns(last):
            return True
        # Python lets any plain attribute be set, but an option has a setter.
        member = inspect.getattr_static(resolve(owner), last, None)
        has_setter = hasattr(member, "__set__") and not inspect.ismemberdescriptor(member)
        return manual.has_reference and has_setter

    for name in names:
        thing = resolve(name)
        if callable(thing) and first.setdefault(id(thing), name) != name:
            yield f"{name}: same as {first[id(thing)]}"
            continue
        # A special method is shown as syntax, such as `with`.
        shown = [it for it in members(thing) if it[0] == "_" or manual.covers(it)]
        for part in [name, *(f"{name}.{it}" for it in shown)]:
            yield f"{part}: {' | '.join(it for it in facts(part) if is_shown(part, it))}"
    for command in ["", *(it for it in _words("") if it[0] != "-" and manual.covers(it))]:
        if words := list(filter(manual.covers, _words(command))):
            yield f"$ devmem {command}".rstrip() + f": {' | '.join(words)}"
    yield from (f"${it}: is in the manual" for it in manual.variables())
    resolve("devmem.ort.install_as_onnxruntime")()
    for name in sorted(it for it in sys.modules if it.partition(".")[0] == "onnxruntime"):
        if manual.shows(name):
            yield f"{name}: serves devmem.ort"


def broken(lines: Iterable[str]) -> list[str]:
    """What no longer holds of a description."""
    rows = [line.split(": ", 1) for line in lines]
    problems = []
    for name, recorded in rows:
        try:
            for fact in recorded.split(" | "):
                problems += [f"{name}: {it}" for it in _check(name, fact, [it[0] for it in rows])]
        except (ImportError, AttributeError) as error:
            problems.append(f"{name}: is gone ({error})")
    return problems


def _check(name: str, fact: str, names: list[str]) -> list[str]:
    if name.startswith("$ "):
        holds = fact in _words(name.removeprefix("$ devmem").strip())
    elif name.startswith("$"):  # the product's own tests cover what it does
        holds = name[1:] in Manual(it.read_text() for it in _DOCS.glob("*.md")).variables()
    elif fact.startswith("same as "):
        holds = resolve(name) is resolve(fact.split()[-1])
    elif fact.startswith("serves "):
        resolve("devmem.ort.install_as_onnxruntime")()
        alias, ours = importlib.import_module(name), fact.split()[-1]
        served = [it.rpartition(".")[2] for it in names if it.rpartition(".")[0] == ours]
        served = [it for it in served if not inspect.ismodule(resolve(f"{ours}.{it}"))]
        return [f"lost {it}" for it in served if not _serves(getattr(alias, it), f"{ours}.{it}")]
    elif fact.startswith("(") and facts(name)[-1].startswith("("):
        return changed_parameters(fact, facts(name)[-1])
    else:
        holds = fact in facts(name)
    return [] if holds else [f"lost `{fact}`"]


def _serves(face: object, name: str) -> bool:
    """Whether `face` is `name`, or a subclass, or has the same parameters or the same fields."""
    strict = resolve(name)
    if inspect.isfunction(face) and inspect.isfunction(strict):
        return [*inspect.signature(face).parameters] == [*inspect.signature(strict).parameters]
    if isinstance(face, type) and isinstance(strict, type):
        return strict in face.__mro__ or (
            issubclass(strict, tuple) and {*vars(strict)["_fields"]} <= {*dir(face)}
        )
    return bool(face == strict)


def facts(name: str) -> list[str]:
    parent, _, last = name.rpartition(".")
    if parent and inspect.isclass(owner := resolve(parent)):
        if last not in members(owner):
            raise AttributeError(f"{parent} has no {last}")
        return members(owner)[last]
    thing = resolve(name)
    if inspect.ismodule(thing):
        return ["module"]
    if inspect.isclass(thing):
        return ["class", *(f"is {it.__name__}" for it in thing.__mro__[1:-1]), *_constructor(thing)]
    if callable(thing):
        return ["function", _parameters(thing)]
    return ["value"] if last == "__version__" else ["value", f"= {_literal(thing)}"]


def members(kind: Any) -> dict[str, list[str]]:
    """The facts of each public member, less those that come from the standard library."""
    found: dict[str, list[str]] = {}
    for base in filter(is_ours, reversed(getattr(kind, "__mro__", ()))):
        for name in [*_assigned(base), *getattr(base, "__dataclass_fields__", ())]:
            found[name] = ["attribute", "settable"]
        for name, member in vars(base).items():
            if name[0] != "_" or _is_protocol(name, member):
                known = [] if isinstance(member, property) else found.get(name, [])
                found[name] = _member(kind, name, member, "settable" in known)
    for name, member in getattr(kind, "__members__", {}).items():
        found.update({it: ["attribute"] for it in vars(member) if it[0] != "_"})
        found[name] = ["member", f"= {_literal(member.value)}"]
    return {name: found[name] for name in sorted(found) if not re.match("_[^_]", name)}


def _is_protocol(name: str, member: Any) -> bool:
    function = member.fget if isinstance(member, property) else member
    is_special = name.startswith("__") and not re.fullmatch(_NOT_PROTOCOLS, name)
    return is_special and inspect.isfunction(function) and (is_ours(function) or name == "__eq__")


def _member(kind: Any, name: str, member: Any, is_assigned: bool) -> list[str]:
    if isinstance(member, (classmethod, staticmethod)):
        return ["method", "of the class", _parameters(getattr(kind, name))]
    if inspect.isfunction(member):
        is_syntax = name[0] == "_" and name not in _TAKE_KEYWORDS
        return ["method"] if is_syntax else ["method", _parameters(member, skip=1)]
    if isinstance(member, property):
        return ["attribute", "settable"] if member.fset else ["attribute"]
    if name in getattr(kind, "_fields", ()):
        return ["attribute"]
    value = _literal(getattr(kind, name, ...))
    is_settable = is_assigned or hasattr(member, "__set__")
    return ["attribute", *["settable"] * is_settable, *[f"= {value}"] * (value != "...")]


@functools.cache
def _assigned(kind: type) -> list[str]:
    """The attributes that the methods of a class give to `self`."""
    return [
        node.attr
        for method in vars(kind).values()
        if inspect.isfunction(method) and is_ours(method) and "annotate" not in method.__name__
        if Path(inspect.unwrap(method).__code__.co_filename).is_file()
        if "__dataclass_fields__" not in vars(kind) or method.__name__ == "__post_init__"
        for node in ast.walk(ast.parse(f"if True:\n{inspect.getsource(method)}"))
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
        if ast.unparse(node.value) == "self"
    ]


def maker(kind: Any) -> Any:
    """The `__init__` or `__new__` that devmem gives a class, or None."""
    for base in filter(is_ours, kind.__mro__):
        for name in ("__init__", "__new__"):
            if name in vars(base):
                return getattr(base, name)
    return None


def _constructor(kind: Any) -> list[str]:
    if issubclass(kind, enum.Enum) or getattr(kind, "_is_protocol", False):
        return []
    if function := maker(kind):
        return [_parameters(function, skip=1)]
    return ["(*args)" if issubclass(kind, BaseException) else "()"]


def is_called_by_users(kind: Any) -> bool:
    """Not if its constructor takes one of devmem's private parts, or is there only to refuse."""
    if not (function := maker(kind)) or not _constructor(kind) or hasattr(kind, "_fields"):
        return bool(_constructor(kind))
    if function.__module__ == "devmem._core.handle":  # which takes the native state
        return False
    hints = typing.get_type_hints(function)
    refuses = hints.get("args") is hints.get("kwargs") is object
    return not refuses and all(map(is_public_class, re.findall(r"devmem\.[\w.]+", str(hints))))


class _Source(str):
    __repr__ = str.__str__


def _parameters(function: Any, skip: int = 0) -> str:
    plain = [
        it.replace(
            annotation=it.empty,
            default=it.empty if it.default is it.empty else _Source(_literal(it.default)),
        )
        for it in list(inspect.signature(function).parameters.values())[skip:]
    ]
    return str(inspect.Signature(plain))


def _literal(value: Any) -> str:
    """Source for a plain value, and an ellipsis for any other."""
    if isinstance(value, enum.Enum):
        # A set of flags may have no name.
        return type(value).__name__ + (f".{value.name}" if value.name else f"({value.value})")
    if type(value) is tuple:
        return repr(tuple(_Source(_literal(it)) for it in value))
    return repr(value) if isinstance(value, (int, float, str, bytes, type(None))) else "..."


def changed_parameters(old: str, new: str) -> list[str]:
    """Why a call that suits the parameters `old` might fail, or differ, with `new`."""
    before, after = _parse(old), _parse(new)
    problems, matched = [], set()
    for name, (position, by_name, default) in before.items():
        at_position = (key for key, it in after.items() if it[0] == position)
        match = name if by_name or position is None else next(at_position, "")
        matched.add(match)
        if match not in after or by_name > after[match][1]:
            problems.append(f"no longer takes {name}")
        elif position not in (None, after[match][0]):
            problems.append(f"{name} has moved")
        elif default not in (None, after[match][2]):
            problems.append(f"{name} no longer defaults to {default}")
    required = [key for key, it in after.items() if it[2] is None and key not in matched]
    return problems + [f"now requires {it}" for it in required]


def _parse(parameters: str) -> dict[str, tuple[int | None, bool, str | None]]:
    """Each parameter's position, whether it can be given by name, and its default."""
    definition: Any = ast.parse(f"def function{parameters}: pass").body[0]
    given = definition.args
    ordered = [*given.posonlyargs, *given.args]
    defaults = [*[None] * (len(ordered) - len(given.defaults)), *given.defaults, *given.kw_defaults]
    found = {
        it.arg: (
            index if it in ordered else None,
            it not in given.posonlyargs,
            default and ast.unparse(default),
        )
        for index, (it, default) in enumerate(zip([*ordered, *given.kwonlyargs], defaults))
    }
    if given.vararg:
        found["*"] = len(ordered), True, "()"
    if given.kwarg:
        found["**"] = None, True, "{}"
    return found


@functools.cache
def _words(command: str) -> list[str]:
    """The subcommands, choices and flags that the help of `devmem COMMAND` lists."""
    line = [sys.executable, "-m", "devmem", *command.split(), "--help"]
    plain = re.sub("\x1b.*?m", "", subprocess.run(line, capture_output=True, text=True).stdout)
    commands = [] if command else re.findall(r"^ {4}(\w+)", plain, re.MULTILINE)
    commands += re.findall(r"\w+", "".join(re.findall(r"^  ({.*})", plain, re.MULTILINE)))
    options = re.findall(r"^  (-.*?)(?:  |$)", plain, re.MULTILINE)
    return [*commands, *re.findall(r"(?<!\S)--?[\w-]+", " ".join(options))]
