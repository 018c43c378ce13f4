"""Prints ctypesgen's parse of a header as a module that imports quickly and loads nothing.

ctypesgen's own printer embeds a library loader that runs at import, and a `String` type that
takes integers for pointers. This one writes the types and prototypes alone.
"""

from __future__ import annotations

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


class Printer:
    """Enums are `c_int`, and a pointer to a struct with no members is `c_void_p`.

    `imported` names the sibling module of each struct that is not to be defined again.
    """

    def __init__(self, parsed: Any, imported: Mapping[str, str]) -> None:
        self._order, self._imports = [], []
        for kind, item in parsed.output_order:
            if item.included and not (kind.startswith("struct") and item.tag in imported):
                self._order.append((kind, item))
            elif item.included and kind == "struct":
                self._imports.append(f"from .{imported[item.tag]} import {item.tag}\n")
        self._typedefs = {item.name: item.ctype for item in parsed.typedefs}
        self._defined = {item.tag for item in parsed.structs if not item.opaque}
        self._anonymous: dict[str, str] = {}

    def module(self, source: str, macros: Mapping[str, int]) -> str:
        lines = [f"{name} = {value}" for name, value in macros.items()]
        lines += self._types_and_constants()
        prototypes = [
            f'    "{item.name}": [{self._signature(item)}],'
            for kind, item in self._order
            if kind == "function"
        ]
        if prototypes:
            lines += ["", "# The result type of each function, then its argument types."]
            lines += ["PROTOTYPES: dict[str, list[Any]] = {", *prototypes, "}", ""]
            lines.append(_FUNCTIONS)
        body = re.sub(r"\n{4,}", "\n\n\n", "\n".join(lines).strip())
        used = re.findall(
            r"\b(?:c_[a-z0-9_]+|CDLL|CFUNCTYPE|POINTER|Structure|Union|sizeof)\b", body
        )
        return (
            f'"""Generated from {source} by tools/generate.py, with ctypesgen. Do not edit."""\n\n'
            f"from ctypes import {', '.join(sorted(set(used)))}\n"
            + ("from typing import Any\n" if prototypes else "")
            + "".join(["\n"] * bool(self._imports) + self._imports)
            + f"\n{body}\n"
        )

    def _types_and_constants(self) -> Iterator[str]:
        values: dict[str, int] = {}
        for kind, item in self._order:
            if kind == "constant" and item.name != "NULL":
                # Enumerators may be expressions over earlier ones; ctypesgen spells them in Python.
                values[item.name] = int(eval(item.value.py_string(False), {}, values))
                yield f"{item.name} = {values[item.name]}"
            elif kind == "struct" and not item.opaque:
                yield f"\n\nclass {self._struct_name(item.tag)}({_BASES[item.variety]}):"
                yield "    pass\n\n"
            elif kind == "struct-body":
                yield from self._fields(item)
            elif kind == "typedef" and item.include_rule == "yes":
                meaning = self._type(item.ctype)
                if meaning not in (item.name, "None"):
                    yield f"{item.name} = {meaning}"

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
            return spelling
        if spelling == "c_char":
            # A mutable string is the caller's to free, so it must stay an address.
            return "c_char_p" if "const" in pointer.qualifiers else "c_void_p"
        # ctypesgen stands in a special c_ubyte for the void of a `void *` result.
        if spelling == "None" or isinstance(target, ctypedescs.CtypesSpecial):
            return "c_void_p"
        return f"POINTER({spelling})"
