"""`OrtValueVector`: the list in which the official package's compiled module passes values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Callable

from devmem.ort.errors import InvalidValue
from devmem.ort.ortvalue import OrtValue


class OrtValueVector(list[OrtValue]):
    """A list of OrtValues, for `run_with_ortvaluevector`. Its values cannot be pickled."""

    def push_back(self, dlpack_tensor: Any) -> None:
        """Appends `dlpack_tensor`, a capsule, a producer or an OrtValue. Its memory is shared."""
        is_value = isinstance(dlpack_tensor, OrtValue)
        self.append(dlpack_tensor if is_value else OrtValue.from_dlpack(dlpack_tensor))

    def push_back_batch(
        self,
        torch_tensors: Sequence[Any],
        data_ptrs: Sequence[int],
        element_types: Sequence[Any],
        shapes: Sequence[Sequence[int]],
        devices: Sequence[Any],
    ) -> None:
        """Appends each of `torch_tensors`, whose memory is shared and kept alive.

        A tensor describes itself, so `element_types` and `devices` are not read. Raises
        InvalidArgument, and appends nothing, if `data_ptrs` or `shapes` say anything else.
        """
        values = [OrtValue(it) for it in torch_tensors]
        described = [(address, list(shape)) for address, shape in zip(data_ptrs, shapes)]
        if described != [(it.data_ptr(), it.shape()) for it in values]:
            raise InvalidValue("data_ptrs and shapes must be those of the tensors")
        self.extend(values)

    def element_type_at(self, idx: int) -> int:
        """ONNX's number for the dtype of value `idx`."""
        return self[idx].element_type()

    def dlpack_at(self, idx: int) -> object:
        """A DLPack capsule that shares the memory of value `idx`."""
        return self[idx].to_dlpack()

    def to_dlpacks(self, to_tensor: Callable[[Any], Any] | None) -> list[Any]:
        """A DLPack capsule for each value, or what the function `to_tensor` makes of it."""
        capsules = [it.to_dlpack() for it in self]
        return capsules if to_tensor is None else list(map(to_tensor, capsules))

    def reserve(self, count: int) -> None:
        """Changes nothing, whatever `count` is: a list sizes itself."""

    def shrink_to_fit(self) -> None:
        """Changes nothing: a list sizes itself."""
