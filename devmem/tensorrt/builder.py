"""Builds a plan from an ONNX model."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from ctypes import c_int32, c_int64
from typing import Any, Union

from devmem import arrays, ranges
from devmem.errors import DataTypeError, LibraryError, RangeError
from devmem.ranges import ShapeLike
from devmem.tensorrt import errors, objects, releases
from devmem.tensorrt.api import get_api, get_library_path
from devmem.tensorrt.calls import Call
from devmem.tensorrt.logger import Logger, or_default
from devmem.tensorrt.objects import Native, c_name, dims_of, shape_of, text_of
from devmem.tensorrt.plan import SELECTORS
from devmem_raw import tensorrt as raw
from devmem_raw import tensorrt10, tensorrt11_rtx

Profile = Mapping[str, Sequence[ShapeLike]]
ModelSource = Union[str, "os.PathLike[str]", bytes, bytearray, memoryview]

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
    """The plan for an ONNX model, which is a path or bytes.

    A profile maps each input with an open shape to its smallest, best and largest shape, or
    values if it holds a shape. Types are the model's own, unless `fp16` lets TensorRT 10 lower
    them. `compute_capabilities` are TensorRT-RTX's targets, such as (8, 6) or "current".
    """
    logger, api = or_default(logger), get_api()
    if not hasattr(api.functions, "createInferBuilder_INTERNAL"):
        raise LibraryError(
            f"{get_library_path()} has no builder: use the full TensorRT, or TensorRT-RTX"
        )
    is_10 = api.release[0] == 10
    if fp16 and not is_10:
        raise errors.unsupported(f"{api.name} has no fp16 option: convert the model to float16")
    create, version = api.functions.createInferBuilder_INTERNAL, api.functions.getInferLibVersion()
    builder = objects.new(
        api, logger, "creating a builder", "IBuilder", create, api.logger, version
    )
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
    build, arguments = (
        builder.unchecked("buildSerializedNetwork"),
        (network.address, config.address),
    )
    what, keep = "building the engine", (parser.keep, config.keep)
    return objects.new(
        api, logger, what, "IHostMemory", build, *arguments, keep=keep, strict=False
    ).read()


def _parse(network: Native, model: ModelSource) -> Native:
    api, path = network.api, None
    if isinstance(model, (str, os.PathLike)):
        name, path = os.fsdecode(model), os.fsencode(os.path.abspath(model))
        try:
            with open(path, "rb") as file:
                data = file.read()
        except OSError as error:
            raise errors.invalid_argument(f"cannot read a model from {name}: {error}") from error
    elif isinstance(model, (bytes, bytearray, memoryview)):
        name, data = "the model", bytes(model)
    else:
        raise DataTypeError(f"a model is a path or bytes, not {type(model).__name__}")
    if not data:
        raise errors.invalid_argument(f"{name} is empty")
    ranges.bounded(len(data), 0, ranges.MAX_INT, "the size of a model, less its external weights,")

    functions = api.companion("nvonnxparser", "tensorrt_onnxparser_rtx")
    create, version = functions.createNvOnnxParser_INTERNAL, functions.getNvOnnxParserVersion()
    arguments, keep = (network.address, api.logger, version), (network.keep, data)
    parser = objects.new(
        api, network.logger, "creating the ONNX parser", "IParser", create, *arguments, keep=keep
    )
    call = Call(network.logger)
    if not call.make(parser.unchecked("parse"), data, len(data), path):
        raise errors.from_log(f"parsing {name} as ONNX", [*_complaints(parser), *call.errors])
    return parser


def _complaints(parser: Native) -> Iterator[str]:
    for index in range(parser.getNbErrors()):
        error = parser.part("IParserError", parser.getError(index))
        node = " ".join(filter(None, map(text_of, (error.nodeOperator(), error.nodeName()))))
        yield f"in node {node}: " * bool(node) + text_of(error.desc())


def _inputs(network: Native) -> dict[str, Native]:
    tensors = (network.part("ITensor", network.getInput(i)) for i in range(network.getNbInputs()))
    return {text_of(it.getName()): it for it in tensors}


def _mark_for_debugging(network: Native, names: Iterable[str], unfused: bool) -> None:
    wanted = {c_name(it) for it in ([names] if isinstance(names, str) else names)}
    tensors: list[Native] = []
    for index in range(network.getNbLayers() if wanted else 0):
        layer = network.part("ILayer", network.getLayer(index))
        outputs = filter(None, map(layer.getOutput, range(layer.getNbOutputs())))
        tensors += [network.part("ITensor", it) for it in outputs]
    named = {it.getName(): it for it in tensors}
    for name in sorted(wanted):
        if name not in named:
            raise errors.invalid_argument(
                f"the model computes no tensor {text_of(name)!r} to debug"
            )
        network.require(
            f"marking {text_of(name)!r} for debugging", "markDebug", named[name].address
        )
    if unfused:
        network.require("marking the unfused tensors", "markUnfusedTensorsAsDebugTensors")


def _set_targets(config: Native, capabilities: Iterable[Any]) -> None:
    targets = [
        _target(it) for it in ([capabilities] if capabilities == "current" else capabilities)
    ]
    if targets:
        if not releases.is_rtx(config.api.release):
            raise errors.unsupported(
                f"{config.api.name} builds for the current GPU, and takes no compute_capabilities"
            )
        config.require("choosing the targets", "setNbComputeCapabilities", len(targets))
    for index, target in enumerate(targets):
        config.require(f"choosing the target sm_{target}", "setComputeCapability", target, index)


def _target(capability: Any) -> int:
    if capability == "current":
        return tensorrt11_rtx.ComputeCapability_kCURRENT
    if not isinstance(capability, (tuple, list)) or len(capability) != 2:
        raise DataTypeError(
            f'compute_capabilities lists pairs such as (8, 6), or "current"; not {capability!r}'
        )
    major, minor = capability
    return 10 * ranges.bounded(major, 1, 99, "major") + ranges.bounded(minor, 0, 9, "minor")


def _add_profiles(builder: Native, network: Native, config: Native, profiles: Any) -> None:
    inputs = _inputs(network)
    shapes = {name: shape_of(it.getDimensions(), name) for name, it in inputs.items()}
    holds_shape = {name for name, it in inputs.items() if it.isShapeTensor()}
    is_open = [name for name in inputs if -1 in shapes[name] or name in holds_shape]
    profiles = [profiles] if isinstance(profiles, Mapping) else list(profiles)
    for given in profiles or [{}]:
        if not isinstance(given, Mapping):
            raise DataTypeError(f"a profile maps names to shapes, and {given!r} does not")
        for name in given:
            if name not in inputs:
                raise errors.invalid_argument(f"the model has no input {name!r}, only {[*inputs]}")
        for name in is_open:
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
                raise errors.from_log(f"adding the profile {given}", ())


def _set_bounds(
    profile: Native, name: str, shape: tuple[int, ...], holds_shape: bool, bounds: Any
) -> None:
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
    limit = ranges.MAX_BYTES if is_wide else ranges.MAX_INT
    values = row if isinstance(row, Iterable) else [row]
    return tuple(ranges.bounded(it, -limit, limit, "each value in a profile") for it in values)
