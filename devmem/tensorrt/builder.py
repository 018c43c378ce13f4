"""Builds a plan from an ONNX model."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from ctypes import c_int32, c_int64
from typing import Any, Union

from devmem import ranges
from devmem._tensor import arrays
from devmem.errors import DataTypeError, LibraryError, RangeError
from devmem.ranges import ShapeLike
from devmem.tensorrt import errors
from devmem.tensorrt._abi import releases
from devmem.tensorrt._abi.api import LIBRARY, get_api
from devmem.tensorrt._abi.calls import NativeCall
from devmem.tensorrt._abi.objects import NativeObject, c_name, create, dims_of, shape_of, text_of
from devmem.tensorrt._engine import SELECTORS, read_file
from devmem.tensorrt.logger import Logger, or_default
from devmem_raw import tensorrt as raw
from devmem_raw import tensorrt10, tensorrt11_rtx

Profile = Mapping[str, Sequence[ShapeLike]]
ModelSource = Union[str, os.PathLike[str], bytes, bytearray, memoryview]

_MAX_OPTIMIZATION_LEVEL = 5


def build_serialized_engine(
    model: ModelSource,
    *,
    profiles: Profile | Iterable[Profile] | None = None,
    fp16: bool = False,
    workspace_bytes: int | None = None,
    optimization_level: int | None = None,
    compute_capabilities: Iterable[tuple[int, int] | str] | None = None,
    detailed_layers: bool = False,
    debug_tensors: Iterable[str] | None = None,
    debug_unfused_tensors: bool = False,
    logger: Logger | None = None,
) -> bytes:
    """Compiles an ONNX model into a plan, which `Runtime.deserialize_cuda_engine` loads.

    TensorRT-RTX needs no GPU for this.

    Args:
        model: A path, or the model's bytes. External weights are found beside a path.
        profiles: One optimization profile, or several. Each maps every input that has an open
            shape to its `(smallest, best, largest)` shape, or values if the input holds a shape.
        fp16: Lets TensorRT 10 lower the precision. Otherwise types are the model's own.
        workspace_bytes: The most scratch memory that a layer may use on the GPU.
        optimization_level: How hard to search for fast kernels, from 0 to 5.
        compute_capabilities: The GPUs that TensorRT-RTX builds for, each a pair such as (8, 6),
            or "current".
        detailed_layers: Keeps more than the layers' names for an EngineInspector.
        debug_tensors: The names of tensors that a debug listener can be shown.
        debug_unfused_tensors: Lets a listener be shown every tensor that the builder does not fuse
            away. It needs TensorRT 10.12.
        logger: The Logger that gets the build's messages.

    Raises:
        TensorRTError: The model cannot be read, parsed or built, a profile lacks an input, or
            this release lacks an option.
        RangeError, DataTypeError: An argument is out of range, or has the wrong type.
        LibraryError: TensorRT, its builder or its ONNX parser is missing.
    """
    logger, api = or_default(logger), get_api()
    if not hasattr(api.functions, "createInferBuilder_INTERNAL"):
        raise LibraryError(f"{LIBRARY.path} has no builder: use the full TensorRT, or TensorRT-RTX")
    is_10 = api.release[0] == 10
    if fp16 and not is_10:
        raise errors.unsupported(f"{api.name} has no fp16 option: convert the model to float16")
    factory, version = api.functions.createInferBuilder_INTERNAL, api.functions.getInferLibVersion()
    builder = create(logger, "creating a builder", "IBuilder", factory, api.logger, version)
    # Later releases are always strongly typed.
    flags = (is_10 and not fp16) << tensorrt10.NetworkDefinitionCreationFlag_kSTRONGLY_TYPED
    network = builder.child("creating a network", "INetworkDefinition", "createNetworkV2", flags)
    parser = _parse(network, model)
    _mark_for_debugging(network, debug_tensors or (), debug_unfused_tensors)

    config = builder.child("creating a configuration", "IBuilderConfig", "createBuilderConfig")
    if fp16:
        config.setFlag(tensorrt10.BuilderFlag_kFP16)
    if workspace_bytes is not None:
        limit = ranges.bounded(workspace_bytes, 0, ranges.MAX_BYTES, "workspace_bytes")
        config.setMemoryPoolLimit(raw.MemoryPoolType_kWORKSPACE, limit)
    if optimization_level is not None:
        level = ranges.bounded(optimization_level, 0, _MAX_OPTIMIZATION_LEVEL, "optimization_level")
        config.setBuilderOptimizationLevel(level)
    if detailed_layers:
        config.setProfilingVerbosity(raw.ProfilingVerbosity_kDETAILED)
    _set_targets(config, compute_capabilities or ())
    _add_profiles(builder, network, config, profiles or ())

    # A build logs errors for the tactics that it skips, and goes on. The parser owns the weights.
    arguments = "IHostMemory", "buildSerializedNetwork", network.address, config.address
    keep = parser.keep, config.keep
    return builder.child("building the engine", *arguments, keep=keep, strict=False).read()


def _parse(network: NativeObject, model: ModelSource) -> NativeObject:
    """Fills `network` from an ONNX model, and returns the parser, which owns the weights."""
    api, logger, path = get_api(), network.logger, None
    if isinstance(model, (str, os.PathLike)):
        name, path = os.fsdecode(model), os.fsencode(os.path.abspath(model))
        data = read_file(name, "a model")
    elif isinstance(model, (bytes, bytearray, memoryview)):
        name, data = "the model", bytes(model)
    else:
        raise DataTypeError(f"a model is a path or bytes, not {type(model).__name__}")
    if not data:
        raise errors.invalid_argument(f"{name} is empty")
    ranges.bounded(len(data), 0, ranges.MAX_INT, "the size of a model, less its external weights,")

    functions = api.companion("nvonnxparser", "tensorrt_onnxparser_rtx")
    factory, version = functions.createNvOnnxParser_INTERNAL, functions.getNvOnnxParserVersion()
    arguments, keep = (factory, network.address, api.logger, version), (network.keep, data)
    parser = create(logger, "creating the ONNX parser", "IParser", *arguments, keep=keep)
    call = NativeCall(logger)
    if not call.make(parser.unchecked("parse"), data, len(data), path):
        raise errors.from_log(f"parsing {name} as ONNX", [*_parser_errors(parser), *call.errors])
    return parser


def _parser_errors(parser: NativeObject) -> Iterator[str]:
    for index in range(parser.getNbErrors()):
        error = parser.part("IParserError", parser.getError(index))
        node = " ".join(filter(None, map(text_of, (error.nodeOperator(), error.nodeName()))))
        yield f"in node {node}: " * bool(node) + text_of(error.desc())


def _mark_for_debugging(network: NativeObject, names: Iterable[str], unfused: bool) -> None:
    wanted = {c_name(it): str(it) for it in ([names] if isinstance(names, str) else names)}
    addresses = {}
    for index in range(network.getNbLayers() if wanted else 0):
        layer = network.part("ILayer", network.getLayer(index))
        for address in filter(None, map(layer.getOutput, range(layer.getNbOutputs()))):
            addresses[network.part("ITensor", address).getName()] = address
    for encoded, name in sorted(wanted.items()):
        if encoded not in addresses:
            raise errors.invalid_argument(f"the model computes no tensor {name!r} to debug")
        network.require(f"marking {name!r} for debugging", "markDebug", addresses[encoded])
    if unfused:
        network.require("marking the unfused tensors", "markUnfusedTensorsAsDebugTensors")


def _set_targets(config: NativeObject, capabilities: Iterable[Any]) -> None:
    targets = list(map(_target, [capabilities] if capabilities == "current" else capabilities))
    if not targets:
        return
    if not releases.is_rtx(get_api().release):
        raise errors.unsupported(
            f"{get_api().name} builds for the current GPU, and takes no compute_capabilities"
        )
    config.require("choosing the targets", "setNbComputeCapabilities", len(targets))
    for index, target in enumerate(targets):
        config.require(f"choosing the target sm_{target}", "setComputeCapability", target, index)


def _target(capability: Any) -> int:
    """TensorRT-RTX's number for a compute capability, such as 86 for (8, 6)."""
    if capability == "current":
        return tensorrt11_rtx.ComputeCapability_kCURRENT
    if not isinstance(capability, (tuple, list)) or len(capability) != 2:
        raise DataTypeError(
            f'compute_capabilities lists pairs such as (8, 6), or "current"; not {capability!r}'
        )
    major, minor = capability
    return 10 * ranges.bounded(major, 1, 99, "major") + ranges.bounded(minor, 0, 9, "minor")


def _add_profiles(
    builder: NativeObject, network: NativeObject, config: NativeObject, profiles: Any
) -> None:
    tensors = (network.part("ITensor", network.getInput(i)) for i in range(network.getNbInputs()))
    inputs = {text_of(it.getName()): it for it in tensors}
    shapes = {name: shape_of(it.getDimensions(), name) for name, it in inputs.items()}
    holds_shape = {name for name, it in inputs.items() if it.isShapeTensor()}
    open_inputs = [name for name in inputs if -1 in shapes[name] or name in holds_shape]
    profiles = [profiles] if isinstance(profiles, Mapping) else list(profiles)
    for given in profiles or [{}]:
        if not isinstance(given, Mapping):
            raise DataTypeError(f"a profile maps names to shapes, and {given!r} does not")
        for name in given:
            if name not in inputs:
                raise errors.invalid_argument(f"the model has no input {name!r}, only {[*inputs]}")
        for name in open_inputs:
            if name not in given:
                fault = "holds a shape" if name in holds_shape else f"has shape {shapes[name]}"
                raise errors.invalid_argument(
                    f"input {name!r} {fault}, so each of profiles needs "
                    f"{{{name!r}: (smallest, best, largest)}}"
                )
        if given:
            profile = builder.part("IOptimizationProfile", builder.createOptimizationProfile())
            for name, bounds in given.items():
                _set_bounds(profile, name, shapes[name], name in holds_shape, bounds)
            if config.addOptimizationProfile(profile.address) < 0:
                raise errors.from_log(f"adding the profile {given}")


def _set_bounds(
    profile: NativeObject, name: str, shape: tuple[int, ...], holds_shape: bool, bounds: Any
) -> None:
    """Gives one input its smallest, best and largest shape, or values, in a profile."""
    bounds = bounds.tolist() if arrays.is_numpy(bounds) else bounds
    if not isinstance(bounds, Sequence) or len(bounds) != len(SELECTORS):
        raise RangeError(f"a profile has (smallest, best, largest) for {name!r}, not {bounds!r}")
    what, is_wide = f"giving {name!r} the profile {bounds}", profile.has("setShapeValuesV2")
    rows = [_values(it, is_wide) if holds_shape else ranges.shape_of(it) for it in bounds]
    length = math.prod(shape) if holds_shape else len(shape)
    if any(len(it) != length for it in rows) or not all(a <= b <= c for a, b, c in zip(*rows)):
        raise RangeError(
            f"the profile of {name!r} needs three rows of {length} numbers, "
            f"with smallest <= best <= largest, not {bounds}"
        )
    for selector, row in zip(SELECTORS, rows):
        if holds_shape:
            values = ((c_int64 if is_wide else c_int32) * length)(*row)
            method = "setShapeValues" + "V2" * is_wide
            profile.require(what, method, c_name(name), selector, values, length)
        else:
            profile.require(what, "setDimensions", c_name(name), selector, dims_of(row))


def _values(row: Any, is_wide: bool) -> tuple[int, ...]:
    """One row of a shape input's profile. Its integers have 64 bits if `is_wide`, or else 32."""
    limit = ranges.MAX_BYTES if is_wide else ranges.MAX_INT
    values = row if isinstance(row, Iterable) else [row]
    return tuple(ranges.bounded(it, -limit, limit, "each value in a profile") for it in values)
