"""The official package's compiled forms of a bound run, which name devices by OrtDevice."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from devmem.ort.binding import IOBinding
from devmem.ort.device import OrtDevice
from devmem.ort.errors import InvalidValue
from devmem.ort.value_vector import OrtValueVector


class SessionIOBinding(IOBinding):
    """An IOBinding whose methods take the arguments of the compiled module's class."""

    def bind_input(self, name: str, source: Any, *place: Any) -> None:
        """Binds the input `name` to `source`, as `bind_cpu_input` does.

        Or `source` is an OrtDevice, followed by an element type, a shape and an unchecked address.
        """
        if place:
            super().bind_input(name, source, 0, *place)
        else:
            self.bind_cpu_input(name, source)

    def bind_output(self, name: str, device: OrtDevice, *place: Any) -> None:  # type: ignore[override]
        """Has the output `name` allocated on `device`.

        Or it is written to the element type, shape and unchecked address that follow.
        """
        super().bind_output(name, device, 0, *place)

    def get_outputs(self) -> OrtValueVector:
        """The results of the last run, in the order that they were bound. Nothing is copied."""
        return OrtValueVector(super().get_outputs())


def bind_vectors(
    binding: IOBinding,
    feed_names: Sequence[str],
    feeds: Sequence[Any],
    fetch_names: Sequence[str],
    fetches: Sequence[Any],
    fetch_devices: Sequence[OrtDevice],
) -> None:
    """For devmem's own modules: binds the arguments of `run_with_ortvaluevector`."""
    if len(feed_names) != len(feeds):
        raise InvalidValue(f"there are {len(feed_names)} feed_names and {len(feeds)} feeds")
    if not {len(fetches), len(fetch_devices)} <= {0, len(fetch_names)}:
        raise InvalidValue("fetches and fetch_devices are each empty, or as long as fetch_names")
    for name, value in zip(feed_names, feeds):
        binding.bind_ortvalue_input(name, value)
    for index, name in enumerate(fetch_names):
        if fetches and fetches[index].is_tensor():
            binding.bind_ortvalue_output(name, fetches[index])
        else:
            binding.bind_output(name, fetch_devices[index] if fetch_devices else "cpu")
