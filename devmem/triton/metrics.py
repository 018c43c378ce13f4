"""Metrics of your own, which appear among the server's."""

from __future__ import annotations

import enum
from collections.abc import Mapping
from ctypes import byref, c_double
from typing import Any, Callable, NamedTuple

from devmem import ranges
from devmem._core.handle import Handle, RuntimeObject, state_of
from devmem._core.locks import GlobalLock
from devmem.triton._api import LIBRARY, c_string
from devmem.triton.errors import InvalidArgumentError, InvalidType
from devmem_raw import tritonserver as raw


class MetricFormat(enum.IntEnum):
    """The text format of `Server.metrics`."""

    PROMETHEUS = raw.TRITONSERVER_METRIC_PROMETHEUS


class MetricKind(enum.IntEnum):
    """Whether a metric only grows (a counter), or can take any value (a gauge)."""

    COUNTER = raw.TRITONSERVER_METRIC_KIND_COUNTER
    GAUGE = raw.TRITONSERVER_METRIC_KIND_GAUGE


_TRITONS_OWN = tuple(
    f"nv_{it}_" for it in ("cache", "cpu", "energy", "gpu", "inference", "model", "pinned")
)


class _Family(NamedTuple):
    kind: MetricKind
    address: int


_FAMILIES: dict[str, _Family] = {}
"""The one native family of each name, which like the library's entry for it is never deleted.
Metrics with the same labels share a series, which two families of one name would each free."""
_REGISTRY = GlobalLock()
"""Held to make or delete a family or a metric."""


def _delete_metric(address: int) -> None:
    with _REGISTRY.lock:  # needed: a family counts its users with no lock
        LIBRARY.get().MetricDelete(address)


class MetricFamily(RuntimeObject[_Family]):
    """A named group of `Metric`s, which appears in every server's `metrics()`.

    Families with the same name are one family, whose kind and description are the first one's for
    the life of the process. Any thread may make and drop families and metrics.

    Args:
        kind: Whether its metrics are counters or gauges.
        name: Its name in the report.
        description: Its help text in the report.

    Raises:
        InvalidArgumentError: A family of the other kind has had that name, or it begins as Triton's
            own do, such as with "nv_inference_".
    """

    __slots__ = ()

    def __init__(self, kind: MetricKind, name: str, description: str) -> None:
        texts = c_string(name, "name"), c_string(description, "description")
        api, kind = LIBRARY.get(), ranges.member_of(MetricKind, kind, "kind")
        if name.startswith(_TRITONS_OWN):  # dropping a metric could free a series that it writes
            raise InvalidArgumentError(f"{name!r} begins as Triton's own metrics do: rename it")
        with _REGISTRY.lock:
            family = _FAMILIES.get(name)
            if family is None:
                address = api.new("MetricFamily", kind, *texts).disown()
                family = _FAMILIES[name] = _Family(kind, address)
        if family.kind is not kind:
            raise InvalidArgumentError(f"{name!r} is a {family.kind.name} already")
        super().__init__(family)


class _Reading(float):
    """A metric's value, which can also be called to read it again."""

    read: Callable[[], float]

    def __call__(self) -> float:
        return self.read()

    def __reduce__(self) -> tuple[Any, ...]:
        return float, (float(self),)


class Metric(RuntimeObject[Handle]):
    """One counter or gauge in `family`, told from the others by its `labels`.

    It starts at 0, and is reported until it is closed or dropped. Metrics with the same family and
    labels share their value.
    """

    __slots__ = ("_kind",)

    def __init__(self, family: MetricFamily, labels: Mapping[str, str] | None = None) -> None:
        if not isinstance(family, MetricFamily):
            raise InvalidType(f"family must be a MetricFamily, not {type(family).__name__}")
        api, (self._kind, parent) = LIBRARY.get(), state_of(family)
        given, handle = api.parameters(labels or {}), Handle(_delete_metric)
        with _REGISTRY.lock:  # needed: as for deleting one
            api.MetricNew(byref(handle), parent, given, len(given))
        super().__init__(handle)

    def __getattribute__(self, name: str) -> Any:
        found = super().__getattribute__(name)
        if name != "value" or not callable(found):
            return found
        reading = _Reading(found())  # the official package has a property where this has a method
        reading.read = found
        return reading

    @property
    def kind(self) -> MetricKind:
        """Whether it is a counter or a gauge."""
        return self._kind

    def value(self) -> float:
        """The current value. `metric.value`, with no call, is that number too."""
        api = LIBRARY.get()
        return float(api.get(c_double, api.MetricValue, self._use()))

    def increment(self, amount: float) -> None:
        """Adds `amount`. For a counter, a negative one raises TritonError."""
        LIBRARY.get().MetricIncrement(self._use(), float(amount))

    def set_value(self, value: float) -> None:
        """Sets a gauge to `value`. For a counter this raises TritonError."""
        LIBRARY.get().MetricSet(self._use(), float(value))
