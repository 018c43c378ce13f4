"""Drives the double with NVIDIA's own Python bindings, and prints the methods that they reached.

    python witness.py RELEASE BINDINGS_FOLDER DOUBLE MODELS_FOLDER CONSTANTS_AS_JSON

Those bindings were compiled from NVIDIA's headers, and the double is laid out from ours. So each
right answer here shows that a slot is where headers/ says, and takes what it says.
"""

import ctypes
import importlib
import json
import sys
from pathlib import Path

import numpy as np

release = tuple(map(int, sys.argv[1].split(".")))
is_rtx = release[0] == 1
has_unfused = is_rtx or release >= (10, 12)
sys.path.insert(0, sys.argv[2])
double = ctypes.CDLL(sys.argv[3])
double.double_take_trace.restype = double.double_take_faults.restype = ctypes.c_char_p
trt = importlib.import_module("tensorrt_rtx_bindings" if is_rtx else "tensorrt_bindings")
assert trt.__version__.startswith(f"{sys.argv[1]}.")


class Logger(trt.ILogger):
    def log(self, severity, msg):
        messages.append((severity, msg))


class Listener(trt.IDebugListener):
    def process_debug_tensor(self, address, location, dtype, shape, name, stream):
        assert (location, dtype) == (trt.TensorLocation.DEVICE, trt.float32)
        seen[name] = download(address, tuple(shape)).tolist()


class Allocator(trt.IOutputAllocator):
    def reallocate_output_async(self, name, memory, size, alignment, stream):
        seen[name] = [size, alignment, stream]
        return upload(np.zeros(4, np.int64))

    def notify_shape(self, name, shape):
        seen[name].append(tuple(shape))


def copy(target, source, nbytes):
    assert not double.cudaMemcpyAsync(*map(ctypes.c_void_p, (target, source, nbytes, 4, STREAM)))
    assert not double.cudaDeviceSynchronize()


def upload(array):
    address = ctypes.c_void_p()
    assert not double.cudaMalloc(ctypes.byref(address), ctypes.c_size_t(array.nbytes))
    copy(address.value, array.ctypes.data, array.nbytes)
    return address.value


def download(address, shape):
    array = np.empty(shape, np.float32)
    copy(array.ctypes.data, address, array.nbytes)
    return array


def load(name, prepare=lambda network, config: None):
    network, config = builder.create_network(0), builder.create_builder_config()
    parser = trt.OnnxParser(network, logger)
    assert parser.parse(Path(sys.argv[4], name).read_bytes())
    prepare(network, config)
    return runtime.deserialize_cuda_engine(bytes(builder.build_serialized_network(network, config)))


def prepare_chain(network, config):
    for index in range(network.num_layers):
        layer = network.get_layer(index)
        assert (layer.num_outputs, layer.get_output(0).name) == (1, f"tensor_{index + 1}")
        assert network.mark_debug(layer.get_output(0))
    assert not has_unfused or network.mark_unfused_tensors_as_debug_tensors()
    config.profiling_verbosity = trt.ProfilingVerbosity.DETAILED
    config.set_memory_pool_limit(trt.MemoryPoolType.WORKSPACE, 2**33)
    config.builder_optimization_level = 1
    if release[0] == 10:
        config.set_flag(trt.BuilderFlag.FP16)
    if is_rtx:
        config.num_compute_capabilities = 1
        assert config.set_compute_capability(trt.ComputeCapability.SM86, 0)


def prepare_pair(network, config):
    assert (network.num_inputs, tuple(network.get_input(1).shape)) == (2, (-1, 4))
    for index in range(2):
        profile = builder.create_optimization_profile()
        for name in "ab":
            profile.set_shape(name, (1, 4), (2, 4), (8 + index, 4))
        assert config.add_optimization_profile(profile) == index


def prepare_fill(network, config):
    assert [network.get_input(it).is_shape_tensor for it in range(2)] == [False, True]
    profile = builder.create_optimization_profile()
    profile.set_shape_input("length", [1], [4], [1000])
    config.add_optimization_profile(profile)


STREAM, messages, seen, logger = 2, [], {}, Logger()
builder, runtime = trt.Builder(logger), trt.Runtime(logger)
runtime.engine_host_code_allowed = True
assert runtime.engine_host_code_allowed

parser = trt.OnnxParser(unparsed := builder.create_network(0), logger)
assert (parser.parse(b"garbage"), parser.num_errors) == (False, 1)
error = parser.get_error(0)
assert (error.desc()[:10], error.node_name(), error.node_operator()) == (
    "the double",
    "first",
    "Unknown",
)
del error, parser

engine = load("chain", prepare_chain)
assert (trt.ILogger.INFO, "loaded an engine") in messages
assert (engine.name, engine.num_layers, engine.is_debug_tensor("tensor_2")) == (
    "network_chain",
    4,
    True,
)
assert bytes(engine.serialize()).startswith(b"double")
inspector, as_json = engine.create_engine_inspector(), trt.LayerInformationFormat.JSON
assert json.loads(inspector.get_layer_information(2, as_json)) == {"Name": "tensor_3"}
extra = {1: " sm=86", 10: " flag=0", 11: ""}[release[0]]
settings = json.loads(inspector.get_engine_information(as_json))["Settings"]
assert settings == f"network=0 workspace={2**33} level=1{extra}", settings

context, listener, y = engine.create_execution_context(), Listener(), upload(np.float32([-1]))
assert context.set_tensor_address("tensor_0", upload(np.float32([0])))
assert context.set_tensor_address("tensor_4", y)
assert context.infer_shapes() == []
assert context.set_debug_listener(listener)
assert context.set_tensor_debug_state("tensor_2", True)
assert [context.get_debug_state(f"tensor_{it}") for it in (1, 2)] == [False, True]
assert context.set_all_tensors_debug_state(True)
if has_unfused:
    context.unfused_tensors_debug_state = True
    assert context.unfused_tensors_debug_state
assert context.execute_async_v3(STREAM)
assert download(y, 1).tolist() == [4]
assert seen == {"tensor_1": [1], "tensor_2": [2], "tensor_3": [3], "tensor_4": [4]}

engine = load("pair", prepare_pair)
assert [engine.get_tensor_name(it) for it in range(engine.num_io_tensors)][1:3] == ["b", "total"]
assert engine.get_tensor_mode("whole") == trt.TensorIOMode.OUTPUT
assert (engine.get_tensor_dtype("whole"), tuple(engine.get_tensor_shape("a"))) == (
    trt.int32,
    (-1, 4),
)
assert engine.num_optimization_profiles == 2
assert list(map(tuple, engine.get_tensor_profile_shape("b", 1))) == [(1, 4), (2, 4), (9, 4)]
context = engine.create_execution_context()
assert context.set_optimization_profile_async(1, STREAM)
assert all(context.set_input_shape(it, (9, 4)) for it in "ab")
assert (tuple(context.get_tensor_shape("total")), context.get_max_output_size("total")) == (
    (9, 4),
    144,
)
double.cudaDeviceSynchronize()

engine = load("fill", prepare_fill)
assert engine.is_shape_inference_io("length")
assert engine.get_tensor_location("length") == trt.TensorLocation.HOST
assert engine.get_tensor_profile_values(0, "length") == [[1], [4], [1000]]

context, allocator = load("nonzero").create_execution_context(), Allocator()
assert context.set_tensor_address("x", upload(np.float32([1, 0, 1, 1])))
assert context.set_output_allocator("indices", allocator)
assert context.execute_async_v3(STREAM)
assert seen["indices"] == [24, 256, STREAM, (1, 3)]
double.cudaDeviceSynchronize()

assert load("vectorized").get_tensor_format("x", 0) == trt.TensorFormat.CHW32
if is_rtx or release >= (10, 15):
    assert load("cache").get_aliased_input_tensor("present") == "past"

# No call shows a constant that the double takes on trust, or a method that an interface has gained.
ENUMS = {"Severity": trt.ILogger.Severity, "ErrorCode": trt.ErrorCodeTRT}
for name, value in json.loads(sys.argv[5]).items():
    enum, _, member = name.partition("_k")
    if enum != "OptProfileSelector":  # which Python lacks, and the profiles above have shown
        assert int(getattr(ENUMS.get(enum) or getattr(trt, enum), member)) == value, name
for interface, known in {
    trt.ILogger: {"log"},
    trt.IDebugListener: {"process_debug_tensor"},
    trt.IOutputAllocator: {"reallocate_output", "reallocate_output_async", "notify_shape"},
}.items():
    methods = {it for it in vars(interface) if it.islower() and not it.startswith("_")}
    assert methods <= known, methods

calls, faults = double.double_take_trace().decode(), double.double_take_faults().decode()
print(json.dumps({"calls": sorted(set(calls.split())), "faults": sorted(set(faults.splitlines()))}))
