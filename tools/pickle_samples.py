"""A sample of each public thing that pickles, and what a user can observe of one.

This runs on the code of each release, so it uses public names alone. The working directory must
hold `double.onnx`.
"""

from __future__ import annotations

import base64
import copy
import enum
import inspect
import logging
import os
import pickle
from collections.abc import Iterator
from typing import Any

import devmem
from devmem import Buffer, DataType, cuda, ipc, mr, ort, tensorrt, triton
from public_api import is_ours, members, public_names, resolve

DOES_NOT_PICKLE = {
    "cuda": "DeviceResource Event ManagedResource MemoryPool PinnedResource Stream",
    "ipc": "Export",
    "mr": "LimitingResource PoolResource SharedResource TrackingResource",
    "ort": "AdapterFormat Allocator IOBinding LoraAdapter MemoryInfo ModelCompiler ModelPackage "
    "ModelPackageComponentContext ModelPackageContext ModelPackageOptions OrtEpContextData "
    "OrtEpContextDataBuffer OrtMemoryInfo OrtSyncStream OrtValue PreparedCall RunOptions "
    "SessionIOBinding SparseTensor Stepper",
    "ort.capi": "OrtValueVector SparseBlockSparseView SparseCooView SparseCsrView",
    "pinning": "PinningManager",
    "tensorrt": "Engine EngineInspector ExecutionContext Runtime",
    "triton": "AsyncResponseIterator MemoryBuffer Metric MetricFamily Model RequestContext "
    "ResponseIterator Server",
}
_WHERE_IT_LIES = ("address", "data_ptr", "resource")
_ROW = [[1.0, 2.0, 3.0, 4.0]]


def record(shown: list[str]) -> Iterator[dict[str, Any]]:
    """Fails if a public class has no sample and is not known to refuse.

    A program can get and store a value whose class the manual never names, so those are sampled
    too. What is observed of them uses only the `shown` names. Those are also sampled themselves,
    since a pickle can refer to a class or a function.
    """
    known, named = by_identity(public_names()), by_identity(shown)
    samples = [(f"{it} itself", resolve(it), 4) for it in named.values()]
    kinds: list[Any] = list(filter(inspect.isclass, map(resolve, known.values())))
    kinds += [it for kind in kinds for it in vars(kind).values() if isinstance(it, enum.EnumMeta)]
    candidates: list[Any] = [*kinds, *_errors(devmem.DevmemError)]
    for kind in {id(it): it for it in candidates}.values():
        label = known.get(id(kind), f"{kind.__module__}.{kind.__qualname__}")
        if issubclass(kind, enum.Enum):
            samples.append((label, list(kind.__members__.values()), 4))
        elif issubclass(kind, BaseException):
            arguments = ("it failed", 77) if hasattr(kind, "code") else ("it failed",)
            samples.append((label, kind(*arguments), 4))
        elif not getattr(kind, "_is_protocol", False):
            continue
        kinds = [it for it in kinds if it is not kind]
    for note, value, protocol in _instances():
        samples.append((f"{known[id(type(value))]} {note}".strip(), value, protocol))
    covered = {known.get(id(type(value))) for _, value, _ in samples}
    covered |= {f"devmem.{k}.{it}" for k, v in DOES_NOT_PICKLE.items() for it in v.split()}
    if missed := [known[id(it)] for it in kinds if known[id(it)] not in covered]:
        raise SystemExit(f"tools/pickle_samples.py needs a sample of {', '.join(missed)}")
    for label, value, protocol in samples:
        # Protocol 0 stores no lengths, so the paths in it can be made relative.
        data = pickle.dumps(value, protocol)
        data = data if protocol else data.replace(os.fsencode(os.getcwd() + os.sep), b"")
        text = base64.b64encode(data).decode()
        yield {"name": label, "shows": observe(value, named), "pickle": text}


def by_identity(names: list[str]) -> dict[int, str]:
    """The first of `names` for each class and function."""
    known: dict[int, str] = {}
    for name in names:
        if callable(thing := resolve(name)):
            known.setdefault(id(thing), name)
    return known


def _errors(base: type) -> Iterator[type]:
    """Users catch these under a public base. The command's own never leave it."""
    for kind in list[Any](base.__subclasses__()):
        if not kind.__module__.startswith("devmem.cli"):
            yield from (kind, *_errors(kind))


def _instances() -> Iterator[tuple[str, Any, int]]:
    """Each with a note and a protocol. None holds an array, whose pickle depends on numpy."""
    import numpy as np

    import tiny_models

    numbers = Buffer.from_array(np.arange(6, dtype=np.int16).reshape(2, 3))
    for protocol in (2, 4, 5):
        yield f"in protocol {protocol}", numbers, protocol
    yield "read-only", Buffer.wrap(b"read only"), 5
    yield "of strings", Buffer.from_strings(["a", "été"]), 4

    host = mr.HostResource()
    hardware = ort.OrtHardwareDevice(ort.OrtHardwareDeviceType.GPU, 1, "maker", 2, {"a": "b"})
    tensor = triton.Tensor.from_string_array(["a", "b"])
    options = ort.SessionOptions()
    options.intra_op_num_threads, options.logid, options.enable_mem_pattern = 1, "stored", False
    options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.add_session_config_entry("stored.key", "value")
    options.add_free_dimension_override_by_name("N", 1)
    options.add_initializer("w", np.array([3], np.float32))
    scale = "g (float[N, 4] x) => (float[N, 4] y) <float[1] w = {2}> { y = Mul(x, w) }"
    session = ort.InferenceSession(tiny_models.build(scale), options, ["CPUExecutionProvider"])
    yield "from bytes", session, 4
    yield "from a path", ort.InferenceSession("double.onnx"), 0
    split = "g (float[N, 4] x) => (seq(float[1, 4]) y) { y = SplitToSequence(x) }"
    yield "of a sequence", ort.InferenceSession(tiny_models.build(split)).get_outputs()[0], 4
    limit = triton.ModelLoadDeviceLimit(triton.InstanceGroupKind.GPU, 1, 0.5)
    resource = triton.RateLimiterResource("slots", 2, 1)
    plain = [
        host,
        mr.MemoryResourceBase(),
        mr.SynchronousResourceAdapter(host),
        mr.GuardedResource(host),
        mr.Leak(4096, 8, "program.py", 3),
        ipc.SharedMemoryResource(),
        cuda.Device(1, "a GPU", (8, 6), False),
        options,
        session.get_inputs()[0],
        ort.ModelMetadata("maker", "graph", "domain", "about", "more", 3, {"key": "value"}),
        hardware,
        ort.OrtEpDevice("provider", "maker", {"c": "d"}, {"e": "f"}, hardware),
        tensorrt.Logger(tensorrt.Logger.WARNING, logging.getLogger("stored")),
        tensor,
        limit,
        resource,
        triton.Options("models", rate_limiter_resources=[resource], exit_timeout=5),
        triton.InferenceRequest(None, "id", triton.RequestFlag.SEQUENCE_END, inputs={"x": tensor}),
        triton.InferenceResponse(None, "id", {"a": 1}, {"y": tensor}, triton.InternalError("no")),
    ]
    if hasattr(ort, "MemoryStats"):  # the first release has none of these
        node = ort.OrtEpAssignedNode("first", "", "Add")
        plain += [
            ort.MemoryStats(1, 3, 2),
            ort.OrtArenaCfg({"max_mem": 1024}),
            ort.OrtDevice.make("cuda", 1),
            node,
            ort.OrtEpAssignedSubgraph("provider", (node,)),
            ort.OrtExternalInitializerInfo("weights.bin", 64, 8),
        ]
    if hasattr(ort, "operator"):
        from devmem.ort import debug

        negate = ort.operator("my", "Negate", inputs=["T"], outputs=["T"], types={"T": ["float32"]})
        (editing := copy.copy(options)).add_operators(operator := negate(np.negative))
        graph = scale.replace("y = Mul(x, w)", "inner = Mul(x, w) y = my.Negate(inner)")
        edited = ort.InferenceSession(tiny_models.build(graph), editing, expose=["inner"])
        yield "with edits", edited, 4
        plain += [
            operator,
            debug.Node("first"),
            debug.NonFinite("first", "Add", "y", DataType.FLOAT32, (2,), 1, 0, ("x",), 0, True),
            debug.Timing("first", "Add", "provider", 0.5, 1.0),
            debug.Difference("first", "Add", "y", 0.5, 0.25, 0.125),
        ]
    yield from (("", it, 4) for it in plain)


def observe(value: Any, known: dict[int, str]) -> Any:
    """Its classes, its public attributes and what it does, as JSON values."""
    if id(value) in known:
        return known[id(value)]
    kind: Any = type(value)
    if isinstance(value, enum.Enum):
        return f"{known.get(id(kind), '')}.{value.name}"
    if isinstance(value, enum.EnumMeta):  # whose name depends on the Python
        return "EnumType"
    if isinstance(value, logging.Logger):
        return value.name
    if isinstance(value, dict):
        return [[key, observe(it, known)] for key, it in value.items()]
    if kind in (list, tuple):
        return [observe(it, known) for it in value]
    if not is_ours(kind):
        return value if isinstance(value, (int, float, str, type(None))) else kind.__name__
    bases = [it for it in kind.__mro__[:-1] if id(it) in known or it.__module__ == "builtins"]
    seen: dict[str, Any] = {"is": [known.get(id(it), it.__name__) for it in bases]}
    for name, facts in members(kind).items():
        is_stable = name[0] != "_" and (name not in _WHERE_IT_LIES or kind is mr.Leak)
        if facts[0] == "attribute" and is_stable and hasattr(value, name):
            seen[name] = observe(getattr(value, name), known)
    return {**seen, "does": observe(_use(value), known)}


def _use(value: Any) -> Any:
    import numpy as np

    if isinstance(value, BaseException):
        return str(value), value.args
    if isinstance(value, Buffer):
        return value.get_owned_slice().hex()
    if isinstance(value, ort.SessionOptions):
        return value.get_session_config_entry("stored.key")
    if isinstance(value, ort.InferenceSession):
        *_, result = value.run(None, {"x": np.array(_ROW, np.float32)})
        options = value.get_session_options()
        return result.tolist(), value.get_inputs(), value.get_providers(), options.logid
    if isinstance(value, mr.MemoryResourceBase) and type(value) is not mr.MemoryResourceBase:
        with Buffer.alloc(8, DataType.UINT8, memory=value) as block:
            return block.get_owned_slice().hex()
    return None
