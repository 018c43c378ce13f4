import ctypes
import importlib
import runpy
import shutil
from pathlib import Path

import nvidia
import pytest

import c_declarations
import generate
from devmem._discovery import loader
from devmem_raw import tensorrt, tensorrt10, tensorrt11, tensorrt11_rtx


def test_the_committed_bindings_are_what_the_headers_give():
    assert generate.main(["--check"]) == 0, "run tools/generate.py"


def test_a_changed_header_makes_them_stale(tmp_path, monkeypatch, capsys):
    header, output = Path(shutil.copy(generate.HEADERS / "dlpack.h", tmp_path)), tmp_path / "raw"
    monkeypatch.setattr(generate, "HEADERS", tmp_path)
    assert generate.main(["--output", str(output)]) == 0
    header.write_text(f"{header.read_text()}#define ADDED 1\n")
    assert generate.main(["--check", "--output", str(output)]) == 1
    assert ": dlpack.py." in capsys.readouterr().out


@pytest.mark.parametrize("header", sorted(generate.HEADERS.glob("*.h")), ids=lambda it: it.name)
def test_generated_structs_have_the_compilers_size(header):
    module = vars(importlib.import_module(f"devmem_raw.{header.stem}"))
    structs = {
        value.__name__: ctypes.sizeof(value)
        for value in module.values()
        if hasattr(value, "_fields_") and not value.__name__.startswith("_anonymous")
    }
    records = c_declarations.read(header).records
    assert structs == {name: records[name].size for name in structs}


def test_a_declaration_that_ctypesgen_loses_is_an_error(tmp_path):
    header = tmp_path / "sample.h"
    header.write_text("int kept(int);\n__typeof__(1) dropped(int);\n")
    with pytest.raises(c_declarations.HeaderError, match=r"lost.*: dropped$"):
        generate.generate(header)


def test_a_place_for_a_callback_is_not_taken_for_the_callback(tmp_path):
    header = tmp_path / "sample.h"
    header.write_text("typedef int F(int); typedef int (*P)(int); void f(F *, P, P *);\n")
    callback = "CFUNCTYPE(c_int, c_int)"
    assert f"{callback}, {callback}, POINTER({callback})" in generate.generate(header)["sample"]


def test_an_sdks_own_header_gives_complete_bindings(tmp_path):
    header = next(it for root in nvidia.__path__ for it in Path(root).rglob("cuda_runtime_api.h"))
    assert generate.main(["--output", str(tmp_path), str(header)]) == 0
    module = runpy.run_path(str(tmp_path / "cuda_runtime_api.py"))
    assert len(module["PROTOTYPES"]) > 250
    assert (module["cudaStreamLegacy"], module["cudaStreamPerThread"]) == (1, 2)
    functions, _ = loader.load(loader.CUDART, module["Functions"])
    assert functions.cudaGetErrorName(module["cudaErrorNoDevice"]) == b"cudaErrorNoDevice"


def test_a_struct_from_an_included_header_is_the_same_class():
    assert tensorrt10.Dims64 is tensorrt11.Dims64 is tensorrt.Dims64


def test_layouts_share_the_tables_that_are_the_same_and_no_others():
    assert tensorrt11_rtx.VCudaEngine_vtable is tensorrt11.VCudaEngine_vtable
    offsets = [it.VTensor_vtable.isShapeTensor.offset for it in (tensorrt11, tensorrt11_rtx)]
    assert [it // ctypes.sizeof(ctypes.c_void_p) for it in offsets] == [15, 11]
