"""Compares the declarations in headers/ with a library maker's own headers.

    python tools/check_abi.py onnxruntime /opt/onnxruntime/include
    python tools/check_abi.py cudart /usr/local/cuda/include

Every prototype, typedef, constant, struct size, member offset and table slot of ours must equal
the maker's. Exits with 1 on a difference, and with 2 when the headers cannot be read.
"""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import c_declarations
from c_declarations import Declarations, HeaderError, Record

HEADERS = Path(__file__).resolve().parent.parent / "headers"

MAKERS_HEADER = {
    "cudart": "cuda_runtime_api.h",
    "dlpack": "dlpack.h",
    "onnxruntime": "onnxruntime_c_api.h",
    "tritonserver": "tritonserver.h",
}

# The maker appends to these, so ours may be shorter or hold placeholders.
FUNCTION_TABLES = {"OrtApi"}
PLACEHOLDER = "void *"
# A member of this name covers bytes that devmem neither reads nor sets.
PADDING = "unused"


def differences(ours: Declarations, theirs: Declarations) -> Iterator[str]:
    """One line for each way in which `ours` departs from `theirs`."""
    yield from _compare("function", ours.functions, theirs.functions)
    yield from _compare("size of enum", ours.enum_sizes, theirs.enum_sizes)
    yield from _compare("constant", _constants(ours), _constants(theirs))
    # Our `typedef struct X X` is a spelling that the maker need not share.
    aliases = {name: meaning for name, meaning in ours.typedefs.items() if name != meaning}
    yield from _compare("typedef", aliases, theirs.typedefs)
    for name, record in ours.records.items():
        if name in theirs.records:
            yield from _compare_records(name, record, theirs.records[name])
        else:
            yield f"struct {name}: the maker does not define it"


def _constants(declarations: Declarations) -> dict[str, int]:
    return {**declarations.enumerators, **declarations.macros}


def _compare(kind: str, ours: Mapping[str, object], theirs: Mapping[str, object]) -> Iterator[str]:
    for name, value in ours.items():
        if name not in theirs:
            yield f"{kind} {name}: the maker does not declare it"
        elif value != theirs[name]:
            yield f"{kind} {name}: ours is {value}, the maker's is {theirs[name]}"


def _compare_records(name: str, ours: Record, theirs: Record) -> Iterator[str]:
    is_table = name in FUNCTION_TABLES
    if not is_table:
        yield from _compare("size of struct", {name: ours.size}, {name: theirs.size})
    yield from _compare("alignment of struct", {name: ours.alignment}, {name: theirs.alignment})

    our_members = {f"{name}.{key}": it for key, it in ours.members.items() if key != PADDING}
    their_members = {f"{name}.{key}": it for key, it in theirs.members.items()}
    yield from _compare(
        "offset of",
        {key: member.offset for key, member in our_members.items()},
        {key: member.offset for key, member in their_members.items()},
    )
    yield from _compare(
        "type of",
        {
            key: member.type
            for key, member in our_members.items()
            if key in their_members and not (is_table and member.type == PLACEHOLDER)
        },
        {key: member.type for key, member in their_members.items()},
    )


def find_header(name: str, folders: Sequence[Path]) -> Path:
    for folder in folders:
        for path in sorted(folder.rglob(name)):
            return path
    raise HeaderError(f"no {name} under {', '.join(map(str, folders))}")


def our_header(library: str, theirs: Declarations) -> Path:
    if library == "cudart":
        return HEADERS / f"cudart{theirs.macros['CUDART_VERSION'] // 1000}.h"
    return HEADERS / f"{library}.h"


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("library", choices=MAKERS_HEADER)
    parser.add_argument("include", nargs="+", type=Path, help="the maker's include folders")
    parser.add_argument("--ours", type=Path, help="a header to check in place of headers/'s")
    args = parser.parse_args(argv)
    try:
        header = find_header(MAKERS_HEADER[args.library], args.include)
        theirs = c_declarations.read(header, args.include)
        checked = args.ours or our_header(args.library, theirs)
        ours = c_declarations.read(checked)
    except HeaderError as error:
        print(f"check_abi: {error}", file=sys.stderr)
        return 2

    found = list(differences(ours, theirs))
    for line in found:
        print(line)
    members = sum(len(record.members) for record in ours.records.values())
    print(
        f"{checked.name}: {len(found)} differences in {len(ours.functions)} functions, "
        f"{len(_constants(ours))} constants and {members} struct members"
    )
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
