"""Reads TensorRT's C++ headers as the C declarations that headers/tensorrt*.h would make of them.

A class with virtual methods becomes a struct of its vtable's slots, by the Itanium C++ ABI: those
of its base come first, an override keeps its slot, and a destructor takes two.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from clang.cindex import CursorKind, Index, TranslationUnit

from c_declarations import (
    Declarations,
    HeaderError,
    Member,
    Record,
    Speller,
    check_compiled,
    compiler_headers,
    enumerators,
    members_of,
)

_WORD = ctypes.sizeof(ctypes.c_void_p)
_CLASSES = (CursorKind.CLASS_DECL, CursorKind.STRUCT_DECL)
_SCOPES = (CursorKind.NAMESPACE, CursorKind.LINKAGE_SPEC, *_CLASSES)
_DESTRUCTOR = [("destruct", "void (void *) *"), ("destroy", "void (void *) *")]
_spell = Speller(())


def read(headers: Sequence[Path], include_dirs: Sequence[Path]) -> Declarations:
    """Of two things with one name, as overloads have, the first is taken."""
    arguments = ["-xc++", "-std=c++17", "-isystem", compiler_headers()]
    arguments += [f"-I{folder}" for folder in include_dirs]
    source = "".join(f'#include "{header.resolve()}"\n' for header in headers)
    options = TranslationUnit.PARSE_SKIP_FUNCTION_BODIES
    unit = Index.create().parse("main.cpp", arguments, [("main.cpp", source)], options)
    check_compiled(unit)

    found = Declarations()
    classes: dict[str, Any] = {}
    for cursor in _declared(unit.cursor):
        name = cursor.spelling
        if cursor.kind == CursorKind.FUNCTION_DECL and cursor.mangled_name == name:
            found.functions[name] = _spell(cursor.type)
        elif cursor.kind == CursorKind.ENUM_DECL and cursor.is_definition():
            found.enum_sizes.setdefault(name, cursor.type.get_size())
            for member, value in enumerators(cursor).items():
                found.enumerators.setdefault(f"{name}_{member}", value)
        elif cursor.kind in _CLASSES and cursor.is_definition():
            classes.setdefault(name, cursor)
    for name, cursor in classes.items():
        # devmem gets to a V class through its I class alone.
        if not name.startswith("V") or _forwards(classes.get(f"I{name[1:]}"), name):
            slots = _slots(cursor)
            found.records[name + "_vtable" * bool(slots)] = _record(cursor, slots)
    return found


def _declared(scope: Any) -> Iterator[Any]:
    for cursor in scope.get_children():
        if cursor.location.file and Path(cursor.location.file.name).name.startswith("Nv"):
            yield cursor
            if cursor.kind in _SCOPES:
                yield from _declared(cursor)


def _record(cursor: Any, slots: list[tuple[str, str]]) -> Record:
    if not slots:
        members = dict(members_of(cursor.type, _spell))
        return Record(cursor.type.get_size(), cursor.type.get_align(), members)
    table: dict[str, Member] = {}
    for index, (name, c_type) in enumerate(slots):
        table.setdefault(name, Member(index * _WORD, c_type))
    return Record(len(slots) * _WORD, _WORD, table)


def _bases(cursor: Any) -> list[Any]:
    specifiers = [it for it in cursor.get_children() if it.kind == CursorKind.CXX_BASE_SPECIFIER]
    return [it.type.get_canonical().get_declaration() for it in specifiers]


def _slots(cursor: Any) -> list[tuple[str, str]]:
    bases = _bases(cursor)
    if len(bases) > 1:
        raise HeaderError(f"{cursor.spelling} has several bases, and so several vtables")
    slots = _slots(bases[0]) if bases else []
    inherited = set(slots)
    for member in cursor.get_children():
        if member.kind == CursorKind.DESTRUCTOR and member.is_virtual_method():
            slots += [it for it in _DESTRUCTOR if it not in inherited]
        elif member.kind == CursorKind.CXX_METHOD and member.is_virtual_method():
            parameters = ", ".join(["void *", *map(_spell, member.type.argument_types())])
            slot = member.spelling, f"{_spell(member.result_type)} ({parameters}) *"
            slots += [slot] * (slot not in inherited)
    return slots


def _forwards(public: Any, inner: str) -> bool:
    """Whether `public` is an INoCopy whose second word points to an `inner`."""
    if public is None or [it.spelling for it in _bases(public)] != ["INoCopy"]:
        return False
    return Member(_WORD, f"{inner} *") in dict(members_of(public.type, _spell)).values()
