import ctypes
import gc

import numpy as np
import pytest

import tiny_models
from devmem import ClosedError, DataTypeError, ort
from devmem.ort import raw
from devmem.ort._native import api as _api
from devmem_raw import onnxruntime, onnxruntime_structs, tables


def test_a_raw_run_takes_the_handles_of_safe_objects_that_have_been_closed():
    x, y = np.float32([[1, 2, 3, 4]]), np.zeros((1, 4), np.float32)
    owners = [ort.InferenceSession(tiny_models.double()), ort.OrtValue(x), ort.OrtValue(y)]
    session, given, result, options = map(raw.handle, [*owners, ort.RunOptions()])
    for owner in owners:
        owner.close()
    gc.collect()
    inputs, outputs = ctypes.c_char_p(b"x"), ctypes.c_char_p(b"y")
    raw.check(raw.functions().Run(session, options, inputs, given, 1, outputs, 1, result))
    assert y.tolist() == [[2, 4, 6, 8]]
    with pytest.raises(ClosedError):
        raw.handle(owners[0])
    with pytest.raises(DataTypeError, match="ndarray has no native"):
        raw.handle(x)


def test_a_status_is_raised_as_its_class():
    status = raw.functions().CreateStatus(onnxruntime.ORT_NO_MODEL, b"none here")
    with pytest.raises(ort.NoModel, match="none here"):
        raw.check(status)


def test_an_allocator_is_the_struct_that_the_bindings_describe():
    allocator, info = raw.handle(ort.Allocator()), raw.handle(ort.MemoryInfo())
    struct, order = onnxruntime_structs.OrtAllocator.from_address(allocator.value), ctypes.c_int(9)
    raw.check(raw.functions().CompareMemoryInfo(struct.Info(struct), info, order))
    assert order.value == 0


def test_each_slot_is_a_function_or_names_the_version_that_added_it():
    api, version = raw.functions(), tables.api_version(ort.get_version_string())
    found = [("OrtApi", api)]
    for kind in ("Compile", "ModelEditor", "Ep", "Interop"):
        if hasattr(api, f"Get{kind}Api"):
            found.append((f"Ort{kind}Api", getattr(api, f"Get{kind}Api")().contents))
    for kind, table in found:
        for name, (_, since, _) in _api.slots_of(kind).items():
            if since <= version:
                assert ctypes.cast(getattr(table, name), ctypes.c_void_p).value, name
            else:
                with pytest.raises(tables.TooOldError, match=rf"{name} needs .* 1\.{since},"):
                    getattr(table, name)


@pytest.mark.parametrize(
    ("version", "last", "first_missing"),
    [
        (b"1.16.3", "KernelContext_GetResource", "SetUserLoggingFunction"),
        (b"1.24.0", "CreateExternalInitializerInfo", "GetTensorElementTypeAndShapeDataReference"),
        (b"1.24.1", "GetTensorElementTypeAndShapeDataReference", "RunOptionsEnableProfiling"),
    ],
)
def test_nothing_is_read_past_an_older_librarys_table(monkeypatch, version, last, first_missing):
    monkeypatch.setattr(tables, "_versions", {})
    table, text = (ctypes.c_void_p * 500)(*range(1, 501)), ctypes.create_string_buffer(version)
    functions = (
        ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_uint32)(lambda _: ctypes.addressof(table)),
        ctypes.CFUNCTYPE(ctypes.c_void_p)(lambda: ctypes.addressof(text)),
    )
    base = onnxruntime.OrtApiBase(*(ctypes.cast(it, ctypes.c_void_p) for it in functions))
    api = base.GetApi(1).contents
    assert hasattr(api, last)
    with pytest.raises(AttributeError, match=f"and this library is {version.decode()}"):
        getattr(api, first_missing)


@pytest.mark.since(22)
def test_a_pointer_that_is_not_a_status_is_not_released_as_one():
    assert _api.get_api().GetCompileApi() == ctypes.addressof(raw.functions().GetCompileApi()[0])


def test_the_log_callback_has_the_declared_type():
    assert type(_api.logs.CALLBACK) is onnxruntime.OrtLoggingFunction
