"""The stand-in's `OrtValue`, and the other classes that differ in little but their errors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from devmem import ort, ranges
from devmem._discovery.loader import PathLike
from devmem.dtypes import DataType
from devmem.ort import capi
from devmem.ort._standin import COLLECTION, COMPILED, FLOAT8, errors, feeds


@errors.official(COLLECTION, errors.plain)
class OrtValue(ort.OrtValue):
    """A tensor on any device, or another value. `devmem.ort.OrtValue` explains each method."""

    __slots__ = ()

    _numpy_obj: Any = None

    @classmethod
    def ortvalue_from_numpy(
        cls, numpy_obj: Any, /, device_type: str = "cpu", device_id: int = 0, vendor_id: int = -1
    ) -> OrtValue:
        """Makes a value from the array `numpy_obj`. A mask is ignored.

        On the CPU it shares the array's memory. `device_type`, `device_id` and `vendor_id` may
        name another device to copy it to.
        """
        data = feeds.unmasked(numpy_obj)
        value = super().ortvalue_from_numpy(data, device_type, device_id, vendor_id)
        vars(value)["_numpy_obj"] = numpy_obj if device_type == "cpu" else None
        return value

    @classmethod
    def from_dlpack(cls, data: Any, /, is_bool_tensor: bool = False) -> OrtValue:
        """Shares the memory of `data`, a DLPack producer or capsule.

        `is_bool_tensor` takes its bytes as booleans, for a producer that has no such type.
        """
        value = super().from_dlpack(data)
        return value._retype(DataType.BOOL) if is_bool_tensor else value  # noqa: SLF001

    def numpy(self) -> Any:
        """The tensor as an array. That of float8e4m3fn is its bits, as uint8."""
        is_float8 = self.data_type() == FLOAT8
        return ort.OrtValue.numpy(OrtValue(self)._retype(DataType.UINT8) if is_float8 else self)  # noqa: SLF001

    def update_inplace(self, data: Any) -> None:
        """Overwrites the tensor with `data`, which has its dtype and size. A mask is ignored."""
        super().update_inplace(feeds.unmasked(data))

    def close(self) -> None:
        self._numpy_obj = None
        super().close()

    def __copy__(self) -> OrtValue:
        return OrtValue(self)


def adopted(values: Iterable[Any]) -> list[Any]:
    """Makes new OrtValues of `devmem.ort`'s the stand-in's."""
    values = list(values)
    for value in values:
        if type(value) is ort.OrtValue:
            value.__class__ = OrtValue
    return values


@errors.official(COMPILED, errors.plain)
class LoraAdapter(ort.LoraAdapter):
    """The weights of a LoRA adapter, for `RunOptions.add_active_adapter`."""

    __slots__ = ()


@errors.official(COLLECTION, errors.plain)
class AdapterFormat(ort.AdapterFormat):
    """The contents of a LoRA adapter's file."""

    @staticmethod
    def read_adapter(file_path: PathLike) -> AdapterFormat:
        """Reads the file at `file_path`."""
        adapter = AdapterFormat(ort.AdapterFormat.read_adapter(file_path))
        adopted(adapter.parameters.values())
        return adapter


@errors.official(COLLECTION, errors.usual)
class ModelCompiler(ort.ModelCompiler):
    """Compiles a model for some providers. `devmem.ort.ModelCompiler` explains its arguments."""


class OrtArenaCfg(ort.OrtArenaCfg):
    """The settings of an arena. The library checks the strategy, when the arena is made."""

    def __setattr__(self, name: str, value: int) -> None:
        if name == "arena_extend_strategy":
            vars(self)[name] = ranges.bounded(value, -1, ranges.MAX_INT, name)
        else:
            super().__setattr__(name, value)


def get_model_compatibility_for_ep_devices(
    ep_devices: Sequence[ort.OrtEpDevice], compatibility_info: str
) -> capi.OrtCompiledModelCompatibility:
    """Asks the provider of `ep_devices` about a model's `compatibility_info`."""
    if not isinstance(compatibility_info, str):
        raise TypeError(f"compatibility_info must be a str, not {compatibility_info!r}")
    ask = errors.raising(errors.plain, capi.get_model_compatibility_for_ep_devices)
    return ask(ep_devices, compatibility_info)
