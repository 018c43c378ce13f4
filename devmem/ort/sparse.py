"""`SparseTensor`: a tensor that stores only the elements that are not zero. It needs numpy."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NoReturn

from devmem import ranges
from devmem._core import lazy
from devmem._tensor import arrays
from devmem._tensor.convert import as_tensor
from devmem._tensor.view import TensorView
from devmem.errors import DataTypeError
from devmem.ort import errors
from devmem.ort._native.enums import Choice
from devmem.ort._native.types import SparseHolder, SparseParts, parts_of
from devmem.ort.devices import OrtDevice
from devmem_raw import onnxruntime_data as raw

if TYPE_CHECKING:
    import numpy.typing as npt
else:
    npt = lazy.module("numpy.typing", globals())

_HOST_ONLY = "devmem cannot provide a sparse tensor on a device: only the CPU provider takes one"


class OrtSparseFormat(Choice):
    """How a sparse tensor says where its values are: by coordinates, by rows, or in blocks."""

    ORT_SPARSE_UNDEFINED = raw.ORT_SPARSE_UNDEFINED
    ORT_SPARSE_COO = raw.ORT_SPARSE_COO
    ORT_SPARSE_CSRC = raw.ORT_SPARSE_CSRC
    ORT_SPARSE_BLOCK_SPARSE = raw.ORT_SPARSE_BLOCK_SPARSE

    def __call__(self) -> OrtSparseFormat:
        """The official package has two SparseTensors, one with `format` and one with `format()`."""
        return self


class _View:
    __slots__ = ("_indices",)

    def __init__(self, parts: SparseParts) -> None:
        self._indices = parts.indices

    def __reduce__(self) -> str:
        raise TypeError("a view of a sparse tensor cannot be pickled")


class SparseCooView(_View):
    """The indices of a sparse tensor in the COO format, from `SparseTensor.as_coo_view`."""

    def indices(self) -> npt.NDArray[Any]:
        """For each value, its position in the flattened tensor, or its row and column."""
        return arrays.share(self._indices[0])


class SparseCsrView(_View):
    """The indices of a sparse matrix in the CSR format, from `SparseTensor.as_csrc_view`."""

    def inner(self) -> npt.NDArray[Any]:
        """The column of each value."""
        return arrays.share(self._indices[0])

    def outer(self) -> npt.NDArray[Any]:
        """Where each row starts among the values, and then the number of values."""
        return arrays.share(self._indices[1])


class SparseBlockSparseView(_View):
    """The indices of a block-sparse matrix, from `SparseTensor.as_blocksparse_view`."""

    def indices(self) -> npt.NDArray[Any]:
        """Two rows, which give each block's place in the grid of blocks."""
        return arrays.share(self._indices[0])


class SparseTensor(SparseHolder):
    """A sparse tensor in host memory, which a run takes and gives like any other value.

    The `..._from_numpy` functions make one, and the constructor gives a twin of `sparse_tensor`.
    Contiguous numbers are shared and kept alive. Indices are copied and checked, since the library
    would follow a wrong one out of bounds: that raises RangeError here. It has nothing to close,
    and cannot be pickled.
    """

    __slots__ = ()

    def __init__(self, sparse_tensor: SparseTensor | SparseParts) -> None:
        given = (
            parts_of(sparse_tensor) if isinstance(sparse_tensor, SparseHolder) else sparse_tensor
        )
        if not isinstance(given, SparseParts):
            raise DataTypeError("make a SparseTensor with sparse_coo_from_numpy or the like")
        self._parts = given

    @classmethod
    def sparse_coo_from_numpy(
        cls, dense_shape: Any, values: Any, coo_indices: Any, ort_device: OrtDevice | None = None
    ) -> SparseTensor:
        """A tensor of `dense_shape` that has the 1-D `values` at `coo_indices`.

        Those are positions in the flattened tensor or, for a matrix, pairs of a row and a column.
        `ort_device` must be the CPU.
        """
        shape, tensor = _shape_and_values(dense_shape, values, ort_device, is_flat=True)
        indices, (count,) = _integers(coo_indices, "coo_indices"), tensor.shape
        if count and indices.size == 2 * count and len(shape) == 2:
            indices = indices.reshape(count, 2)
            _check_below(indices, shape, "coo_indices")
        else:
            indices = _flat(indices, count, "coo_indices")
            _check_below(indices, math.prod(shape), "coo_indices")
        return cls(SparseParts(raw.ORT_SPARSE_COO, shape, tensor, (_frozen(indices, "int64"),)))

    @classmethod
    def sparse_csr_from_numpy(
        cls,
        dense_shape: Any,
        values: Any,
        inner_indices: Any,
        outer_indices: Any,
        ort_device: OrtDevice | None = None,
    ) -> SparseTensor:
        """A matrix of `dense_shape` that has the 1-D `values`, row by row.

        `inner_indices` has each value's column. `outer_indices` has where each row starts among
        the values, and then their number. `ort_device` must be the CPU.
        """
        shape, tensor = _shape_and_values(dense_shape, values, ort_device, is_flat=True)
        (rows, columns), (count,) = _matrix(shape), tensor.shape
        inner = _flat(_integers(inner_indices, "inner_indices"), count, "inner_indices")
        _check_below(inner, columns, "inner_indices")
        outer = _integers(outer_indices, "outer_indices").reshape(-1)
        if count or outer.size:
            _flat(outer, rows + 1, "outer_indices")
            if outer[0] != 0 or outer[-1] != count or (outer[1:] < outer[:-1]).any():
                raise errors.InvalidIndices(f"outer_indices must rise from 0 to the {count} values")
        indices = _frozen(inner, "int64"), _frozen(outer if count else outer[:0], "int64")
        return cls(SparseParts(raw.ORT_SPARSE_CSRC, shape, tensor, indices))

    @classmethod
    def blocksparse_from_numpy(
        cls, dense_shape: Any, values: Any, indices: Any, ort_device: OrtDevice | None = None
    ) -> SparseTensor:
        """A matrix of `dense_shape` in blocks, whose shape is the first two axes of `values`.

        `indices` has two rows, with each block's place in the grid. `ort_device` must be the CPU.
        """
        shape, tensor = _shape_and_values(dense_shape, values, ort_device, is_flat=False)
        places = _integers(indices, "indices")
        if len(tensor.shape) < 3 or places.shape != (2, math.prod(tensor.shape[2:])):
            raise errors.InvalidIndices(
                "values must have shape [rows, columns, blocks] and indices [2, blocks], and not "
                f"{list(tensor.shape)} and {list(places.shape)}"
            )
        _check_below(places, min(max(_matrix(shape)), ranges.MAX_INT), "indices")
        frozen = (_frozen(places, "int32"),)
        return cls(SparseParts(raw.ORT_SPARSE_BLOCK_SPARSE, shape, tensor, frozen))

    @property
    def format(self) -> OrtSparseFormat:
        """Which of the views it has. `format()` gives the same."""
        return OrtSparseFormat(self._parts.format)

    def dense_shape(self) -> list[int]:
        """The length of each axis of the whole tensor."""
        return list(self._parts.shape)

    def data_type(self) -> str:
        """Its type as ONNX spells it, such as "sparse_tensor(float)"."""
        return f"sparse_tensor({self._parts.values.dtype.onnx_name})"

    def device_name(self) -> str:
        """Always "cpu"."""
        return "cpu"

    def values(self) -> npt.NDArray[Any]:
        """The stored elements, as a read-only array over their memory. Strings are copied."""
        tensor = self._parts.values._replace(readonly=True)
        return arrays.share(tensor) if arrays.can_share(tensor) else arrays.copy_out(tensor)

    def as_coo_view(self) -> SparseCooView:
        """Its indices. Raises RuntimeError unless it is in the COO format."""
        return SparseCooView(self._in_format(OrtSparseFormat.ORT_SPARSE_COO))

    def as_csrc_view(self) -> SparseCsrView:
        """Its indices. Raises RuntimeError unless it is in the CSR format."""
        return SparseCsrView(self._in_format(OrtSparseFormat.ORT_SPARSE_CSRC))

    def as_blocksparse_view(self) -> SparseBlockSparseView:
        """Its indices. Raises RuntimeError unless it is in the block-sparse format."""
        return SparseBlockSparseView(self._in_format(OrtSparseFormat.ORT_SPARSE_BLOCK_SPARSE))

    get_coo_data, get_csrc_data = as_coo_view, as_csrc_view
    get_blocksparse_data = as_blocksparse_view

    def to_cuda(self, ort_device: OrtDevice) -> NoReturn:
        """Raises NotImplemented, whatever `ort_device` is: no GPU operator could take it."""
        raise errors.HostOnly(_HOST_ONLY)

    def _get_c_tensor(self) -> SparseTensor:
        """Private in the official package, but libraries that are built on it call it."""
        return self

    def _in_format(self, wanted: OrtSparseFormat) -> SparseParts:
        if self.format is not wanted:
            raise errors.WrongKind(f"this tensor is {self.format.name}, and not {wanted.name}")
        return self._parts

    def __reduce__(self) -> str:
        raise TypeError("a SparseTensor cannot be pickled")

    def __repr__(self) -> str:
        return f"<SparseTensor {self.data_type()}{self.dense_shape()} {self.format.name}>"


def _shape_and_values(
    dense_shape: Any, values: Any, device: OrtDevice | None, is_flat: bool
) -> tuple[tuple[int, ...], TensorView]:
    if device is not None and OrtDevice(device).device_type() != OrtDevice.cpu():
        raise errors.HostOnly(_HOST_ONLY)
    shape = ranges.shape_of(_integers(dense_shape, "dense_shape").tolist())
    ranges.bounded(math.prod(shape), 0, 2**63 - 1, "the number of elements in dense_shape")
    tensor = as_tensor(values)
    tensor.prepare_host_access(writes=False)
    if is_flat and len(tensor.shape) != 1:
        raise errors.InvalidIndices(
            f"values must have one axis, and not shape {list(tensor.shape)}"
        )
    return shape, tensor


def _matrix(shape: tuple[int, ...]) -> tuple[int, ...]:
    if len(shape) != 2:
        raise errors.InvalidIndices(f"this format is for a matrix, and not for shape {list(shape)}")
    return shape


def _integers(given: Any, name: str) -> npt.NDArray[Any]:
    """A copy, so that no later change can undo a check."""
    import numpy as np

    arrays.refuse_masked(given)
    array = np.array(given)
    if array.size and array.dtype.kind not in "iu":
        raise DataTypeError(f"{name} must hold integers, and not {array.dtype}")
    return array.astype(np.int64, order="C", copy=False)


def _flat(indices: npt.NDArray[Any], count: int, name: str) -> npt.NDArray[Any]:
    if indices.size != count:
        raise errors.InvalidIndices(
            f"{name} must have {count} entries, and not shape {list(indices.shape)}"
        )
    return indices.reshape(count)


def _check_below(indices: npt.NDArray[Any], limit: Any, name: str) -> None:
    outside = indices[(indices < 0) | (indices >= limit)]
    if outside.size:
        raise errors.InvalidIndices(f"{name} has {outside[0]}, which is outside the tensor")


def _frozen(indices: npt.NDArray[Any], dtype: str) -> TensorView:
    return arrays.from_array(indices.astype(dtype, copy=False))._replace(readonly=True)
