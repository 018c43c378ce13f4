"""One node that a Python function computes."""

from __future__ import annotations

import inspect
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_int64, c_void_p
from typing import Any, NoReturn

from devmem._core.diagnose import about
from devmem.dtypes import DataType
from devmem.errors import DataTypeError, DevmemError, RangeError
from devmem.ort._native import types
from devmem.ort._native.api import Api, c_string
from devmem.ort._onnx import model, wire
from devmem.ort._operators import arrays
from devmem.ort._operators.signature import ANY, Kind, Signature, Slot, spread
from devmem.ort.errors import InvalidGraph


class _Symbol(str):
    """A length such as "batch", which refuses arithmetic where a str would grow."""

    def __add__(self, other: object) -> NoReturn:
        raise TypeError("the length is not known")

    __mul__ = __rmul__ = __add__


class Kernel:
    """Calls the function of `signature` for `node`. The library sees only the tensors it names.

    Attributes:
        inputs, outputs: The kind of each of those tensors.
        misfit: Why the node is not one for this function, if it is not. The library then gets it.
    """

    def __init__(self, api: Api, signature: Signature, node: model.Node, number: int) -> None:
        self._api, self.signature, self.number = api, signature, number
        self.title = f"node {node.name!r} ({node.operator})"
        self._fed = [index for index, it in enumerate(node.inputs) if it]
        self._made = [index for index, it in enumerate(node.outputs) if it]
        slots_in = spread(signature.inputs, len(node.inputs))
        slots_out = spread(signature.outputs, len(node.outputs))
        self.inputs, self.outputs = _kinds(slots_in, self._fed), _kinds(slots_out, self._made)
        self._fillers = [*signature.parameters.fillers, *[None] * len(slots_in)][: len(slots_in)]
        self._result_count = len(slots_out)
        self._gives_one = signature.outputs[0].mark != "*" and len(signature.outputs) == 1

        self.misfit: str | None = None
        if ANY in self.outputs:
            self.misfit = f"it has {len(node.outputs)} outputs, and not {len(slots_out)}"
        elif any(it not in self.inputs and len(signature.choices(it)) > 1 for it in self.outputs):
            self.misfit = "it leaves out the input that decides the dtype of an output"

        attributes = node.attributes()
        self._attributes = {name: model.value_of(it) for name, it in attributes.items()}
        self._tensors = [
            k for k, it in attributes.items() if it.integer(wire.ATTRIBUTE_TYPE) == model.TENSOR
        ]
        # Raised only for a node whose dtypes turn out to be the function's.
        self._fault = signature.attribute_fault(attributes)
        for name, it in self._attributes.items():
            if it is None and name not in self._tensors:
                self._fault = f"its attribute {name!r} is not numbers, text or a tensor"
        if self._fed and self._fed[-1] >= len(slots_in):
            self._fault = f"it has {self._fed[-1] + 1} inputs, and not {len(slots_in)}"
        for index, slot in enumerate(slots_in):
            if not slot.mark and index not in self._fed:
                self._fault = f"it leaves out input {index}, which is not optional"

    def start(self, info: int) -> None:
        """Checks the node, of which `info` is the `OrtKernelInfo`, and reads its tensors."""
        api, dtypes = self._api, []
        for index in range(len(self.inputs)):
            kind = api.new("TypeInfo", api.KernelInfo_GetInputTypeInfo, info, index)
            dtypes.append(
                arrays.dtype_of(api, api.get(c_void_p, api.CastTypeInfoToTensorInfo, kind))
            )
        self._dtypes, self.misfit = dtypes, self.signature.dtype_fault(self.inputs, dtypes)
        if self.misfit:
            return
        if self._fault:
            raise InvalidGraph(f"the Python operator cannot run {self.title}: {self._fault}")
        for name in self._tensors:
            get = api.KernelInfoGetAttribute_tensor, info, c_string(name, "a name"), api.allocator
            value = api.new("Value", *get)
            described = api.new("TensorTypeAndShapeInfo", api.GetTensorTypeAndShape, value)
            self._attributes[name] = arrays.read(api, value, arrays.dtype_of(api, described))
            self._attributes[name].flags.writeable = False  # since every run gets this array

    def compute(self, context: int, wanted: list[DataType]) -> None:
        """Runs the node in an `OrtKernelContext`, for outputs of the `wanted` dtypes."""
        api, value = self._api, c_void_p()
        given: list[Any] = [*self._fillers]
        for index, (position, dtype) in enumerate(zip(self._fed, self._dtypes)):
            api.KernelContext_GetInput(context, index, byref(value))
            given[position] = arrays.read(api, value, dtype)
        shapes = self.signature.shapes and self._shapes([given[it].shape for it in self._fed])
        results = self._each_output(self.signature.function(*given, **self._attributes))
        for index, (position, dtype) in enumerate(zip(self._made, wanted)):
            try:
                result = arrays.checked(results[position], dtype)
                if shapes and not _allows(promised := shapes[position], result.shape):
                    raise RangeError(f"its shape is {result.shape}, and shapes= gave {promised}")
            except DevmemError as error:
                raise about(f"output {position}", error) from None
            arrays.write(api, context, index, result)

    def infer(self, context: int) -> None:
        """Tells an `OrtShapeInferContext` the shapes of the node's outputs, if they are known."""
        api, get = self._api, self._api.ShapeInferContext_GetInputTypeShape
        infos = [api.get(c_void_p, get, context, index) for index in range(len(self.inputs))]
        dtypes = [arrays.dtype_of(api, it) for it in infos]
        if self._fault or self.signature.dtype_fault(self.inputs, dtypes):
            return
        # The library does not tell a scalar from a tensor of unknown rank.
        declared = (types.symbolic_shape(api, it) for it in infos)
        given = [
            (*(_Symbol(it) if type(it) is str else it for it in axes),) or None for axes in declared
        ]
        try:
            shapes = self._shapes(given)
        except Exception:
            if all(it and all(type(length) is int for length in it) for it in given):
                raise
            return  # such as arithmetic on a symbol
        decided = dict(zip(self.inputs, dtypes))
        for index, (position, kind) in enumerate(zip(self._made, self.outputs)):
            if shapes[position] is not None:
                dtype = decided.get(kind) or self.signature.choices(kind)[0]
                info = self._describe(index, shapes[position], dtype)
                api.ShapeInferContext_SetOutputTypeShape(context, index, info)

    def _shapes(self, fed: Sequence[Any]) -> Sequence[Any]:
        """What `shapes=` gives for each output, from the shapes of the inputs that are `fed`."""
        signature: Any = self.signature
        given: list[Any] = [None] * len(self._fillers)
        for position, shape in zip(self._fed, fed):
            given[position] = shape
        named, takes_any, _ = signature.shape_parameters
        attributes = {
            name: it
            for name, it in {**signature.parameters.named, **self._attributes}.items()
            if (takes_any or name in named) and it is not inspect.Parameter.empty
        }
        found = signature.shapes(*given, **attributes)
        return [None] * self._result_count if found is None else self._each_output(found)

    def _each_output(self, returned: Any) -> Sequence[Any]:
        if self._gives_one:
            return [returned]
        if not isinstance(returned, (tuple, list)) or len(returned) != self._result_count:
            count = f" of {len(returned)}" if isinstance(returned, (tuple, list)) else ""
            raise DataTypeError(
                f"expected a tuple of {self._result_count} outputs, "
                f"and got a {type(returned).__name__}{count}"
            )
        return returned

    def _describe(self, index: int, shape: Sequence[Any], dtype: DataType) -> Any:
        api, lengths, symbols = self._api, [], []
        for axis, it in enumerate(shape):
            is_known = _is_known(it)
            # With no symbol, the library would take an unknown length to be -1.
            symbol = it if isinstance(it, str) else f"unknown_{self.number}_{index}_{axis}"
            lengths.append(it if is_known else -1)
            symbols.append(b"" if is_known else c_string(symbol, "a symbol"))
        info = api.new("TensorTypeAndShapeInfo", api.CreateTensorTypeAndShapeInfo)
        api.SetTensorElementType(info, types.ELEMENT_CODES[dtype])
        api.SetDimensions(info, (c_int64 * len(shape))(*lengths), len(shape))
        api.SetSymbolicDimensions(info, (c_char_p * len(shape))(*symbols), len(shape))
        return info


def _kinds(slots: Sequence[Slot], positions: Sequence[int]) -> list[Kind]:
    return [slots[it].kind if it < len(slots) else ANY for it in positions]


def _is_known(length: Any) -> bool:
    return not (length is None or isinstance(length, str) or length < 0)


def _allows(promised: Any, shape: tuple[int, ...]) -> bool:
    return promised is None or (
        len(promised) == len(shape)
        and all(it == got or not _is_known(it) for it, got in zip(promised, shape))
    )
