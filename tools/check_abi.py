"""Compares the declarations in headers/ with a library maker's own headers.

    python tools/check_abi.py onnxruntime /opt/onnxruntime/include
    python tools/check_abi.py cudart /usr/local/cuda/include
    python tools/check_abi.py tensorrt /opt/tensorrt/include /usr/local/cuda/include

Every prototype, typedef, constant, struct size, member offset and table slot of ours must equal
the maker's. Exits with 1 on a difference, and with 2 when the headers cannot be read.
"""

from __future__ import annotations

import argparse
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import c_declarations
import cpp_declarations
from c_declarations import Declarations, HeaderError, Record
from devmem.tensorrt import releases

HEADERS = Path(__file__).resolve().parent.parent / "headers"

MAKERS_HEADER = {
    "cudart": "cuda_runtime_api.h",
    "dlpack": "dlpack.h",
    "onnxruntime": "onnxruntime_c_api.h",
    "tensorrt": "NvInfer.h",
    "tritonserver": "tritonserver.h",
}

# The maker appends to these, so ours may be shorter or hold placeholders.
FUNCTION_TABLES = re.compile(r"OrtApi|(IParser|IParserError|V\w+)_vtable")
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
    is_table = FUNCTION_TABLES.fullmatch(name)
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


def tensorrt_declarations(
    header: Path, folders: Sequence[Path], our_folder: Path
) -> tuple[str, Declarations, Declarations]:
    """The release that `header` belongs to, what devmem would use for it, and what it declares."""
    version = c_declarations.read(header.with_name("NvInferVersion.h")).macros
    release = version["NV_TENSORRT_MAJOR"], version["NV_TENSORRT_MINOR"]
    try:
        layers = releases.layers_of(release)
    except OSError as error:
        raise HeaderError(str(error)) from None
    ours = Declarations()
    for layer in layers:
        _overlay(ours, c_declarations.read(our_folder / f"{layer}.h"))

    label, parser = releases.name_of(release), header.with_name("NvOnnxParser.h")
    headers = [header, header.with_name("NvInferPlugin.h")]
    if parser.is_file():
        headers.append(parser)
    else:
        label += " (less the ONNX parser, since NvOnnxParser.h is not there)"
        ours.records = {k: it for k, it in ours.records.items() if "Parser" not in k}
        ours.functions = {k: it for k, it in ours.functions.items() if "Parser" not in k}
    return label, ours, cpp_declarations.read(headers, folders)


def _overlay(ours: Declarations, layer: Declarations) -> None:
    for name, record in layer.records.items():
        members = {k: it for k, it in record.members.items() if not k.startswith(PADDING)}
        earlier = ours.records[name].members if name in ours.records else {}
        layer.records[name] = Record(record.size, record.alignment, {**earlier, **members})
    for kind, declared in vars(layer).items():
        getattr(ours, kind).update(declared)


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
        if args.library == "tensorrt":
            folder = args.ours.parent if args.ours else HEADERS
            label, ours, theirs = tensorrt_declarations(header, args.include, folder)
        else:
            theirs = c_declarations.read(header, args.include)
            checked = args.ours or our_header(args.library, theirs)
            label, ours = checked.name, c_declarations.read(checked)
    except HeaderError as error:
        print(f"check_abi: {error}", file=sys.stderr)
        return 2

    found = list(differences(ours, theirs))
    for line in found:
        print(line)
    members = sum(len(record.members) for record in ours.records.values())
    print(
        f"{label}: {len(found)} differences in {len(ours.functions)} functions, "
        f"{len(_constants(ours))} constants and {members} struct members"
    )
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
