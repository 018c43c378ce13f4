"""LoRA adapters: weights in a file of their own, which a run can put in place of a model's."""

from __future__ import annotations

import os
import struct
import sys
from collections.abc import Mapping
from typing import Any

from devmem import ranges
from devmem._core import files
from devmem._discovery.loader import PathLike
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorView
from devmem.dtypes import BY_ONNX_CODE, DataType
from devmem.errors import DataTypeError
from devmem.ort import errors
from devmem.ort._native.settings import Adapter, text
from devmem.ort._onnx import flatbuffer
from devmem.ort._onnx.flatbuffer import Table, Vector
from devmem.ort.ortvalue import OrtValue

_IDENTIFIER = b"TORT"
_FORMAT = 1
# The fields of the file's root table, and of each parameter's.
_FORMAT_VERSION, _ADAPTER_VERSION, _MODEL_VERSION, _PARAMETERS = range(4)
_NAME, _SHAPE, _DTYPE, _DATA = range(4)


class AdapterFormat:
    """The contents of an `.onnx_adapter` file, to write or to look at. It cannot be pickled.

    It starts empty, or with the contents of another `adapter`.

    Attributes:
        adapter_version: A number of your choice for this adapter. The default is 0.
        model_version: A number of your choice for the model that it suits. The default is 0.
        parameters: OrtValues, arrays or Buffers, by the name of the model's input that each is for.
    """

    def __init__(self, adapter: AdapterFormat | None = None) -> None:
        self.adapter_version: int = adapter.adapter_version if adapter else 0
        self.model_version: int = adapter.model_version if adapter else 0
        self.parameters: dict[str, Any] = adapter.get_parameters() if adapter else {}

    @staticmethod
    def read_adapter(file_path: PathLike) -> AdapterFormat:
        """Reads the file at `file_path`. Its parameters are read-only OrtValues.

        Raises NoSuchFile if there is none, and InvalidArgument if it is not an adapter or is
        damaged.
        """
        adapter = AdapterFormat()
        adapter.adapter_version, adapter.model_version, parameters = _read(file_path)
        adapter.parameters = {name: OrtValue(it) for name, it in parameters.items()}
        return adapter

    def export_adapter(self, file_path: PathLike) -> None:
        """Writes the file at `file_path`, which is replaced in one step.

        Raises DataTypeError for a parameter of strings, and RangeError past the format's 2 GiB.
        """
        _check_byte_order()
        versions = [
            ranges.bounded(getattr(self, it), -ranges.MAX_INT, ranges.MAX_INT, it)
            for it in ("adapter_version", "model_version")
        ]
        tensors = {text(k, "a parameter's name"): as_tensor(v) for k, v in self.parameters.items()}
        _check_size(sum(it.nbytes for it in tensors.values()))
        parameters = [_fields(name, it) for name, it in tensors.items()]
        data = flatbuffer.write(_IDENTIFIER, [_FORMAT, *versions, parameters])
        _check_size(len(data))
        with files.replacing(os.fsdecode(file_path)) as file:
            file.write(data)

    @property
    def format_version(self) -> int:
        """The version of the file's format, of which there is one."""
        return _FORMAT

    def get_format_version(self) -> int:
        """`format_version`."""
        return self.format_version

    def get_adapter_version(self) -> int:
        """`adapter_version`."""
        return self.adapter_version

    def set_adapter_version(self, adapter_version: int) -> None:
        """Sets the attribute `adapter_version`."""
        self.adapter_version = adapter_version

    def get_model_version(self) -> int:
        """`model_version`."""
        return self.model_version

    def set_model_version(self, model_version: int) -> None:
        """Sets the attribute `model_version`."""
        self.model_version = model_version

    def get_parameters(self) -> dict[str, Any]:
        """A new dict of `parameters`."""
        return dict(self.parameters)

    def set_parameters(self, params: Mapping[str, Any]) -> None:
        """Makes `params` the `parameters`. Their memory is read when the file is written."""
        self.parameters = dict(params)

    def __reduce__(self) -> str:
        raise TypeError("an AdapterFormat cannot be pickled: use export_adapter")


class LoraAdapter(Adapter):
    """Weights for `RunOptions.add_active_adapter`. It has nothing to close, and cannot be pickled.

    Options that have made it active keep its weights alive.
    """

    __slots__ = ()

    def Load(self, file_path: PathLike) -> None:
        """Reads the file at `file_path` into memory, as `AdapterFormat.read_adapter` does."""
        *_, self._parameters = _read(file_path)

    def __reduce__(self) -> str:
        raise TypeError("a LoraAdapter cannot be pickled: load its file again")


def _read(file_path: PathLike) -> tuple[int, int, dict[str, TensorView]]:
    _check_byte_order()
    path = os.fsdecode(file_path)
    if not os.path.isfile(path):
        raise errors.NoAdapterFile(f"there is no adapter file at {os.path.abspath(path)}")
    with open(path, "rb") as file:
        if file.read(8)[4:] != _IDENTIFIER:
            raise errors.Refused(f"{path} is not a LoRA adapter in ONNX Runtime's format")
        _check_size(file.seek(0, os.SEEK_END))
        file.seek(0)
        data = file.read()
    whole = TensorView.of_bytes(data, (len(data),), DataType.UINT8)
    try:
        root = Table(data)
        if root.int32(_FORMAT_VERSION) != _FORMAT:
            raise ValueError(f"its format is {root.int32(_FORMAT_VERSION)}, and not {_FORMAT}")
        parameters = dict(_parameter(it, data, whole) for it in root.tables(_PARAMETERS))
        return root.int32(_ADAPTER_VERSION), root.int32(_MODEL_VERSION), parameters
    except (ValueError, TypeError) as error:
        raise errors.Refused(f"the adapter {path} cannot be read: {error}") from None


def _parameter(table: Table, data: bytes, whole: TensorView) -> tuple[str, TensorView]:
    name = data[slice(*table.vector(_NAME))].decode()
    lengths = data[slice(*table.vector(_SHAPE, 8))]
    shape = ranges.shape_of([it for (it,) in struct.iter_unpack("<q", lengths)])
    dtype, (start, stop) = BY_ONNX_CODE.get(table.int32(_DTYPE)), table.vector(_DATA)
    if dtype is None or dtype is DataType.BYTES:
        raise ValueError(f"{name!r} is not of a known type of number")
    if stop - start != ranges.bytes_for(shape, dtype.bits):
        raise ValueError(f"{name!r} has {stop - start} bytes, which is not {dtype}{list(shape)}")
    tensor = whole._replace(offset=start, nbytes=stop - start, shape=shape, dtype=dtype)
    return name, tensor.clone() if tensor.address % dtype.itemsize else tensor


def _fields(name: str, tensor: TensorView) -> list[flatbuffer.Field]:
    if tensor.dtype is DataType.BYTES:
        raise DataTypeError(f"parameter {name!r} holds strings, which an adapter cannot")
    encoded, rank = name.encode(), len(tensor.shape)
    return [
        Vector(len(encoded), encoded),
        Vector(rank, struct.pack(f"<{rank}q", *tensor.shape)),
        tensor.dtype.onnx_code,
        Vector(tensor.nbytes, tensor.read()),
    ]


def _check_size(nbytes: int) -> None:
    ranges.bounded(nbytes, 0, ranges.MAX_INT, "the size of an adapter in bytes")


def _check_byte_order() -> None:
    if sys.byteorder == "big":
        raise errors.NotImplemented(
            "an adapter's weights are little-endian, and this machine is not"
        )
