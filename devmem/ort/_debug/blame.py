"""Follows each NaN and infinity of a run back to the node at which it began."""

from __future__ import annotations

from collections import Counter
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from devmem.dtypes import DataType
from devmem.ort._debug.taps import Site

_ELEMENTWISE = ("Add", "Sub", "Mul", "Div", "Pow", "Sum", "Cast")
"""These keep the share of a mask's elements that are -inf, unless they overflow."""
_POLES = ("Log", "Div", "Reciprocal")
"""An infinity from one of these is seldom an overflow. T5 takes the logarithm of 0 in each run."""


class Origin(NamedTuple):
    """Where bad values began. A mask's is the first node that passed it on."""

    order: int
    is_mask: bool
    site: Site
    dtype: DataType
    shape: tuple[int, ...]
    nans: int
    infinities: int
    bad_inputs: tuple[str, ...]
    iteration: int

    @property
    def suspicion(self) -> tuple[bool, int]:
        """Ranks those that came to nothing. The CPU may hide an overflow of float16."""
        is_pole = self.site.node is not None and self.site.node.operator in _POLES
        return self.dtype is DataType.FLOAT16 and not is_pole, -self.order


_precedence = attrgetter("is_mask", "order")


class _Bad(NamedTuple):
    """A tensor's latest value. `origin` is None for a constant, a weight or an input."""

    origin: Origin | None
    share: float
    is_masklike: bool
    """Whether its bad elements are all -inf."""


class Blame:
    """`see` takes each tensor of a run, and ends that at the first NaN.

    Attributes:
        of_nan: The origin of that NaN.
        unmasked: The likeliest fault among all origins but masks.
    """

    def __init__(self, nan_only: bool) -> None:
        self._nan_only, self._counts, self._seen = nan_only, Counter[str](), 0
        self._bad: dict[str, _Bad] = {}
        self._constants: dict[str, Origin] = {}
        self.of_nan: Origin | None = None
        self.unmasked: Origin | None = None

    def of(self, tensors: tuple[str, ...]) -> Origin | None:
        """The earliest origin of the bad values in those tensors."""
        bad = [it for it in tensors if it in self._bad]
        found = [self._bad[it].origin or self._constants.get(it) for it in bad]
        return min(filter(None, found), key=_precedence, default=None)

    def see(self, site: Site, array: Any) -> bool:
        name, node, dtype = site.tensor, site.node, DataType.of(array.dtype)
        self._counts[name] += 1
        self._seen += 1
        if is_finite(array):
            self._bad.pop(name, None)
            return False
        nans, infinities = int(np.isnan(array).sum()), int(np.isinf(array).sum())
        share = (nans + infinities) / array.size
        is_masklike = not (nans or (array[np.isinf(array)] > 0).any())
        inputs = {it: self._bad[it] for it in site.reads if it in self._bad}
        # Where a mask meets a NaN or +inf, it is those that count.
        causes = [it for it in inputs.values() if not it.is_masklike] or [*inputs.values()]
        origins = [it.origin for it in causes if it.origin]
        origin = min(origins, key=_precedence, default=None)
        if node and (nans or not self._nan_only):
            counts = nans, infinities, (*inputs,), self._counts[name] - 1
            own = Origin(self._seen, False, site, dtype, array.shape, *counts)
            had_masks = bool(causes) and causes[0].is_masklike
            grew = node.operator in _ELEMENTWISE and share > sum(it.share for it in causes) + 1e-12
            if node.operator in ("Constant", "ConstantOfShape"):
                self._constants[name] = own
            elif had_masks and is_masklike and not grew:
                origin = origin or own._replace(is_mask=True)
            elif not origin or origin.is_mask or (had_masks and grew):
                origin = own
                self.unmasked = max(self.unmasked or own, own, key=lambda it: it.suspicion)
            if nans and origin:
                self.of_nan = origin
        self._bad[name] = _Bad(origin, share, is_masklike)
        return self.of_nan is not None


def is_finite(array: Any) -> bool:
    return DataType.of(array.dtype).kind != "float" or bool(np.isfinite(array).all())
