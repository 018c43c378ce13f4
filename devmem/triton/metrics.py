"""Metrics of your own, which appear among the server's."""

from __future__ import annotations

import enum
import threading
import weakref
from collections.abc import Mapping
from ctypes import c_double

from devmem import ranges
from devmem.handle import Handle, RuntimeObject
from devmem.triton.api import LIBRARY, c_string
from devmem.triton.errors import InvalidArgumentError
from devmem_raw import tritonserver as raw


class MetricFormat(enum.IntEnum):
    PROMETHEUS = raw.TRITONSERVER_METRIC_PROMETHEUS


class MetricKind(enum.IntEnum):
    COUNTER = raw.TRITONSERVER_METRIC_KIND_COUNTER
    GAUGE = raw.TRITONSERVER_METRIC_KIND_GAUGE


_FAMILIES: weakref.WeakValueDictionary[str, Handle] = weakref.WeakValueDictionary()
_LOCK = threading.Lock()


class MetricFamily(RuntimeObject[Handle]):
    """Those with one name are the same family."""

    __slots__ = ()

    def __init__(self, kind: MetricKind, name: str, description: str) -> None:
        texts = c_string(name, "name"), c_string(description, "description")
        kind = ranges.member_of(MetricKind, kind, "kind")
        with _LOCK:  # two native families would share their series, and each would free them
            family = _FAMILIES.get(name)
            if family is None:
                family = LIBRARY.get().new("MetricFamily", kind, *texts)
                vars(family)["kind"], _FAMILIES[name] = kind, family
        if vars(family)["kind"] is not kind:
            raise InvalidArgumentError(f"{name!r} is a {vars(family)['kind'].name} already")
        super().__init__(family)


class Metric(RuntimeObject[Handle]):
    """It keeps its family alive."""

    __slots__ = ()

    def __init__(self, family: MetricFamily, labels: Mapping[str, str] | None = None) -> None:
        api, parent = LIBRARY.get(), MetricFamily._use(family)
        given = api.parameters(labels or {})
        super().__init__(api.new("Metric", parent, given, len(given), keep=parent))

    def value(self) -> float:
        api = LIBRARY.get()
        return float(api.get(c_double, api.MetricValue, self._use()))

    def increment(self, amount: float) -> None:
        LIBRARY.get().MetricIncrement(self._use(), float(amount))

    def set_value(self, value: float) -> None:
        """For a gauge."""
        LIBRARY.get().MetricSet(self._use(), float(value))
