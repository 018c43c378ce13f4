import ctypes
import gc

import numpy as np
import onnx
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
    for kind in ("Compile", "ModelEditor", "Ep", "Interop", "ModelPackage"):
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
        (b"1.30.0", "KernelContext_GetPreallocatedOutput", "GetModelPackageApi"),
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


@pytest.mark.since(31)
def test_a_provider_is_given_the_callback_that_the_options_were_given():
    api, options, config = raw.functions(), ctypes.c_void_p(), ctypes.c_void_p()
    plugins, given = api.GetEpApi().contents, onnxruntime.OrtReadNamedBufferFunc(lambda *_: 7)
    read, write = onnxruntime.OrtReadNamedBufferFunc(), onnxruntime.OrtWriteNamedBufferFunc(1)
    state = ctypes.c_void_p()
    raw.check(api.CreateSessionOptions(options))
    raw.check(api.SessionOptionsSetEpContextDataReadFunc(options, given, 5))
    raw.check(plugins.SessionOptionsGetEpContextConfig(options, config))
    raw.check(plugins.EpContextConfigGetEpContextDataWriteFunc(config, write, state))
    raw.check(plugins.EpContextConfigGetEpContextDataReadFunc(config, read, state))
    plugins.ReleaseEpContextConfig(config)
    api.ReleaseSessionOptions(options)
    assert (bool(write), read(None, None, None, None, None), state.value) == (False, 7, 5)


@pytest.mark.since(31)
def test_a_compilation_puts_its_weights_in_a_buffer_at_the_alignment_asked_for(tmp_path):
    model = tiny_models.build(
        "g (float[2] x) => (float[2] y) <float[2] a = {1, 2}, float[2] b = {3, 4}> "
        "{ t = Add(x, a) y = Mul(t, b) }"
    )
    api, allocator = raw.functions(), raw.handle(ort.Allocator())
    table, size, path = api.GetCompileApi().contents, ctypes.c_size_t(), tmp_path / "out.onnx"
    options, job, weights = (ctypes.c_void_p() for _ in range(3))
    raw.check(api.CreateSessionOptions(options))
    raw.check(table.CreateModelCompilationOptionsFromSessionOptions(raw.env(), options, job))
    for name, arguments in {
        "InputModelFromBuffer": (model, len(model)),
        "OutputModelPath": (_api.c_path(path),),
        "OutputModelExternalInitializersBuffer": (_api.c_path("w"), 0, allocator, weights, size),
        "OutputModelExternalInitializersAlignment": (256, 0),
    }.items():
        raw.check(getattr(table, f"ModelCompilationOptions_Set{name}")(job, *arguments))
    raw.check(table.CompileModel(raw.env(), job))
    (tmp_path / "w").write_bytes(ctypes.string_at(weights, size.value))
    raw.check(api.AllocatorFree(allocator, weights))
    table.ReleaseModelCompilationOptions(job)
    api.ReleaseSessionOptions(options)
    assert size.value == 256 + 8
    stored = {it.name: onnx.numpy_helper.to_array(it) for it in onnx.load(path).graph.initializer}
    assert (stored["a"].tolist(), stored["b"].tolist()) == ([1, 2], [3, 4])


@pytest.mark.since(31)
@pytest.mark.uses("C compiler")
@pytest.mark.parametrize("rt", ["devmem"], indirect=True)
def test_a_kernel_can_ask_whether_its_output_was_given(rt, plugin, tmp_path):
    model = tiny_models.build("g (float[2] x) => (float[2] y) { y = Neg(x) }")
    found = ctypes.c_int.in_dll(ctypes.CDLL(str(tmp_path / "libplugin.so")), "found_output")
    session, feed = ort.InferenceSession(model, None, [plugin.ep_name]), {"x": [1, 2]}
    session.run(None, feed)
    assert not found.value
    y = session.create_ortvalue_from_shape_and_type([2], np.float32, "npu", 0, 0xBEEF)
    session.run(None, feed, out={"y": y})
    assert found.value
