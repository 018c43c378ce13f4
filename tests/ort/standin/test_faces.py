"""The stand-in's own behaviour, beside the strict `devmem.ort` in the same process."""

import contextlib
import copy
import gc
import importlib
import os
import pickle
import re
import subprocess
import sys
import weakref

import numpy as np
import onnx
import pytest

import standin_stubs
import tiny_models
from devmem import ClosedError, DataTypeError, ort
from devmem.ort._standin import PACKAGE, environment, names
from devmem.ort._standin.stubs import package as face
from tests.ort.test_packages import root, select  # noqa: F401
from tests.ort.test_plugin import NAME
from tests.support import ROOT, run_python

INSTALL = "import devmem.ort; devmem.ort.install_as_onnxruntime()\n"
CPU, X = "CPUExecutionProvider", np.ones((1, 4), "f4")
NEGATE = tiny_models.build("g (float[4] x) => (float[4] y) { y = Neg(x) }")


def echo(kind):
    return tiny_models.build(f"g ({kind}[N] x) => ({kind}[N] y) {{ y = Identity(x) }}")


@pytest.mark.parametrize(
    ("kind", "given", "taken"),
    [
        ("string", np.array(["a", np.nan, None, b"b"], object), ["a", "nan", "None", "b"]),
        ("int64", [1.7, -2.5], [1, -2]),
        ("float", np.ma.array([1, 2], "f4", mask=[0, 1]), [1, 2]),
    ],
)
def test_the_stand_in_converts_what_devmem_ort_refuses(kind, given, taken):
    lenient = face.InferenceSession(echo(kind))
    for _ in range(4):
        assert lenient.run(None, {"x": given})[0].tolist() == taken
    with pytest.raises(DataTypeError):
        ort.InferenceSession(echo(kind)).run(None, {"x": given})


@pytest.mark.parametrize("given", [[np.int64(2**40)], [3e9, 0.5], [-1e30]])
@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::RuntimeWarning")
def test_an_integer_never_wraps(given):
    with pytest.raises(RuntimeError, match="Could not create tensor"):
        face.InferenceSession(echo("int32")).run(None, {"x": given})


def test_only_the_stand_in_falls_back_from_a_provider_that_is_not_there():
    with pytest.warns(UserWarning, match="'CUDAExecutionProvider' is not in available provider"):
        session = face.InferenceSession(tiny_models.double(), providers=["CUDAExecutionProvider"])
    assert (session._providers, session._provider_options) == ([CPU], {CPU: {}})
    with pytest.raises(ort.EPFail):
        ort.InferenceSession(tiny_models.double(), providers=["CUDAExecutionProvider"])


@pytest.mark.since(27)
@pytest.mark.uses("C compiler")
@pytest.mark.parametrize("rt", ["devmem"], indirect=True)
@pytest.mark.parametrize("falls_back", [True, False])
def test_a_provider_that_fails_in_a_run_gives_way_to_the_cpu(plugin, falls_back, capsys):
    session = face.InferenceSession(NEGATE, providers=[NAME], enable_fallback=falls_back)
    assert session.run(None, {"x": X[0]})[0][0] == -10
    session.set_ep_dynamic_options({"scale": "0"})
    if falls_back:
        assert session.run(None, {"x": X[0]})[0][0] == -1
        assert (session.get_providers(), session._enable_fallback) == ([CPU], False)
        assert f"Falling back to ['{CPU}'] and retrying." in capsys.readouterr().out
    else:
        with pytest.raises(ort.EPFail, match=r"^\[ONNXRuntimeError\] : 11 : EP_FAIL : "):
            session.run(None, {"x": X[0]})


@pytest.mark.since(27)
@pytest.mark.uses("C compiler")
@pytest.mark.parametrize("rt", ["devmem"], indirect=True)
def test_a_bad_model_is_not_blamed_on_the_provider_and_a_bad_option_is(plugin, capsys):
    options = face.SessionOptions()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    with pytest.raises(ort.Fail, match="fallback to CPU EP has been explicitly disabled"):
        face.InferenceSession(tiny_models.double(), options, [NAME])
    assert capsys.readouterr().out == ""
    assert face.InferenceSession(NEGATE, providers=[(NAME, {"device_id": 7})])._providers == [CPU]
    assert "no device 7" in capsys.readouterr().out


@pytest.mark.since(27)
@pytest.mark.uses("C compiler")
@pytest.mark.parametrize("rt", ["devmem"], indirect=True)
def test_an_input_that_a_device_reads_is_copied_when_it_is_bound(plugin):
    session, x = face.InferenceSession(NEGATE, providers=[NAME]), X[0].copy()
    binding = session.io_binding()
    binding.bind_cpu_input("x", x)
    binding.bind_output("y")
    x += 1
    session.run_with_iobinding(binding)
    assert binding.copy_outputs_to_cpu()[0][0] == -10


@pytest.mark.since(31)
def test_a_packages_session_is_the_stand_ins(root):  # noqa: F811
    session = select(face, root).create_session()
    assert (type(session), session._providers) == (face.InferenceSession, [CPU])


@pytest.mark.since(23)
def test_a_seed_reaches_a_model_with_external_data(tmp_path, monkeypatch):
    graph = "g () => (float[300] y) { r = RandomUniformLike(w) y = Add(r, w) }"
    model, path = onnx.load_from_string(tiny_models.build(graph)), tmp_path / "m.onnx"
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.full(300, 9, "f4"), "w"))
    onnx.save(model, path, save_as_external_data=True)
    monkeypatch.setattr(environment, "random_seed", None)
    draws = []
    for seed in (1, 1, 2):
        face.set_seed(seed)
        session = face.InferenceSession(path)
        draws.append(session.run(None, {})[0].tolist())
    assert (draws[0] == draws[1] != draws[2], min(draws[0]) >= 9) == (True, True)
    assert session._model_path == str(path)


def test_devmems_own_keywords_and_methods_still_work():
    y = np.zeros((1, 4), "f4")
    with face.InferenceSession(tiny_models.double(), cache=False) as session:
        assert session.run(None, {"x": [["1", 2, 3, 4]]}, out={"y": y}, timeout=60)[0] is y
        with pytest.raises(DataTypeError, match=r"^\[ONNXRuntimeError\].* output 'y'"):
            session.run(None, {"x": X}, out={"y": y.astype("f8")})
        assert y.tolist() == [[2, 4, 6, 8]]
        session.prepare({"x": X}, {"y": y})()
    assert y.tolist() == [[2] * 4]
    with pytest.raises(ClosedError):
        session.run(None, {"x": X})


def test_what_devmem_knows_of_a_bad_file_is_a_note(tmp_path):
    (tmp_path / "m.onnx").write_bytes(b"version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(ort.InvalidProtobuf) as caught:
        face.InferenceSession(tmp_path / "m.onnx")
    assert re.fullmatch(r"\[ONNXRuntimeError\] : 7 : INVALID_PROTOBUF : Load.*", str(caught.value))
    assert "git lfs pull" in caught.value.__notes__[0]


def test_a_session_goes_with_its_last_reference_even_after_errors(live_handles):
    session = face.InferenceSession(echo("int64"))
    gc.disable()
    try:
        session.run(None, {"x": [1.5]})
        for feed in {}, {"x": X}, {"x": object()}:
            with contextlib.suppress(ValueError, RuntimeError, ort.InvalidArgument):
                session._sess.run(None, feed)
            with contextlib.suppress(ValueError, RuntimeError, ort.InvalidArgument):
                session.run(None, feed)
        gone = weakref.ref(session)
        del session
        assert (gone(), "ReleaseSession" in live_handles()) == (None, False)
    finally:
        gc.enable()


def test_a_closed_value_and_a_closed_binding_let_go_of_their_array():
    array, binding = X.copy(), face.InferenceSession(tiny_models.double()).io_binding()
    value, gone = face.OrtValue.ortvalue_from_numpy(array), weakref.ref(array)
    binding.bind_cpu_input("x", array)
    del array
    value.close()
    assert gone() is not None
    binding.close()
    assert gone() is None


def test_a_session_and_an_error_pickle_to_a_process_that_does_not_stand_in():
    dump = f"""{INSTALL}
import pickle, onnxruntime, tiny_models
options = onnxruntime.SessionOptions()
options.logid = "mine"
session = onnxruntime.InferenceSession(tiny_models.double(), options)
session.tag, _ = 7, (session.get_modelmeta(), session.get_session_options())
try:
    session.run(["z"], {{"x": [[1, 2, 3, 4]]}})
except Exception as error:
    print(pickle.dumps((session, options, error)).hex())
"""
    session, options, error = pickle.loads(bytes.fromhex(run_python(dump)))
    assert (type(session), type(options)) == (face.InferenceSession, face.SessionOptions)
    assert (session.tag, session._sess_options.logid, options.logid) == (7, "mine", "mine")
    assert copy.copy(session).run(None, {"x": [["1", 1, 1, 1]]})[0].sum() == 8
    assert (type(error), error.code) == (ort.InvalidArgument, 2)
    assert str(error).endswith("INVALID_ARGUMENT : Invalid output name:z")


def test_a_subclass_that_loads_again_when_unpickled_works():
    class Reloading(face.InferenceSession):
        def __init__(self, model, **keywords):
            super().__init__(model, **keywords)
            self.model = model

        def __getstate__(self):
            return {"model": self.model}

        def __setstate__(self, state):
            self.__init__(state["model"], provider_options=[{}], providers=[CPU])

    twin = copy.deepcopy(Reloading(tiny_models.double()))
    assert (type(twin), twin._providers) == (Reloading, [CPU])


def stderr_of(source):
    source = f"{source}\nimport tiny_models\nrt.InferenceSession(tiny_models.double(), options)"
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(str(ROOT / it) for it in FOLDERS)}
    done = subprocess.run([sys.executable, "-c", source], env=env, capture_output=True, check=True)
    return done.stderr.decode()


FOLDERS = "", "bindings", "tools"
VERBOSE = "options = rt.SessionOptions(); options.log_severity_level = 0; options.logid = 'mine'"


def test_the_stand_in_logs_to_stderr_in_the_librarys_format():
    text = stderr_of(f"{INSTALL}import logging, onnxruntime as rt; logging.disable(); {VERBOSE}")
    line = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{9} \[V:onnxruntime:mine, \S+:\d+ .+\] Node place"
    assert re.search(line, text, re.MULTILINE)


@pytest.mark.parametrize(
    ("setting", "is_shown"),
    [
        ("pass", True),
        ("logging.basicConfig()", True),
        ("logging.basicConfig(); logging.getLogger('devmem').setLevel('INFO')", False),
        ("logging.disable(logging.DEBUG)", False),
    ],
)
def test_a_level_that_is_lowered_in_devmem_ort_needs_no_second_step(setting, is_shown):
    text = stderr_of(f"import logging; from devmem import ort as rt; {setting}; {VERBOSE}")
    assert text.count("Node placements") == is_shown


def test_the_committed_stubs_are_what_the_names_give():
    present = {it.name: it.read_text() for it in standin_stubs.FOLDER.glob("*.py")}
    assert present == standin_stubs.files(), "run tools/dev generate"


@pytest.mark.parametrize("module", names.STUBS)
def test_a_stub_has_the_very_things_that_its_module_has(module):
    stub = importlib.import_module(f"devmem.ort._standin.stubs.{names.STUBS[module]}")
    assert {*names.exported(module)} <= {*stub.__all__}
    for name in {*stub.__all__} - {*names.TEXTS.split(), *names.ABSENT.split()}:
        found = names.find(module, name)
        assert getattr(stub, name) in (found, getattr(found, "__wrapped__", found))


@pytest.mark.official
@pytest.mark.needs("onnxruntime", "1.32")
def test_a_star_import_brings_no_name_that_the_official_one_does_not():
    import onnxruntime

    assert {*names.exported(PACKAGE)} <= {*dir(onnxruntime)}
