"""Gives a model's Python kernels to the library, which calls them back through `OrtCustomOp`."""

from __future__ import annotations

import ctypes
import itertools
import re
from collections.abc import Iterable, Iterator
from ctypes import CFUNCTYPE, c_int, c_size_t, c_void_p
from functools import cache, partial
from typing import Any, Callable

from devmem._core import callbacks
from devmem._core.blocks import contextmanager
from devmem._core.interrupts import HELD, is_interrupt
from devmem._core.weak import WeakValues
from devmem.dtypes import DataType
from devmem.errors import OrtError
from devmem.ort._native.api import Failures, c_string, get_api
from devmem.ort._native.hooks import failed
from devmem.ort._native.types import ELEMENT_CODES
from devmem.ort._onnx import wire
from devmem.ort._onnx.model import Model, Node, all_nodes
from devmem.ort._operators.kernel import Kernel
from devmem.ort._operators.signature import signature_of
from devmem.ort.errors import Fail, InvalidGraph
from devmem_raw import onnxruntime_data as raw
from devmem_raw.onnxruntime_structs import OrtCustomOp

NAME, TAPS = "devmem", "devmem.debug"
"""The domain of the renamed nodes, and that of `_debug.taps`."""
NUMBER_SIGN = "#"
"""Comes between a renamed node's own type and its number."""
_STACK_ROOM = 32

_callees: WeakValues[_Callee] = WeakValues()
"""By the address of an `OrtCustomOp`, which also serves as the pointer to its kernel."""
# The library cannot survive a wrong answer about these, so no Python code gives it: see `_entries`.
_names: dict[int, int] = {}
_input_counts: dict[int, int] = {}
_output_counts: dict[int, int] = {}


class _Callee:
    """A node's kernel, as one `OrtCustomOp` declares it. An input's dtype is None for any."""

    def __init__(
        self, op: int, failures: Failures, kernel: Kernel, inputs: Any, outputs: Any
    ) -> None:
        self.op, self.failures, self.kernel = op, failures, kernel
        self.inputs, self.outputs = inputs, outputs


class Domain:
    """The Python kernels of one model, for the native options `native`.

    It holds the user's functions, so the session must hold it where the cycle collector can see.

    Attributes:
        borrowed: The native objects, which must outlive the native session.
    """

    def __init__(self, operators: Iterable[Any], native: Any) -> None:
        self._api, self._native = get_api(), native
        self._signatures = {it.key: it for it in map(signature_of, operators)}
        self._kernels: dict[int, Kernel] = {}
        self._callees: dict[int, _Callee] = {}
        self._structs: list[Any] = []
        self._handle = self._api.new(
            "CustomOpDomain", self._api.CreateCustomOpDomain, NAME.encode()
        )
        self._left: set[int] = set()
        self.failures, self.borrowed = Failures(), (self._structs, self._handle)

    def take_nodes(self, model: Model) -> bool:
        """Renames the nodes that Python is to compute, and returns whether there are any."""
        for function in model.functions:  # in which the library cannot infer such a node's types
            for node in self._ours(all_nodes(function, wire.FUNCTION_NODE)):
                raise InvalidGraph(
                    f"a Python operator cannot run the {node.operator} inside the model's function "
                    f"{function.text(wire.FUNCTION_NAME)!r}: inline it first, with onnx.inliner"
                )
        nodes = self._ours(all_nodes(model.graph))
        for number, node in enumerate(nodes):
            op_type = f"{node.op_type}{NUMBER_SIGN}{number}"
            if number not in self._kernels:
                signature = self._signatures[node.domain, node.op_type]
                self._kernels[number] = Kernel(self._api, signature, node, number)
                self._add(self._kernels[number], op_type)
            if self._kernels[number].misfit:
                self._left.add(number)
                continue
            node.message.set(wire.NODE_DOMAIN, NAME)
            node.message.set(wire.NODE_OP_TYPE, op_type)
            node.message.set(wire.NODE_INPUT, *filter(None, node.inputs))
            node.message.set(wire.NODE_OUTPUT, *filter(None, node.outputs), f"{NAME}.{number}")
        if len(nodes) > len(self._left):
            model.import_domain(NAME)
        return len(nodes) > len(self._left)

    @property
    def is_settled(self) -> bool:
        """False if a load has shown that a node which was taken must be left to the library."""
        return all(k in self._left for k, it in self._kernels.items() if it.misfit)

    @contextmanager
    def loading(self) -> Iterator[None]:
        """The block in which the library loads the model, and may ask about the operators."""
        try:
            for struct, name in self._structs:
                address = ctypes.addressof(struct)
                callee = self._callees[address]
                _names[address] = ctypes.addressof(name)
                _input_counts[address] = len(callee.inputs)
                _output_counts[address] = len(callee.outputs)
            _descend(_STACK_ROOM)
            yield
        except OrtError as error:
            if refused := re.search(rf"of operator \(.*?{NUMBER_SIGN}(\d+)\) in node", str(error)):
                self._kernels[int(refused[1])].misfit = "it cannot take the type of an input"
            for kernel in (self._kernels[it] for it in sorted(self._left)):
                if kernel.signature.key[1] in str(error):
                    left = f"The Python operator does not take {kernel.title}: {kernel.misfit}"
                    raise _with_remark(error, left) from None
            names = ", ".join(it.name for it in self._signatures.values() if it.key[0] != TAPS)
            if names and not (error.__cause__ or "Python operator" in str(error)):
                raise _with_remark(
                    error, f"The options have Python operators for {names}"
                ) from None
            raise
        finally:
            for table, address in itertools.product(
                (_names, _input_counts, _output_counts), self._callees
            ):
                table.pop(address, None)
        while self.failures:  # the library ignores one of shape inference
            raise self.failures.pop(next(iter(self.failures)))

    def releasing(self, run: Callable[..., int | None]) -> Callable[..., int | None]:
        """`run`, which frees the status of a run that a kernel failed because of an interrupt."""
        api = self._api

        def guarded(*arguments: object) -> int | None:
            _descend(_STACK_ROOM)
            statuses: list[int | None] = []
            try:
                statuses.extend(itertools.starmap(run, [arguments]))  # in one step
                return statuses[0]
            except BaseException:
                for status in filter(None, statuses):
                    api.error(status)
                raise

        return guarded

    def _ours(self, nodes: Iterable[Node]) -> list[Node]:
        return [it for it in nodes if (it.domain, it.op_type) in self._signatures]

    def _add(self, kernel: Kernel, op_type: str) -> None:
        if kernel.misfit:
            return
        api, name = self._api, ctypes.create_string_buffer(c_string(op_type, "an operator's type"))
        if not self._structs:
            api.AddCustomOpDomain(self._native, self._handle)
        for inputs, outputs in kernel.signature.overloads(kernel.inputs, kernel.outputs):
            # The library runs a float16 node in float32 if it finds a kernel with float32 at every
            # float16 port. So each node has one more output, which is float16 and is never made.
            outputs.append(DataType.FLOAT16)
            struct = OrtCustomOp.from_buffer_copy(_template(kernel.signature.shapes is not None))
            self._structs.append((struct, name))
            address = ctypes.addressof(struct)
            _callees[address] = self._callees[address] = _Callee(
                address, self.failures, kernel, inputs, outputs
            )
            api.CustomOpDomain_Add(self._handle, address)


def _with_remark(error: OrtError, remark: str) -> OrtError:
    return type(error)(f"{str(error).rstrip('.')}. {remark}", error.code)


def _descend(frames: int) -> None:
    """Raises RecursionError now, if a callback could be too deep to start or to report an error."""
    if frames:
        _descend(frames - 1)


@cache
def _template(infers_shapes: bool) -> bytes:
    struct = OrtCustomOp(version=min(get_api().version, 17))
    for name, function in _entries().items():
        if infers_shapes or name != "InferOutputShapeFn":
            c_void_p.from_buffer(struct, getattr(OrtCustomOp, name).offset).value = function
    return bytes(struct)


@cache
def _entries() -> dict[str, int | None]:
    """The address of each function of an `OrtCustomOp`.

    An interrupt can make a callback return 0, unless it is a builtin, in which none is raised.
    """

    def address(function: Any) -> int | None:
        return ctypes.cast(function, c_void_p).value

    def builtin(function: Any, *arguments: Any) -> int | None:
        return address(callbacks.of_builtin(CFUNCTYPE(c_size_t, *arguments), function))

    def getter(side: str) -> int | None:
        def code(op: int, index: int) -> int:
            return ELEMENT_CODES.get(getattr(_callees.get(op), side)[index], 0)

        return address(callbacks.make(CFUNCTYPE(c_int, c_void_p, c_size_t), code, code))

    def with_status(function: Callable[..., None], count: int) -> int | None:
        return address(callbacks.giving_pointer(count, partial(_call, function), _interrupted))

    return {
        "GetExecutionProviderType": builtin(int),  # null, which is the CPU
        "GetInputMemoryType": builtin(partial(int, raw.OrtMemTypeDefault)),
        "GetInputCharacteristic": builtin(partial(int, raw.INPUT_OUTPUT_REQUIRED)),
        "GetOutputCharacteristic": builtin(partial(int, raw.INPUT_OUTPUT_OPTIONAL)),
        "GetName": builtin(_names.__getitem__, c_void_p),
        "GetInputTypeCount": builtin(_input_counts.__getitem__, c_void_p),
        "GetOutputTypeCount": builtin(_output_counts.__getitem__, c_void_p),
        "GetInputType": getter("inputs"),
        "GetOutputType": getter("outputs"),
        "CreateKernelV2": with_status(_start, 4),
        "KernelComputeV2": with_status(_compute, 2),
        "InferOutputShapeFn": with_status(lambda it, context: it.kernel.infer(context), 2),
        # It may be called after Python has ended, so it is a function that does nothing.
        "KernelDestroy": address(get_api().GetBuildInfoString),
    }


def _call(function: Callable[..., None], key: int, *arguments: int) -> int:
    callee = _callees.get(key)
    if callee is None or (HELD and is_interrupt(HELD[0])):
        return _interrupted()
    try:
        function(callee, *arguments)
    except BaseException as error:
        if is_interrupt(error):
            raise
        if function is _start and isinstance(error, OrtError):
            return failed(callee.failures.mark(error))
        failure = Fail(f"{callee.kernel.title} failed: {type(error).__name__}: {_text(error)}")
        failure.__cause__ = error
        try:
            return failed(callee.failures.mark(failure))
        finally:
            del failure  # or its cause's traceback, which has this frame, would make a cycle
    return 0


def _text(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:  # which must not make the kernel seem to have worked
        return "it cannot be printed"


def _interrupted(*_: object) -> int:
    return failed("it was interrupted")


def _start(callee: _Callee, _: int, info: int, out: int) -> None:
    c_void_p.from_address(out).value = callee.op
    callee.kernel.start(info)


def _compute(callee: _Callee, context: int) -> None:
    callee.kernel.compute(context, callee.outputs)
