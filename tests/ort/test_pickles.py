import copy
import pickle
import threading
from pathlib import Path

import numpy as np
import pytest

import tiny_models
from devmem import ClosedError, ort
from tests.support import run_python

X = np.ones((3, 4), "f4")
SCALE = "g (float[N, 4] x) => (float[N, 4] y) <float[1] w = {2}> { y = Mul(x, w) }"
# As released. It must open for ever.
FORMAT_1 = b"""cdevmem.ort.pickles\nload_session\n(I1\ncdevmem.ort.session\nInferenceSession
Vmodel.onnx\ncdevmem.ort.pickles\nload_options\n(I1\ncdevmem.ort.session_options\nSessionOptions
(Vvalues\n(Vexecution_mode\nI1\ndVconfig\n(Vsession.use_env_allocators\nV0\ndVcalls
((Vadd_free_dimension_override_by_name\nVN\nI3\nttVinitializers\n(lVproviders\n(ldtR\
((VCPUExecutionProvider\n(dtltR."""


class Named(ort.InferenceSession):
    def __init__(self, name):
        super().__init__(tiny_models.double())
        self.name = name


def test_a_session_pickles_as_its_recipe(load):
    options = ort.SessionOptions()
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.add_session_config_entry("session.use_env_allocators", "0")
    options.add_free_dimension_override_by_name("N", 3)
    options.add_initializer("w", np.float32([5]))
    options.add_provider("CPUExecutionProvider", {})
    with pickle.loads(pickle.dumps(load(tiny_models.build(SCALE), options))) as session:
        again = session.get_session_options()
        assert (session.run(None, {"x": X})[0] == 5).all()
        assert session.get_inputs()[0].shape == [3, 4]
    assert again.graph_optimization_level is ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    assert again.get_session_config_entry("session.use_env_allocators") == "0"
    assert again.has_providers()


def test_a_path_is_found_from_another_process_and_folder(load, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.onnx").write_bytes(tiny_models.double())
    session = load(Path("model.onnx"))
    monkeypatch.chdir("/")
    source = f"""
        import pickle
        print(pickle.loads({pickle.dumps(session)!r}).run(None, dict(x=[[1, 2, 3, 4]]))[0])
    """
    assert run_python(source) == "[[2. 4. 6. 8.]]"


@pytest.mark.uses("POSIX files")
def test_paths_keep_their_meaning(load, tmp_path, monkeypatch):
    (tmp_path / "v2" / "bin").mkdir(parents=True)
    (tmp_path / "current").symlink_to("v2/bin")
    (tmp_path / "v2" / "model.onnx").write_bytes(tiny_models.double())
    monkeypatch.chdir(tmp_path)
    options = ort.SessionOptions()
    options.optimized_model_filepath, options.log_severity_level = "optimized.onnx", 3
    stream = pickle.dumps(load(Path("current/../model.onnx"), options))
    monkeypatch.chdir("v2")
    pickle.loads(stream).close()
    assert not Path("optimized.onnx").exists()


@pytest.mark.uses("fork")
def test_a_forked_child_can_load_again_what_it_inherited():
    source = """
        import copy, os, tiny_models, warnings
        from devmem import ort
        warnings.simplefilter("ignore", DeprecationWarning)
        session = ort.InferenceSession(tiny_models.double())
        if not os.fork():
            print(copy.copy(session).run(None, dict(x=[[1, 2, 3, 4]]))[0])
        else:
            os.wait()
    """
    assert run_python(source) == "[[2. 4. 6. 8.]]"


def test_the_providers_that_were_asked_for_are_tried_again(load):
    providers = [("CUDAExecutionProvider", {"device_id": 99}), "CPUExecutionProvider"]
    with pytest.warns(UserWarning, match="CUDA"):
        stream = pickle.dumps(load(tiny_models.double(), providers=providers))
    with pytest.warns(UserWarning, match="CUDA"):
        pickle.loads(stream).close()


@pytest.mark.since(22)
def test_a_chosen_device_is_found_again():
    options, (cpu, *_) = ort.SessionOptions(), ort.get_ep_devices()
    options.add_provider_for_devices([cpu], {})
    stored = pickle.dumps(options)
    assert pickle.dumps(pickle.loads(stored)) == stored
    with pytest.raises(ort.EPFail, match="no such device here"):
        pickle.loads(stored.replace(b"CPUExecutionProvider", b"NPUExecutionProvider"))


def test_a_subclass_keeps_its_attributes_and_a_closed_session_is_refused():
    with Named("mine") as session, copy.deepcopy(session) as twin:
        assert (type(twin), twin.name, twin.run(None, {"x": X})[0].sum()) == (Named, "mine", 24)
    with pytest.raises(ClosedError):
        pickle.dumps(session)


def test_format_1_opens(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.onnx").write_bytes(tiny_models.double())
    with pickle.loads(FORMAT_1) as session:
        assert session.get_inputs()[0].shape == [3, 4]
        assert session.get_session_options().execution_mode is ort.ExecutionMode.ORT_PARALLEL


class Locked(ort.InferenceSession):
    """It leaves out what cannot be pickled, and makes it again."""

    def __init__(self, model):
        super().__init__(model)
        self.model, self.lock = model, threading.Lock()

    def __getstate__(self):
        return {"model": self.model}


class Reloading(Locked):
    def __setstate__(self, state):
        self.__init__(state["model"])


class Restoring(Locked):
    def __setstate__(self, state):
        self.model, self.lock = state["model"], threading.Lock()


@pytest.mark.parametrize("kind", [Locked, Reloading, Restoring])
def test_a_subclass_says_how_it_is_pickled(kind):
    twin = pickle.loads(pickle.dumps(kind(tiny_models.double())))
    assert twin.run(None, {"x": X})[0].sum() == 24
    assert (twin.model, hasattr(twin, "lock")) == (tiny_models.double(), kind is not Locked)


def test_new_pickles_name_the_package_and_not_the_module_that_a_class_is_in():
    source = """
        import pickle, re, tiny_models
        from devmem import ort

        # A value comes first, whose class nothing has yet asked the package for.
        stored = pickle.dumps(ort.InferenceSession(tiny_models.double()).get_modelmeta(), 0)
        stored += pickle.dumps([getattr(ort, it) for it in ort.__all__], 0)
        print({*re.findall(rb"(?<=c)devmem[a-z_.]*", stored)})
    """
    assert run_python(source) == "{b'devmem.ort'}"
