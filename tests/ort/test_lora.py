import asyncio
import contextlib

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny_models
from devmem import DataTypeError, ort

MODEL = tiny_models.build(
    "g (float[2] x, float[2] a, float[2] b) => (float[2] y) "
    "<float[2] a = {1, 1}, float[2] b = {0, 0}> { m = Mul(x, a) y = Add(m, b) }"
)
X = np.array([1, 2], np.float32)
PARAMETERS = {
    "é": np.arange(6, dtype=np.float16).reshape(2, 3),
    "odd": np.arange(3, dtype=np.int8),
    "long": np.arange(2, dtype=np.int64),
}


def export(rt, path, **parameters):
    adapter = rt.AdapterFormat()
    adapter.set_adapter_version(3)
    adapter.set_model_version(4)
    adapter.set_parameters({k: rt.OrtValue.ortvalue_from_numpy(v) for k, v in parameters.items()})
    adapter.export_adapter(str(path))
    return str(path)


def active(rt, *paths):
    options, adapters = rt.RunOptions(), [rt.LoraAdapter() for _ in paths]
    for adapter, path in zip(adapters, paths):
        adapter.Load(path)
        options.add_active_adapter(adapter)
    return options, adapters


@pytest.mark.needs("onnxruntime", "1.32")
@pytest.mark.parametrize(("writer", "reader"), [(ort, ort), (ort, onnxruntime), (onnxruntime, ort)])
def test_each_package_reads_the_others_files(writer, reader, tmp_path):
    adapter = reader.AdapterFormat.read_adapter(export(writer, tmp_path / "a", **PARAMETERS))
    versions = adapter.get_format_version(), adapter.get_adapter_version()
    assert (*versions, adapter.get_model_version()) == (1, 3, 4)
    found = {name: it.numpy() for name, it in adapter.get_parameters().items()}
    assert found.keys() == PARAMETERS.keys()
    for name, array in PARAMETERS.items():
        np.testing.assert_array_equal(found[name], array, strict=True)


def test_adapters_replace_weights_for_the_runs_that_have_them(rt, tmp_path):
    session = rt.InferenceSession(MODEL)
    paths = export(ort, tmp_path / "a", a=3 * X), export(ort, tmp_path / "b", b=X)
    options, _held = active(rt, *paths)
    for _ in range(3):
        assert session.run(None, {"x": X}, options)[0].tolist() == [4, 14]
        assert session.run(None, {"x": X})[0].tolist() == [1, 2]


def test_every_way_to_run_has_the_adapter_or_refuses_it(load, tmp_path):
    session, feed = load(MODEL), {"x": X}
    options = active(ort, export(ort, tmp_path / "a", a=3 * X))[0]
    binding = session.io_binding()
    binding.bind_cpu_input("x", X)
    binding.bind_output("y")
    session.run_with_iobinding(binding, options)
    results = [
        binding.copy_outputs_to_cpu()[0],
        session.run(None, feed, options, timeout=60)[0],
        session.run_with_ort_values(None, feed, options)[0].numpy(),
        asyncio.run(session.arun(None, feed, options))[0],
        session.stepper({"y": "x"}, feed).step({}, ["y"], options)[0],
    ]
    assert [it.tolist() for it in results] == [[3, 12]] * 5
    with pytest.raises(ort.InvalidArgument, match="takes no adapters"):
        session.prepare(feed, {"y": X.copy()})(options)


def test_an_adapter_that_does_not_fit_is_refused(load, tmp_path):
    path = export(ort, tmp_path / "a", a=X)
    with pytest.raises(ort.InvalidArgument, match="'a' is given"):
        load(MODEL).run(None, {"x": X, "a": X}, active(ort, path)[0])
    with pytest.raises(ort.InvalidArgument, match="no input 'a'"):
        load(tiny_models.double("2")).run(None, {"x": X}, active(ort, path)[0])
    with pytest.raises(ort.InvalidArgument, match="'a' already"):
        active(ort, path, path)
    with pytest.raises(ort.InvalidArgument, match="Load has been called"):
        ort.RunOptions().add_active_adapter(ort.LoraAdapter())
    with pytest.raises(ort.NoSuchFile):
        active(ort, tmp_path / "none")
    (tmp_path / "model").write_bytes(MODEL)
    with pytest.raises(ort.InvalidArgument, match="not a LoRA adapter"):
        active(ort, tmp_path / "model")


@pytest.mark.needs("onnxruntime", "1.32")
def test_an_active_adapter_may_be_loaded_or_added_again(rt, tmp_path):
    options, (adapter,) = active(rt, export(ort, tmp_path / "first", b=X))
    adapter.Load(export(ort, tmp_path / "second", b=10 * X))
    options.add_active_adapter(adapter)
    assert rt.InferenceSession(MODEL).run(None, {"x": X}, options)[0].tolist() == [11, 22]


def test_a_failed_export_leaves_the_old_file(tmp_path):
    export(ort, tmp_path / "a", a=X)
    with pytest.raises(DataTypeError, match="strings"):
        export(ort, tmp_path / "a", a=np.array(["text"]))
    assert list(ort.AdapterFormat.read_adapter(tmp_path / "a").parameters) == ["a"]


def test_a_damaged_file_is_refused_or_read_within_its_bounds(tmp_path):
    path = tmp_path / "a"
    export(ort, path, **PARAMETERS)
    whole = path.read_bytes()

    @given(st.integers(0, len(whole) - 1), st.integers(0, 255), st.booleans())
    def check(position, byte, is_cut):
        path.write_bytes(whole[:position] + bytes([byte]) + whole[position + 1 :] * (not is_cut))
        with contextlib.suppress(ort.InvalidArgument):
            for value in ort.AdapterFormat.read_adapter(path).parameters.values():
                assert value.tensor_size_in_bytes() <= len(whole)

    check()
    path.write_bytes(whole[:-8])
    with pytest.raises(ort.InvalidArgument, match="cannot be read"):
        ort.AdapterFormat.read_adapter(path)
