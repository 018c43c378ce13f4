"""Compares the declarations in headers/ with a library maker's own headers.

    python tools/check_abi.py onnxruntime /opt/onnxruntime/include
    python tools/check_abi.py cudart /usr/local/cuda/include
    python tools/check_abi.py tensorrt /opt/tensorrt/include /usr/local/cuda/include

Every prototype, typedef, constant, struct size, member offset and table slot of ours must equal
the maker's. For the C libraries, ours must also have all that the maker's does, unless that
is a later release than ours states. Exits with 1 on a difference, and with 2 when the headers
cannot be read.
"""

from __future__ import annotations

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import c_declarations
import cpp_declarations
from c_declarations import Declarations, HeaderError, Record
from devmem.tensorrt._abi import releases

HEADERS = Path(__file__).resolve().parent.parent / "headers"

MAKERS_HEADER = {
    "cudart": "cuda_runtime_api.h",
    "dlpack": "dlpack.h",
    "onnxruntime": "onnxruntime_c_api.h",
    "tensorrt": "NvInfer.h",
    "tritonbackend": "tritonbackend.h",
    "tritonserver": "tritonserver.h",
}

# The maker appends to these, so ours may be shorter or hold placeholders.
FUNCTION_TABLES = re.compile(r"Ort\w*Api|(IParser|IParserError|V\w+)_vtable")
PLACEHOLDER = "void *"
# A member of such a name covers bytes that devmem neither reads nor sets.
PADDING = re.compile(r"unused(\d\w*)?")
# The libraries whose bindings are complete, with the macro that gives each one's version.
VERSION_MACRO = {
    "cudart": "CUDART_VERSION",
    "onnxruntime": "ORT_API_VERSION",
    "tritonbackend": "TRITONBACKEND_API_VERSION_MINOR",
    "tritonserver": "TRITONSERVER_API_VERSION_MINOR",
}
# CUDA's graphics interop, textures and surfaces.
LEFT_OUT = re.compile(
    r"cuda(?!DevAttr|Error|Array)\w*(Graphics|Texture|Surface)"
    r"|cuda(ResView|ResourceType|RoundN|RoundZ|Round(Pos|Min)Inf)"
    r"|cuda(Address|Filter|Read|Boundary|Format)Mode"
)
# ONNX Runtime's optional headers, by the macro that leaves their declarations out of ours.
OPTIONAL_HEADERS = {
    "WITHOUT_TRAINING": ["onnxruntime_training_c_api.h"],
    "WITHOUT_PROVIDERS": [
        f"{name}_provider_factory.h"
        for name in ("acl", "armnn", "coreml", "cpu", "dml", "nnapi", "rknpu", "vsinpu")
    ],
}
# All that DirectML's header needs from the Windows SDK.
D3D12 = "".join(f"typedef struct ID3D12{it} ID3D12{it};\n" for it in ("CommandQueue", "Resource"))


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


def omissions(ours: Declarations, theirs: Declarations) -> Iterator[str]:
    """One line for each function, constant, member and struct in use that `ours` lacks."""
    types = [*ours.functions.values(), *ours.typedefs.values()]
    types += [it.type for record in ours.records.values() for it in record.members.values()]
    in_use = set(re.findall(r"\w+", " ".join(types)))
    ours_by_kind, theirs_by_kind = (
        {
            "function": it.functions.keys(),
            "constant": _constants(it).keys(),
            "struct": it.records.keys() & in_use,
            "member": {
                f"{name}.{member}"
                for name in ours.records.keys() & it.records.keys()
                for member, layout in it.records[name].members.items()
                if layout.type != PLACEHOLDER or not FUNCTION_TABLES.fullmatch(name)
            },
        }
        for it in (ours, theirs)
    )
    for kind, names in theirs_by_kind.items():
        for name in sorted(names - ours_by_kind[kind]):
            if not LEFT_OUT.match(name):
                yield f"{kind} {name}: ours lacks it"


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

    our_members = {f"{name}.{k}": it for k, it in ours.members.items() if not PADDING.fullmatch(k)}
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


def c_library_declarations(
    library: str, header: Path, folders: Sequence[Path], checked: Path | None
) -> tuple[str, Declarations, Declarations]:
    """Which of our headers is checked, what it declares for the maker's release, and theirs."""
    optional, defines = [], []
    for macro, names in OPTIONAL_HEADERS.items() if library == "onnxruntime" else ():
        try:
            optional += [find_header(name, folders) for name in names]
        except HeaderError:
            defines.append(macro)
    with tempfile.TemporaryDirectory() as stubs:
        Path(stubs, "d3d12.h").write_text(D3D12)
        include = [header.parent, *folders, Path(stubs)]
        if library.startswith("triton"):
            include.append(header.resolve().parents[2])  # it names its own as triton/core/...
            header, optional = _typedefs_for(header.parent, Path(stubs)), [header]
        theirs = c_declarations.read(header, include, also=optional)
    if library == "tritonbackend" and "TRITONBACKEND_ModelInstanceReady" not in theirs.functions:
        defines.append("WITHOUT_READY")
    name = f"{library}.h"
    if library == "cudart":
        name = f"cudart{theirs.macros['CUDART_VERSION'] // 1000}.h"
    elif library == "onnxruntime":
        name = "onnxruntime_structs.h"
    checked = checked or HEADERS / name
    ours = c_declarations.read(checked, defines=defines)
    if library == "onnxruntime" and _version(library, theirs) < _version(library, ours):
        version = _version(library, theirs)
        ours = c_declarations.read(checked, defines=[*defines, f"ORT_API_VERSION={version}"])
        ours.macros["ORT_API_VERSION"] = version
    return " ".join([checked.name, *defines]), ours, theirs


def _typedefs_for(folder: Path, scratch: Path) -> Path:
    """A header that makes those in `folder` valid C. They name structs as C++ does, by tag."""
    text = "".join(it.read_text() for it in sorted(folder.glob("*.h")))
    tags = re.findall(r"^struct (\w+);", text, re.M)
    (scratch / "tags.h").write_text("".join(f"typedef struct {it} {it};\n" for it in tags))
    return scratch / "tags.h"


def _version(library: str, declarations: Declarations) -> int:
    return declarations.macros[VERSION_MACRO[library]]


def tensorrt_declarations(
    header: Path, folders: Sequence[Path], our_folder: Path
) -> tuple[str, Declarations, Declarations]:
    """The release that `header` belongs to, what devmem would use for it, and what it declares."""
    version = c_declarations.read(header.with_name("NvInferVersion.h")).macros
    release = version["NV_TENSORRT_MAJOR"], version["NV_TENSORRT_MINOR"]
    try:
        module = releases.raw_module_of(release)
    except OSError as error:
        raise HeaderError(str(error)) from None
    ours = c_declarations.read(our_folder / f"{module}.h")
    ours.macros = {k: it for k, it in ours.macros.items() if not k.startswith("TENSORRT_")}

    label, parser = releases.name_of(release), header.with_name("NvOnnxParser.h")
    headers = [header, header.with_name("NvInferPlugin.h")]
    if parser.is_file():
        headers.append(parser)
    else:
        label += " (less the ONNX parser, since NvOnnxParser.h is not there)"
        ours.records = {k: it for k, it in ours.records.items() if "Parser" not in k}
        ours.functions = {k: it for k, it in ours.functions.items() if "Parser" not in k}
    return label, ours, cpp_declarations.read(headers, folders)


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
            label, ours, theirs = c_library_declarations(
                args.library, header, args.include, args.ours
            )
    except HeaderError as error:
        print(f"check_abi: {error}", file=sys.stderr)
        return 2

    found: list[str] = []
    if args.library in VERSION_MACRO:
        macro = VERSION_MACRO[args.library]
        if theirs.macros.pop(macro) <= ours.macros.pop(macro):
            found += omissions(ours, theirs)
    found += differences(ours, theirs)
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
