"""Reads what a C header declares, with libclang, as plain values that can be compared."""

from __future__ import annotations

import functools
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clang.cindex import CursorKind, Diagnostic, Index, TranslationUnit, TypeKind

_PROBE = "devmem_probe_"
_RECORDS = (CursorKind.STRUCT_DECL, CursorKind.UNION_DECL)


class HeaderError(Exception):
    """A header is missing or does not compile."""


@dataclass(frozen=True)
class Member:
    offset: int
    type: str


@dataclass(frozen=True)
class Record:
    size: int
    alignment: int
    members: dict[str, Member]


@dataclass
class Declarations:
    """Types are spelt with every typedef resolved, so equal strings mean equal types."""

    functions: dict[str, str] = field(default_factory=dict)
    typedefs: dict[str, str] = field(default_factory=dict)
    records: dict[str, Record] = field(default_factory=dict)
    enum_sizes: dict[str, int] = field(default_factory=dict)
    enumerators: dict[str, int] = field(default_factory=dict)
    macros: dict[str, int] = field(default_factory=dict)


def read(
    header: Path,
    include_dirs: Sequence[Path] = (),
    defines: Sequence[str] = (),
    also: Sequence[Path] = (),
) -> Declarations:
    """What `header` and those in `also` declare, with all that they include from their folders.

    Each of `defines` is a macro's name, or `name=value`.
    """
    headers = [it.resolve() for it in (header, *also)]
    if not header.is_file():
        raise HeaderError(f"{header} does not exist")
    options = [*(f"-I{it}" for it in include_dirs), *(f"-D{it}" for it in defines)]
    parse = functools.partial(_parse, headers, options)
    unit = parse()
    check_compiled(unit)

    cursors = list(_declared_beside(headers, unit))
    spell = Speller(cursors)
    found = Declarations()
    for cursor in cursors:
        if cursor.kind == CursorKind.FUNCTION_DECL and not cursor.is_definition():
            found.functions[cursor.spelling] = spell(cursor.type)
        elif cursor.kind == CursorKind.TYPEDEF_DECL:
            found.typedefs[cursor.spelling] = spell(cursor.underlying_typedef_type)
        elif cursor.kind == CursorKind.ENUM_DECL:
            found.enum_sizes[spell(cursor.type)] = cursor.type.get_size()
            found.enumerators.update(enumerators(cursor))
        elif cursor.kind in _RECORDS and cursor.is_definition():
            members = dict(members_of(cursor.type, spell))
            record = Record(cursor.type.get_size(), cursor.type.get_align(), members)
            found.records[cursor.spelling] = record

    macros = [cursor.spelling for cursor in cursors if _may_be_a_constant(cursor)]
    found.macros = _evaluate(macros, parse)
    return found


def check_compiled(unit: Any) -> None:
    for diagnostic in unit.diagnostics:
        if diagnostic.severity >= Diagnostic.Error:
            raise HeaderError(str(diagnostic))


class Speller:
    def __init__(self, cursors: Sequence[Any]) -> None:
        # An enum goes by its typedef, since its tag is no part of the ABI.
        self._enum_names = {
            cursor.type.get_canonical().spelling: cursor.spelling
            for cursor in reversed(cursors)
            if cursor.kind == CursorKind.TYPEDEF_DECL
            and cursor.type.get_canonical().kind == TypeKind.ENUM
        }

    def __call__(self, c_type: Any) -> str:
        c_type = c_type.get_canonical()
        const = "const " if c_type.is_const_qualified() else ""
        if c_type.kind in (TypeKind.POINTER, TypeKind.LVALUEREFERENCE):
            return f"{self(c_type.get_pointee())} *{const}".strip()
        if c_type.kind == TypeKind.CONSTANTARRAY:
            return f"{self(c_type.element_type)}[{c_type.element_count}]"
        if c_type.kind == TypeKind.FUNCTIONPROTO:
            arguments = [self(argument) for argument in c_type.argument_types()]
            arguments += ["..."] * c_type.is_function_variadic()
            return f"{self(c_type.get_result())} ({', '.join(arguments)})"
        if c_type.kind in (TypeKind.ENUM, TypeKind.RECORD):
            declaration = c_type.get_declaration()
            if c_type.kind == TypeKind.RECORD and "(unnamed" in declaration.spelling:
                members = (f"{it.type} {key} @{it.offset}" for key, it in members_of(c_type, self))
                return f"{const}{{{'; '.join(members)}}}"
            name = self._enum_names.get(declaration.type.spelling, declaration.spelling)
            return f"{const}{name}"
        return str(c_type.spelling).replace("_Bool", "bool")


def _parse(headers: Sequence[Path], options: Sequence[str], epilogue: str = "") -> Any:
    arguments = ["-xc", "-std=gnu11", "-ferror-limit=0", "-isystem", compiler_headers()]
    includes = "".join(f'#include "{it}"\n' for it in headers)
    return Index.create().parse(
        "main.c",
        [*arguments, *options],
        unsaved_files=[("./all.h", includes), ("main.c", f'#include "all.h"\n{epilogue}')],
        options=TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD,
    )


@functools.cache
def compiler_headers() -> str:
    """The folder with stddef.h, which libclang's wheel leaves out."""
    try:
        return subprocess.check_output(["cc", "-print-file-name=include"], text=True).strip()
    except OSError as error:
        raise HeaderError("reading headers needs a C compiler named cc on PATH") from error


def _declared_beside(headers: Sequence[Path], unit: Any) -> Iterator[Any]:
    folders = {it.parent for it in headers}
    beside = functools.cache(lambda name: not folders.isdisjoint(Path(name).resolve().parents))
    for cursor in unit.cursor.get_children():
        if cursor.location.file and beside(cursor.location.file.name):
            yield cursor


def members_of(record: Any, spell: Speller, base: int = 0) -> Iterator[tuple[str, Member]]:
    for member in record.get_fields():
        offset = base + member.get_field_offsetof() // 8
        if not member.spelling.isidentifier():  # an unnamed struct or union lends its members
            yield from members_of(member.type, spell, offset)
        elif not member.is_bitfield():
            yield member.spelling, Member(offset, spell(member.type))


def enumerators(enum: Any) -> dict[str, int]:
    return {
        child.spelling: child.enum_value
        for child in enum.get_children()
        if child.kind == CursorKind.ENUM_CONSTANT_DECL
    }


def _may_be_a_constant(cursor: Any) -> bool:
    if cursor.kind != CursorKind.MACRO_DEFINITION or cursor.spelling.startswith("_"):
        return False
    body = [token.spelling for token in cursor.get_tokens()][1:]
    return bool(body) and not {"{", "}", ";"} & set(body)


def _evaluate(macros: Sequence[str], parse: Callable[[str], Any]) -> dict[str, int]:
    """The values of those macros that the compiler accepts as integers or fixed pointers."""
    probes = "".join(
        f"enum : long long {{ {_PROBE}{name} = (long long)({name}) }};\n"
        f'_Static_assert(__builtin_classify_type({name}) != 8, "floating point");\n'
        for name in macros
    )
    unit = parse(probes)
    failed = {
        macros[(diagnostic.location.line - 2) // 2]
        for diagnostic in unit.diagnostics
        if diagnostic.severity >= Diagnostic.Error
    }
    values: dict[str, int] = {}
    for cursor in unit.cursor.get_children():
        if cursor.kind == CursorKind.ENUM_DECL:
            values.update(enumerators(cursor))
    return {
        name: values[_PROBE + name]
        for name in macros
        if name not in failed and _PROBE + name in values
    }
