"""`ModelCompiler`: saves a model with the parts that its providers compile already compiled."""

from __future__ import annotations

import copy
import ctypes
import enum
import os
from ctypes import byref, c_size_t, c_void_p
from functools import partial
from typing import Any, Callable, NamedTuple, Optional

from devmem import ranges
from devmem._core.handle import Handle
from devmem._core.process import delays_exit
from devmem._discovery.loader import PathLike
from devmem.errors import DataTypeError
from devmem.ort._load.configure import Configured, with_default_threads
from devmem.ort._native.api import Api, Table, c_path, get_api, path_at
from devmem.ort._native.cancellation import cancellation_of
from devmem.ort._native.hooks import Hook, blaming
from devmem.ort._native.settings import refuse_operators, switch
from devmem.ort._onnx import model_file
from devmem.ort._onnx.model_file import ModelSource
from devmem.ort._values import tensors
from devmem.ort.ep_context import OrtEpContextData, write_hook
from devmem.ort.errors import InvalidValue
from devmem.ort.ortvalue import OrtValue
from devmem.ort.session_options import GraphOptimizationLevel, SessionOptions
from devmem.ranges import member_of
from devmem_raw import onnxruntime_data as raw


class OrtCompileApiFlags(enum.IntFlag):
    """What `ModelCompiler` is to treat as an error. Join them with `|`."""

    NONE = raw.OrtCompileApiFlags_NONE
    ERROR_IF_NO_NODES_COMPILED = raw.OrtCompileApiFlags_ERROR_IF_NO_NODES_COMPILED
    ERROR_IF_OUTPUT_FILE_EXISTS = raw.OrtCompileApiFlags_ERROR_IF_OUTPUT_FILE_EXISTS

    __str__ = enum.Flag.__str__


class OrtExternalInitializerInfo(NamedTuple):
    """Where a weight is stored outside a model.

    Attributes:
        filepath: The file, relative to the model's folder.
        file_offset: Where the weight starts in it, in bytes.
        byte_size: The size of the weight, in bytes.
    """

    filepath: str
    file_offset: int
    byte_size: int


_Info = Optional[OrtExternalInitializerInfo]
_Setting = tuple[Any, ...]
"""The end of the name of a `ModelCompilationOptions_Set...` function, and its arguments."""


class ModelCompiler:
    """Compiles a model for the providers of some options, so that later sessions start sooner.

    It needs ONNX Runtime 1.22, and 1.23 for `flags`, streams and functions of your own. If one
    of those raises, the compilation raises Fail with that exception as its cause. A compiler has
    nothing to close, and cannot be pickled.

    Args:
        sess_options: A SessionOptions with the providers, of which it takes a copy.
        input_model_path_or_bytes: The ONNX model.
        embed_compiled_data_into_model: Whether what is compiled goes in the model, or beside it.
        external_initializers_file_path: A file for the weights of the nodes that are not compiled.
            By default they stay in the model.
        external_initializers_size_threshold: The least size, in bytes, of a weight in that file.
        flags: OrtCompileApiFlags.
        graph_optimization_level: How far the graph is rewritten first. By default it is not.
        get_initializer_location_func: In place of that file, a function of each weight's name, a
            copy of it as an OrtValue, and its OrtExternalInitializerInfo or None. It stores the
            weight and returns where, or returns None to have it in the model.

    Raises:
        InvalidArgument: The model is empty, or both ways to store weights were given.
    """

    def __init__(
        self,
        sess_options: SessionOptions,
        input_model_path_or_bytes: ModelSource,
        embed_compiled_data_into_model: bool = False,
        external_initializers_file_path: PathLike | None = None,
        external_initializers_size_threshold: int = 1024,
        flags: int = OrtCompileApiFlags.NONE,
        graph_optimization_level: GraphOptimizationLevel = GraphOptimizationLevel.ORT_DISABLE_ALL,
        get_initializer_location_func: Callable[[str, OrtValue, _Info], _Info] | None = None,
    ) -> None:
        if not isinstance(sess_options, SessionOptions):
            raise DataTypeError(f"sess_options must be a SessionOptions, not {sess_options!r}")
        refuse_operators(sess_options, "a ModelCompiler")
        if external_initializers_file_path and get_initializer_location_func:
            raise InvalidValue("give a file for the weights or a function for them, and not both")
        self._source = source = model_file.retained(input_model_path_or_bytes)
        if not source:
            raise InvalidValue("the model to compile is empty")
        self._options, self._cancellation = copy.copy(sess_options), cancellation_of(sess_options)
        level = member_of(GraphOptimizationLevel, graph_optimization_level, "the level")
        self._options.graph_optimization_level = level
        self._write: Callable[..., object] | None = None
        self._locate = get_initializer_location_func
        embeds = switch(embed_compiled_data_into_model, "embed_compiled_data_into_model")
        self._settings: dict[str, _Setting] = {"EpContextEmbedMode": (embeds,)}
        if isinstance(source, bytes):
            self._settings["InputModelFromBuffer"] = source, len(source)
        else:
            self._settings["InputModelPath"] = (c_path(source),)
        if external_initializers_file_path:
            least = ranges.bounded(
                external_initializers_size_threshold, 0, ranges.MAX_BYTES, "the threshold"
            )
            file = c_path(external_initializers_file_path)
            self._settings["OutputModelExternalInitializersFile"] = file, least
        if ranges.bounded(int(flags), 0, 2**32 - 1, "flags"):
            self._settings["Flags"] = (int(flags),)
        if get_api().version >= 23:  # before which it is that of the options
            self._settings["GraphOptimizationLevel"] = (level,)

    def compile_to_file(self, output_model_path: PathLike | None = None) -> None:
        """Writes the result to `output_model_path`. By default "a.onnx" gives "a_ctx.onnx"."""
        self._compile(
            {"OutputModelPath": (c_path(output_model_path),)} if output_model_path else {}
        )

    def compile_to_bytes(self) -> bytes:
        """Returns the result."""
        api, size = get_api(), c_size_t()
        result = Handle(partial(api.AllocatorFree, api.allocator))
        self._compile({"OutputModelBuffer": (api.allocator, byref(result), byref(size))})
        return ctypes.string_at(result, size.value)

    def compile_to_stream(self, write_function: Callable[[bytes], object]) -> None:
        """Calls `write_function` with each piece of the result, in order."""
        if not callable(write_function):
            raise DataTypeError(f"write_function must be a function, not {write_function!r}")

        def write(address: int, nbytes: int) -> None:
            write_function(ctypes.string_at(address, nbytes))

        hook = Hook(write, 3, state_at=0)
        self._compile({"OutputModelWriteFunc": hook.arguments}, hook)

    def set_ep_context_binary_information(
        self, output_directory: PathLike, model_name: str
    ) -> None:
        """Says where compiled data goes when it is not embedded and the result is not a file.

        It is written in `output_directory`, under names that come from `model_name`.
        """
        self._settings["EpContextBinaryInformation"] = c_path(output_directory), c_path(model_name)

    def set_ep_context_data_write_func(
        self, write_func: Callable[[str, OrtEpContextData], object]
    ) -> None:
        """Gives compiled data that is not embedded to `write_func(name, data)`, and not to a file.

        `data` is an OrtEpContextData. A provider may call it on several threads at once, and one
        that cannot use it fails the compilation. Needs ONNX Runtime 1.31.
        """
        if not callable(write_func):
            raise DataTypeError(f"write_func must be a function, not {write_func!r}")
        self._write = write_func

    def clear_ep_context_data_write_func(self) -> None:
        """Undoes `set_ep_context_data_write_func`, for the compilations that have not begun."""
        self._write = None

    def __reduce__(self) -> str:
        raise TypeError("a ModelCompiler cannot be pickled")

    @delays_exit
    def _compile(self, output: dict[str, _Setting], *hooks: Hook) -> None:
        api, settings = get_api(), {**self._settings, **output}
        table = Table(api, "OrtCompileApi", api.GetCompileApi())
        configured = Configured(with_default_threads(self._options), [], self._cancellation)
        configured.hooks += hooks
        if self._locate is not None:
            configured.hooks.append(Hook(partial(_place, api, self._locate), 5, state_at=0))
            settings["OutputModelGetInitializerLocationFunc"] = configured.hooks[-1].arguments
        if (write := self._write) is not None:
            configured.hooks.append(write_hook(write))
            settings["EpContextDataWriteFunc"] = configured.hooks[-1].arguments
        native = Handle(table.ReleaseModelCompilationOptions, configured, settings)
        create = table.CreateModelCompilationOptionsFromSessionOptions
        create(api.env, configured.native, byref(native))
        for name, arguments in settings.items():
            getattr(table, f"ModelCompilationOptions_Set{name}")(native, *arguments)
        with model_file.explaining(self._source), blaming(configured.hooks):
            configured.serially(table.CompileModel, api.env, native)


def _place(
    api: Api, locate: Callable[..., _Info], name: int, value: int, stored: int, result: int
) -> None:
    before = None
    if stored:
        before = OrtExternalInitializerInfo(
            path_at(api.unchecked("ExternalInitializerInfo_GetFilePath")(c_void_p(stored))),
            api.ExternalInitializerInfo_GetFileOffset(stored),
            api.ExternalInitializerInfo_GetByteSize(stored),
        )
    borrowed = Handle(id)
    borrowed.value = value
    weight = OrtValue(tensors.copy_of(api, borrowed))
    place = locate(os.fsdecode(ctypes.string_at(name)), weight, before)
    answer = c_void_p.from_address(result)
    answer.value = None
    if place is not None:
        numbers = (ranges.bounded(it, 0, ranges.MAX_BYTES, "a weight's place") for it in place[1:])
        api.CreateExternalInitializerInfo(c_path(place.filepath), *numbers, byref(answer))
