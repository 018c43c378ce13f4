"""The classes of the official package's compiled module, as programs use them."""

import copy

import numpy as np
import pytest

import tiny_models
from devmem import ort
from devmem.ort import capi
from tests.support import run_python

X = np.array([[1, 2, 3, 4]], np.float32)
DOUBLED = [[2, 4, 6, 8]]


@pytest.fixture
def compiled(rt):
    """`onnxruntime.capi._pybind_state`, or the names that devmem gives it."""
    if rt is not ort:
        return rt.capi._pybind_state
    names = {it: getattr(module, it) for module in (ort, capi) for it in module.__all__}
    return type("Compiled", (), names)


@pytest.mark.parametrize("name", ["cpu", "cuda", "cann", "dml", "webgpu"])
@pytest.mark.needs("onnxruntime", "1.32")
def test_a_device_has_the_official_numbers(name):
    import onnxruntime

    for vendor in (-1, ort.OrtDeviceVendorId.AMD):
        ours, theirs = (it.OrtDevice.make(name, 1, vendor) for it in (ort, onnxruntime))
        for method in ("device_id", "device_type", "device_vendor_id", "device_mem_type"):
            assert getattr(ours, method)() == getattr(theirs, method)()
        assert copy.copy(ours) == ours == ort.OrtDevice(ours)


def test_a_compiled_binding_takes_devices(rt, compiled):
    session, out = rt.InferenceSession(tiny_models.double()), np.zeros_like(X)
    cpu = compiled.OrtDevice(compiled.OrtDevice.cpu(), compiled.OrtDevice.default_memory(), 0)
    binding = compiled.SessionIOBinding(session._sess)
    binding.bind_input("x", cpu, np.float32, X.shape, X.ctypes.data)
    binding.bind_output("y", cpu)
    session._sess.run_with_iobinding(binding, None)
    assert isinstance(binding.get_outputs(), compiled.OrtValueVector)
    assert binding.get_outputs()[0].numpy().tolist() == DOUBLED

    binding.bind_input("x", X)
    binding.bind_output("y", cpu, np.float32, out.shape, out.ctypes.data)
    session._sess.run_with_iobinding(binding, None)
    assert out.tolist() == DOUBLED


def test_vectors_go_in_and_come_out(rt, compiled):
    session, cpu = rt.InferenceSession(tiny_models.double()), rt.OrtDevice.make("cpu", 0)
    feeds, fetches = compiled.OrtValueVector(), compiled.OrtValueVector()
    feeds.reserve(1)
    feeds.push_back(X.__dlpack__())
    feeds.push_back(compiled.OrtValue.ortvalue_from_numpy(X, cpu._get_c_device()))
    assert [it.numpy().tolist() for it in feeds] == [X.tolist()] * 2

    feeds = compiled.OrtValueVector()
    feeds.push_back(rt.OrtValue.ortvalue_from_numpy(X)._get_c_value())
    session.run_with_ortvaluevector(
        rt.RunOptions(), ["x"], feeds, ["y"], fetches, [cpu._get_c_device()]
    )
    assert (len(fetches), fetches.element_type_at(0)) == (1, 1)
    capsules = [fetches.dlpack_at(0), *fetches.to_dlpacks(None)]
    assert [ort.OrtValue.from_dlpack(it).numpy().tolist() for it in capsules] == [DOUBLED] * 2


def test_fetches_that_are_given_are_written_and_lengths_are_checked(double):
    out, feeds = np.zeros_like(X), capi.OrtValueVector()
    with pytest.raises(ort.InvalidArgument, match="those of the tensors"):
        feeds.push_back_batch([X], [X.ctypes.data], [np.float32], [[4]], [None])
    feeds.push_back_batch([X], [X.ctypes.data], [np.float32], [X.shape], [None])
    double.run_with_ortvaluevector(None, ["x"], feeds, ["y"], [ort.OrtValue(out)], [])
    assert out.tolist() == DOUBLED
    with pytest.raises(ort.InvalidArgument, match="2 feed_names and 1 feeds"):
        double.run_with_ortvaluevector(None, ["x", "x"], feeds, ["y"], [], [])


def test_a_binding_gives_a_vector(rt):
    session = rt.InferenceSession(tiny_models.double())
    binding = session.io_binding()
    binding.bind_cpu_input("x", X)
    binding.bind_output("y")
    session.run_with_iobinding(binding)
    assert [it.numpy().tolist() for it in binding.get_outputs_as_ortvaluevector()] == [DOUBLED]


@pytest.mark.parametrize(
    "use",
    [
        lambda session: ort.ModelPackage(),
        lambda session: ort.ModelPackage.open("folder"),
        lambda session: ort.set_seed(1),
        lambda session: session.get_tuning_results(),
        lambda session: session.set_tuning_results([]),
    ],
)
def test_what_the_c_api_cannot_do_says_so_when_it_is_used(use, double):
    with pytest.raises(ort.NotImplemented, match="devmem cannot provide"):
        use(double)


def test_the_compiled_modules_names_import_when_devmem_stands_in():
    source = """
        import devmem.ort
        devmem.ort.install_as_onnxruntime()
        from onnxruntime.capi._pybind_state import OrtDevice, OrtValueVector, get_all_opkernel_def
        from onnxruntime.capi.onnxruntime_inference_collection import Session, get_ort_device_type

        print(get_ort_device_type("cuda") == OrtDevice.cuda(), OrtValueVector())
        try:
            get_all_opkernel_def()
        except devmem.ort.NotImplemented as error:
            print(error)
    """
    assert run_python(source).startswith("True []\ndevmem cannot provide get_all_opkernel_def")
