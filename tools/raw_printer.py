"""Prints ctypesgen's parse of a header as a module that imports quickly and loads nothing.

ctypesgen's own printer embeds a library loader that runs at import, and a `String` type that
takes integers for pointers. This one writes the types and prototypes alone.
"""

from __future__ import annotations

import itertools
import keyword
import re
from collections.abc import Iterator, Mapping
from typing import Any

from ctypesgen import ctypedescs

# Resolving these would tie the output to the machine that generated it.
_PORTABLE = {f"uint{bits}_t": f"c_uint{bits}" for bits in (8, 16, 32, 64)} | {
    "uintptr_t": "c_size_t",
    "intptr_t": "c_ssize_t",
}
_BASES = {"struct": "Structure", "union": "Union"}
_DATA = re.compile(r"\w+ = -?\d+$|\nNOT_A_STATUS")
_STATUSES = ("OrtStatus", "TRITONSERVER_Error")

_FUNCTIONS = '''
class Functions:
    """The functions in `PROTOTYPES`, each looked up in a loaded library on first use."""

    def __init__(self, library: CDLL) -> None:
        self._library = library

    def __getattr__(self, name: str) -> Any:
        if name not in PROTOTYPES:
            raise AttributeError(name)
        function = CFUNCTYPE(*PROTOTYPES[name])((name, self._library))
        setattr(self, name, function)
        return function
'''


def _module(header: str, imports: list[str], lines: list[str]) -> str:
    body = re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines).strip())
    names = r"\b(?:c_[a-z0-9_]+|CDLL|CFUNCTYPE|POINTER|Structure|Union|sizeof)\b"
    used = sorted(set(re.findall(names, re.sub(r'".*?"', "", body))))
    return (
        f'"""Generated from {header} by tools/generate.py, with ctypesgen. Do not edit."""\n\n'
        + f"from ctypes import {', '.join(used)}\n" * bool(used)
        + "from typing import Any\n" * ("PROTOTYPES" in body)
        + "".join(["\n"] * bool(imports) + imports)
        + "\n" * bool(used)
        + f"{body}\n"
    )


class Printer:
    """Enums are `c_int`, and a pointer to a struct with no members is `c_void_p`.

    `imported` names the sibling module of each struct that is not to be defined again. `tables` has
    the structs that become a `Table`, with the version that added each slot. `pointers` names the
    typedefs of pointers, since ctypesgen gives a function and a pointer to one the same type.
    """

    def __init__(
        self,
        parsed: Any,
        imported: Mapping[str, str],
        tables: Mapping[str, Mapping[str, int]],
        pointers: set[str],
    ) -> None:
        self._order, self._imports, self._tables, self._pointers = [], [], tables, pointers
        for kind, item in parsed.output_order:
            if item.included and not (kind.startswith("struct") and item.tag in imported):
                self._order.append((kind, item))
            elif item.included and kind == "struct":
                self._imports.append(f"from .{imported[item.tag]} import {item.tag}\n")
        self._typedefs = {item.name: item.ctype for item in parsed.typedefs}
        self._defined = {item.tag for item in parsed.structs if not item.opaque}
        self._anonymous: dict[str, str] = {}

    def modules(self, header: str, macros: Mapping[str, int]) -> dict[str, str]:
        """The source of the module for `header`, by its name.

        With tables, the constants and slots go in a second module, which makes no ctypes class.
        """
        name = header.removesuffix(".h")
        lines = [*(f"{key} = {value}" for key, value in macros.items()), *self._declarations()]
        functions = [item for kind, item in self._order if kind == "function"]
        if functions:
            lines += ["", "# The result type of each function, then its argument types."]
            lines += ["PROTOTYPES: dict[str, list[Any]] = {"]
            lines += [f'    "{it.name}": [{self._signature(it)}],' for it in functions]
            lines += ["}", "", _FUNCTIONS]
        lines += self._not_statuses(functions)
        if not self._tables:
            return {name: _module(header, self._imports, lines)}
        data = [it for it in lines if _DATA.match(it)]
        imports = [f"from .{name}_data import *\n", "from .tables import Table\n"]
        return {
            name: _module(header, imports, [it for it in lines if not _DATA.match(it)]),
            f"{name}_data": _module(header, [], [*data, *self._slots()]),
        }

    def _declarations(self) -> Iterator[str]:
        values: dict[str, int] = {}
        for kind, item in self._order:
            if kind == "constant" and item.name != "NULL":
                # Enumerators may be expressions over earlier ones; ctypesgen spells them in Python.
                values[item.name] = int(eval(item.value.py_string(False), {}, values))
                yield f"{item.name} = {values[item.name]}"
            elif kind == "struct" and not item.opaque:
                base = "Table" if item.tag in self._tables else _BASES[item.variety]
                yield f"\n\nclass {self._struct_name(item.tag)}({base}):"
                yield "    pass\n\n"
            elif kind == "struct-body" and item.tag in self._tables:
                yield f'{item.tag}.declare(TABLES["{item.tag}"], globals())'
            elif kind == "struct-body":
                yield from self._fields(item)
            elif kind == "typedef" and item.include_rule == "yes":
                meaning = self._type(item.ctype)
                if meaning not in (item.name, "None"):
                    yield f"{item.name} = {meaning}"

    def _slots(self) -> Iterator[str]:
        yield "\n# Each table's slots in order, by the version that added them."
        yield "# For each slot, the type of its result, and then those of its arguments."
        yield "TABLES: dict[str, dict[int, dict[str, tuple[str, ...]]]] = {"
        for table, since in self._tables.items():
            yield f'    "{table}": {{'
            slots = self._functions_in(table)
            for version, names in itertools.groupby(slots, since.__getitem__):
                yield f"        {version}: {{"
                for name in names:
                    types = map(self._type, (slots[name].restype, *slots[name].argtypes))
                    yield f'            "{name}": {(*types,)},'.replace("'", '"')
                yield "        },"
            yield "    },"
        yield "}"

    def _functions_in(self, table: str) -> dict[str, Any]:
        members = next(it for kind, it in self._order if kind == "struct-body" and it.tag == table)
        return {name: self._resolve(getattr(it, "destination", it)) for name, it in members.members}

    def _not_statuses(self, exported: list[Any]) -> Iterator[str]:
        """A status is a pointer too, so a caller that checks results must be told the others."""
        functions = {it.name: it for it in exported}
        for table in self._tables:
            functions.update(self._functions_in(table))
        targets = {
            name: getattr(self._resolve(self._resolve(it.restype).destination), "tag", None)
            for name, it in functions.items()
            if self._type(it.restype) == "c_void_p"
        }
        if any(it in _STATUSES for it in targets.values()):
            names = "".join(f'    "{it}",\n' for it in targets if targets[it] not in _STATUSES)
            listed = f"{{\n{names}}}" if names else "set()"
            yield f"\nNOT_A_STATUS: set[str] = {listed}  # those that return some other c_void_p"

    def _fields(self, struct: Any) -> Iterator[str]:
        name = self._struct_name(struct.tag)
        if struct.attrib.get("packed"):
            yield f"{name}._pack_ = 1"
        unnamed = [f"unnamed_{i}" for i, member in enumerate(struct.members) if member[0] is None]
        if unnamed:
            yield f"{name}._anonymous_ = {unnamed}"
        yield f"{name}._fields_ = ["
        for i, (member, c_type) in enumerate(struct.members):
            bits = getattr(c_type, "bitfield", None)
            width = f", {bits.py_string(False)}" if bits else ""
            yield f'    ("{member or f"unnamed_{i}"}", {self._type(c_type)}{width}),'
        yield "]"

    def _struct_name(self, tag: str) -> str:
        if tag.startswith("anon_"):  # ctypesgen numbers these across all the headers of a run
            return self._anonymous.setdefault(tag, f"_anonymous_{len(self._anonymous)}")
        return f"{tag}_" if keyword.iskeyword(tag) else tag

    def _signature(self, function: Any) -> str:
        return ", ".join(self._type(it) for it in (function.restype, *function.argtypes))

    def _type(self, c_type: Any) -> str:
        """The ctypes spelling, with typedefs resolved. `None` is void or a struct with no body."""
        c_type = self._resolve(c_type)
        if isinstance(c_type, ctypedescs.CtypesTypedef):
            return _PORTABLE[c_type.name]
        if isinstance(c_type, ctypedescs.CtypesBitfield):
            return self._type(c_type.base)
        if isinstance(c_type, ctypedescs.CtypesEnum):
            return "c_int"
        if isinstance(c_type, ctypedescs.CtypesStruct):
            return self._struct_name(c_type.tag) if c_type.tag in self._defined else "None"
        if isinstance(c_type, ctypedescs.CtypesFunction):
            return f"CFUNCTYPE({self._signature(c_type)})"
        if isinstance(c_type, ctypedescs.CtypesArray):
            if c_type.count is None:
                return f"POINTER({self._type(c_type.base)})"
            return f"({self._type(c_type.base)} * {c_type.count.py_string(False)})"
        if isinstance(c_type, ctypedescs.CtypesPointer):
            return self._pointer(c_type)
        spelling = str(c_type.py_string())
        return {"String": "c_char_p", "c_ptrdiff_t": "c_ssize_t"}.get(spelling, spelling)

    def _resolve(self, c_type: Any) -> Any:
        while isinstance(c_type, ctypedescs.CtypesTypedef) and c_type.name not in _PORTABLE:
            c_type = self._typedefs[c_type.name]
        return c_type

    def _pointer(self, pointer: Any) -> str:
        target = self._resolve(pointer.destination)
        spelling = self._type(target)
        if isinstance(target, ctypedescs.CtypesFunction):
            is_indirect = getattr(pointer.destination, "name", None) in self._pointers
            return f"POINTER({spelling})" if is_indirect else spelling
        if spelling == "c_char":
            # A mutable string is the caller's to free, so it must stay an address.
            return "c_char_p" if "const" in pointer.qualifiers else "c_void_p"
        # ctypesgen stands in a special c_ubyte for the void of a `void *` result.
        if spelling == "None" or isinstance(target, ctypedescs.CtypesSpecial):
            return "c_void_p"
        return f"POINTER({spelling})"
