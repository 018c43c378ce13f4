"""What programs do with `onnxruntime`, one expression to a line, and how each turns out.

`main` prints every outcome as JSON, on the package that `import onnxruntime` gives.
"""

import contextlib
import copy
import importlib.util
import io
import json
import os
import pickle
import queue
import sys
import warnings
from importlib.resources import files
from unittest import mock

import numpy as np
import onnx

import tiny_models

ALIKE = """
echo("int64", [1.7, -2.5])
echo("int64", [np.float32([1.5, 2])], "[N, M]")
echo("int64", ["1", "2"])
echo("float", [None, "1.5"])
echo("float", [1e39])
echo("float16", [70000.0])
echo("bool", [2, 0, 0.5])
echo("int32", [2**40])
echo("int64", [np.nan])
echo("float", [[1], [1, 2]])
echo("float", MASKED)
echo("float", [MASKED], "[N, M]")
echo("float", np.float64([1]))
echo("float", np.array(["a"]))
echo("float", value(np.float64([1])))
echo("string", np.array([["a", None], [1, np.nan]], object), "[N, M]")
echo("string", ["a", None, 2.5])
echo("string", np.int64([1]))
load("g (seq(float) x) => (seq(float) y) { y = Identity(x) }").run(None, {"x": [MASKED]})
load(VECTORIZE % ("int64", "int64_vocabulary = [1]")).run(None, {"x": {1: 2.0, "a": 3.0}})
load(VECTORIZE % ("int64", "int64_vocabulary = [1]")).run(None, {"x": {1: 2.0, 2: "a"}})
load(VECTORIZE % ("string", 'string_vocabulary = ["2"]')).run(None, {"x": {"a": 1.0, 2: 3.0}})
load(TO_FLOAT8).run(None, {"x": X})
bound(lambda it: (it.bind_cpu_input("x", X), it.bind_output("y")), load(TO_FLOAT8))
value(MASKED).numpy()
value(np.arange(6.0).reshape(2, 3).T).numpy()
copy.copy(value(X)).numpy(), value(X)._numpy_obj is X
rt.OrtValue(value(X)._ortvalue).shape()
C.OrtValue.ortvalue_from_numpy(X, C.OrtDevice(C.OrtDevice.cpu(), 0, -1)).numpy()
double().run(None, {})
double().run(None, {"z": X})
double().run(None, {"x": X, "z": X})
double().run(None, {"x": X[0]})
double().run(None, {"x": X[:, :3]})
double().run(["z"], {"x": X})
double().run([b"y"], {"x": X})
double().run({}, {"x": X})
double().run_with_ort_values(None, {"x": value(X.astype("f8"))})
double().run_async(None, {}, print, None)
double().run(None, {"x": X}, given(rt.RunOptions(), terminate=True))
load(UNUSED).run(["y", "y"], {"x": X[0], "u": None})
given(load(UNUSED), _validate_input=len).run(None, {"x": X[0]})
load(GATHER).run(None, {"x": X[0], "i": np.int64([9])})
double()._sess.run(["y"], {"x": X}, None)
double()._sess.run_with_ort_values({"x": value(X)._ortvalue}, ["y"], None)[0].numpy()
double()._sess.inputs_meta[0].name, double()._sess.model_meta.graph_name
compiled_session().run(["y"], {"x": X}, None)
bound(lambda it: (it.bind_cpu_input("x", X), it.bind_output("y", "cpu", -1)))
bound(lambda it: (it.bind_cpu_input("x", X), it.bind_output("y", "cuda")))
bound(lambda it: (it.bind_cpu_input("x", X), it.bind_output("z")))
bound(lambda it: (it.bind_cpu_input("x", X), it.bind_ortvalue_output("y", value(X[0].copy()))))
bound(lambda it: (it.bind_cpu_input("x", X), it.bind_output("y", buffer_ptr=1)))
bound(lambda it: (it.bind_cpu_input("x", X[0]), it.bind_cpu_input("x", X), it.bind_output("y")))
bound(lambda it: (it.bind_cpu_input("x", X.astype("f8")), it.bind_output("y")))
bound(lambda it: (it.bind_cpu_input("x", np.ma.array(X, mask=True)), it.bind_output("y")))
bound(lambda it: (it._iobinding.bind_input("x", X), it._iobinding.bind_output("y", HOST)))
double().io_binding().bind_cpu_input("x", X[0])
double().io_binding().bind_cpu_input("z", X)
double().run_with_iobinding(double().io_binding())
first_result_after_a_second_run()
double(providers=[CUDA]).get_providers()
double(providers=[(CUDA, {"device_id": 0}), CPU]).get_provider_options()
double(providers=["TensorrtExecutionProvider", CUDA])._fallback_providers
double(providers=["Odd", "AzureExecutionProvider"])._providers
double(providers=["Odd"])._enable_fallback
double(providers=["Odd"], enable_fallback=False)
double(providers=[CPU, CPU])._provider_options
double(provider=CUDA, session_options=None).get_providers()
double(called(options(), "add_provider", CPU, {}), [CPU]).get_providers()
double().set_providers([CUDA])
double().set_providers(["Odd"])
options().add_provider(CUDA, {})
options().add_provider("Odd", {})
called(double(), "disable_fallback")._enable_fallback
[getattr(double(), it) for it in ("_model_path", "_sess_options_initial", "_from_model_package")]
[it.name for it in double()._inputs_meta + double()._outputs_meta], double()._model_bytes == DOUBLE
double(options(logid="mine"))._sess_options.logid, double()._model_meta.graph_name
called(double(options(logid="mine")), "set_providers", [CPU]).get_session_options().logid
[getattr(it := double(), name)() is getattr(it, name)() for name in GETTERS]
given(double().get_modelmeta(), description="mine").description
"%s" % given(double().get_modelmeta(), custom_metadata_map={"a": "b"}) != ""
given(double(), _model_bytes=None).run(None, {"x": X})
(it := given(double(), _sess=None))._sess, it.get_inputs()[0].name
called(given(double(), _sess=None), "set_providers", [CPU]).run(None, {"x": X})
subclassed()
result_of_async({"x": X.astype("f8")})
pickle.loads(pickle.dumps(rt.get_available_providers))(), str(C.Fail())
copy.copy(double(options(logid="mine"))).get_session_options().logid
replacing("get_default_session_options", lambda: options(logid="mine"))._sess_options.logid
replacing("get_available_providers", lambda: [], providers=[CPU]).get_providers()
with_config("1").get_session_options().intra_op_num_threads
with_config("0", read_config_from_model=True).get_session_options().intra_op_num_threads
double().get_tuning_results(), double().set_tuning_results([])
rt.InferenceSession("absent.onnx")
rt.InferenceSession("tests")
rt.InferenceSession("README.md")
rt.InferenceSession(DOUBLE[:30])
rt.InferenceSession(None)
load("g (float[N] x) => (float[N] y) { y = Odd(x) }")
double(options(log_verbosity_level=-1, logid=b"mine")).get_session_options().logid
called(options(), "add_session_config_entry", THREADS, "1").intra_op_num_threads
double(called(options(), "add_free_dimension_override_by_name", "N", -1)).run(None, {"x": X})
options().get_session_config_entry("a")
options().register_custom_ops_library("/absent.so")
rt.register_execution_provider_library("a", "/absent.so")
rt.ModelCompiler(options(), DOUBLE[:30]).compile_to_bytes()
rt.OrtArenaCfg({"arena_extend_strategy": 11}).arena_extend_strategy
C.get_model_compatibility_for_ep_devices([], "info")
[(rt.set_seed(it), load(RANDOM).run(None, {"c": np.array(True)})) for it in (5, 5, 77)]
[(str(it), f"{it}", bool(it)) for it in (rt.ExecutionMode(0), rt.OrtMemType.DEFAULT)]
[f"{it.__module__}.{it.__name__}" for it in (rt.InferenceSession, rt.SessionOptions, C.Fail)]
isinstance(double(), collection.Session), isinstance(double().io_binding(), rt.IOBinding)
isinstance(double().run_with_ort_values(None, {"x": value(X)})[0], rt.OrtValue)
isinstance(double().get_session_options(), rt.SessionOptions), collection.C is C
rt.__package__, rt.__file__ == f"{rt.__path__[0]}/__init__.py", rt.capi.__path__[0][-5:]
type(rt.__path__) is list, importlib.util.find_spec("onnxruntime").origin == rt.__file__
[it.name[:17] for it in files("onnxruntime.capi").iterdir()].count("libonnxruntime.so")
[it in dir(rt) for it in ("InferenceSession", "Timeout")], hasattr(C, "quantize_matmul_3bits")
""".strip().splitlines()
"""The result or the error, the warnings and what is printed are all the official ones."""

ALIKE_IN_KIND = """
double(providers=[[CPU]]).get_providers()
double(providers=[CPU], provider_options={"a": 1}).get_providers()
double([CPU])
double().run("y", {"x": X})
double().run(double().get_outputs(), {"x": X})
echo("float", object())
echo("float", None)
bound(lambda it: it.bind_output("y"))
bound(lambda it: it.bind_cpu_input("x", X))
value(X).update_inplace(X[0, :3])
rt.OrtValue.ortvalue_from_shape_and_type([-2], np.float32)
rt.LoraAdapter().Load("absent")
rt.set_default_logger_severity(5)
C.get_model_compatibility_for_ep_devices(rt.get_ep_devices(), None)
rt.set_global_thread_pool_sizes(1, 1), double(options(use_per_session_threads=False))._providers
double(options(use_per_session_threads=True), enable_fallback=False)
""".strip().splitlines()
"""The result or the class of error is the official one, and the words are devmem's."""

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
X, MASKED = np.ones((1, 4), "f4"), np.ma.array([1, 2], "f4", mask=[0, 1])
THREADS = "session.intra_op_num_threads"
GETTERS = "get_inputs", "get_providers", "get_modelmeta", "get_session_options"
UNUSED = "g (float[N] x, float[N] u) => (float[N] y) { y = Neg(x) }"
GATHER = "g (float[N] x, int64[1] i) => (float[1] y) { y = Gather(x, i) }"
RANDOM = """g (bool c) => (float[2] a, float[2] b, float[2] own, float[2] inner) {
    k = Constant<value = float[2] {1, 2}>()
    a = RandomUniform<shape = [2]>()
    b = RandomNormalLike(k)
    own = RandomNormal<shape = [2], seed = 3.0>()
    inner = If(c) <
        then_branch = t () => (float[2] r) { r = RandomUniformLike(k) },
        else_branch = e () => (float[2] r) { r = Neg(k) }>
}"""
TO_FLOAT8 = """<ir_version: 9, opset_import: ["": 19]>
    g (float[1, 4] x) => (float8e4m3fn[1, 4] y) { y = Cast<to = 17>(x) }"""
VECTORIZE = """<ir_version: 8, opset_import: ["": 17, "ai.onnx.ml": 1]>
    g (map(%s, float) x) => (float[1, 1] y) { y = ai.onnx.ml.DictVectorizer<%s>(x) }"""


class Program:
    """The names that the expressions use, on the package `rt`."""

    def __init__(self, rt):
        self.rt, self.C, self.DOUBLE = rt, rt.capi._pybind_state, tiny_models.double()
        self.collection, self.copy = rt.capi.onnxruntime_inference_collection, copy
        self.importlib, self.pickle, self.files = importlib, pickle, files
        self.value, self.HOST = rt.OrtValue.ortvalue_from_numpy, self.C.OrtDevice(0, 0, 0)

    def load(self, graph):
        return self.rt.InferenceSession(tiny_models.build(graph))

    def double(self, *arguments, **keywords):
        return self.rt.InferenceSession(self.DOUBLE, *arguments, **keywords)

    def echo(self, kind, value, shape="[N]"):
        graph = f"g ({kind}{shape} x) => ({kind}{shape} y) {{ y = Identity(x) }}"
        return self.load(graph).run(None, {"x": value})

    def given(self, thing, **attributes):
        for name, value in attributes.items():
            setattr(thing, name, value)
        return thing

    def called(self, thing, method, *arguments):
        getattr(thing, method)(*arguments)
        return thing

    def options(self, **attributes):
        return self.given(self.rt.SessionOptions(), **attributes)

    def bound(self, bind, session=None):
        session = session or self.double()
        bind(binding := session.io_binding())
        session.run_with_iobinding(binding)
        return binding.copy_outputs_to_cpu()

    def first_result_after_a_second_run(self):
        session, x = self.double(), X.copy()
        binding = session.io_binding()
        binding.bind_cpu_input("x", x)
        binding.bind_output("y")
        session.run_with_iobinding(binding)
        (first,) = binding.get_outputs()
        x += 1
        session.run_with_iobinding(binding)
        return first.numpy()

    def result_of_async(self, feed):
        results, session = queue.Queue(), self.double(self.options(intra_op_num_threads=2))
        session.run_async(None, feed, lambda *it: results.put(it), "mine")
        self.kept = session  # the official one cannot be released on its own thread
        return results.get(timeout=30)

    def subclassed(self):
        class Mine(self.rt.InferenceSession):
            def __init__(self, *arguments):
                self.closed, self.created = False, 0
                super().__init__(*arguments)

            def _create_inference_session(self, *arguments):
                self.created += 1
                super()._create_inference_session(*arguments)

            def close(self):
                self._sess, self.closed = None, True

        session = self.called(Mine(self.DOUBLE), "set_providers", [CPU])
        results = session.run(None, {"x": X})
        return results, self.called(session, "close").closed, session.created

    def compiled_session(self):
        session = self.C.InferenceSession(self.options(), self.DOUBLE, False, False)
        session.initialize_session([CPU], [{}], set())
        return session

    def replacing(self, name, function, **keywords):
        with mock.patch.object(self.C, name, function):
            return self.double(**keywords)

    def with_config(self, switch, **keywords):
        model = onnx.load_from_string(self.DOUBLE)
        config = {"session_options": {"intra_op_num_threads": 3}}
        onnx.helper.set_model_props(model, {"ort_config": json.dumps(config)})
        with mock.patch.dict(os.environ, ORT_LOAD_CONFIG_FROM_MODEL=switch):
            return self.rt.InferenceSession(model.SerializeToString(), **keywords)


def _plain(value):
    if isinstance(value, np.ndarray):
        return [type(value).__name__, value.dtype.name, repr(value.tolist())]
    return list(map(_plain, value)) if isinstance(value, (list, tuple)) else value


def outcome(expression, names):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                result, words = _plain(eval(expression, names)), ""
            except Exception as error:
                result, words = f"{type(error).__module__}.{type(error).__name__}", str(error)
    warned = [f"{it.category.__name__}: {it.message}" for it in caught]
    return {"result": result, "words": words, "warned": warned, "printed": printed.getvalue()}


def main():
    import onnxruntime

    onnxruntime.set_default_logger_severity(4)
    program = Program(onnxruntime)
    names = {**globals(), **{it: getattr(program, it) for it in dir(program) if it[0] != "_"}}
    json.dump({it: outcome(it, names) for it in [*ALIKE, *ALIKE_IN_KIND]}, sys.stdout)
