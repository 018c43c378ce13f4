"""Look inside a run: see each tensor, find the first NaN, time each node, or compare two models.

>>> import numpy as np
>>> from devmem.ort import debug
>>> x = np.array([[1, 2, 3, 3e38]], dtype=np.float32)
>>> found = debug.find_nonfinite("double.onnx", {"x": x})  # y = x + x
>>> found.op_type, found.tensor, found.infinities
('Add', 'y', 1)

Each function takes a model as a path, as bytes or as an InferenceSession, and a feed as `run` does.
A session brings its own options and providers. All but `profile` load the model again with no
optimisation, so that its nodes are those of the file, which must be in the ONNX format.
"""

from __future__ import annotations

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Callable, NamedTuple, Union

import numpy as np

from devmem import ranges
from devmem._core.blocks import contextmanager
from devmem._core.diagnose import about
from devmem.dtypes import DataType
from devmem.errors import DataTypeError, OrtError
from devmem.ort._debug import profiles
from devmem.ort._debug.blame import Blame
from devmem.ort._debug.differences import Distance, Spool
from devmem.ort._debug.recipes import recipe_of
from devmem.ort._debug.taps import Site, Tapped
from devmem.ort._load.provider_options import Provider
from devmem.ort._onnx.model_file import ModelSource
from devmem.ort._run.model import pairs
from devmem.ort.errors import Fail, InvalidValue
from devmem.ort.session import InferenceSession
from devmem.ort.session_options import SessionOptions

__all__ = [
    "Difference",
    "Node",
    "NonFinite",
    "Timing",
    "compare",
    "find_nonfinite",
    "profile",
    "watch",
]

_Model = Union[ModelSource, InferenceSession]


class Node(str):
    """A node's name. One that has none is called by its type and position, such as "Add_3".

    Attributes:
        op_type: Its type, such as "MatMul".
        inputs: The names of the tensors that it takes.
    """

    op_type: str
    inputs: tuple[str, ...]


class NonFinite(NamedTuple):
    """A tensor that holds a NaN or an infinity.

    Attributes:
        node, op_type: The name and the type of the node that made it.
        tensor, dtype, shape: Its name, its DataType and its shape.
        nans, infinities: How many of its elements are each.
        bad_inputs: The node's inputs that had either already, such as a weight or one of the
            model's inputs. If there are none, the node itself is the cause.
        iteration: How many times the tensor had been made before, by a loop.
        spreads: Whether a NaN or an infinite output came of it, or the run then failed.
    """

    node: str
    op_type: str
    tensor: str
    dtype: DataType
    shape: tuple[int, ...]
    nans: int
    infinities: int
    bad_inputs: tuple[str, ...]
    iteration: int
    spreads: bool


class Timing(NamedTuple):
    """The time that one node takes in a run.

    Attributes:
        node, op_type: Its name and type after optimisation, which fuses and renames nodes.
        provider: The execution provider that ran it.
        seconds: The median of the runs. That of a loop or a branch leaves out the nodes inside it.
        calls: How many times a run executes it, on average.
    """

    node: str
    op_type: str
    provider: str
    seconds: float
    calls: float


class Difference(NamedTuple):
    """How far a tensor of the second model is from the tensor of that name in the first.

    The figures are infinite if the two differ in shape, in how often a loop makes them, or in
    where they have NaNs and infinities. Strings differ by 0 or 1.

    Attributes:
        node, op_type: The name and the type of the node that makes it in the first model.
        tensor: Its name.
        largest: The largest absolute difference of an element.
        relative: The Euclidean norm of the difference, over that of the first tensor, less any
            mask below -1e30.
        added: `relative`, less the largest of the compared tensors that this one is computed
            from. It is high where the models part, and near 0 or below where they had parted.
    """

    node: str
    op_type: str
    tensor: str
    largest: float
    relative: float
    added: float


def watch(
    model: _Model,
    feed: Mapping[str, Any],
    hook: Callable[[Node, str, Any], object],
    *,
    sess_options: SessionOptions | None = None,
    providers: Sequence[Provider] | None = None,
) -> list[Any]:
    """Runs `model` on `feed`, shows each tensor to `hook` as it is made, and returns the outputs.

    `hook(node, name, array)` gets a Node, the tensor's name and a copy, which it may keep. It sees
    inside loops and branches, at each iteration, and has seen all that came before a node that
    fails. If it raises, the run ends with that exception. `sess_options` and `providers` are as for
    an InferenceSession.
    """
    if not callable(hook):
        raise DataTypeError(f"hook must be a function, not {hook!r}")

    def see(site: Site, array: Any) -> None:
        if site.node:
            node = Node(site.node.name)
            node.op_type, node.inputs = site.node.op_type, (*filter(None, site.node.inputs),)
            hook(node, site.tensor, array)

    return Tapped(recipe_of(model, sess_options, providers)).run(feed, see) or []


def find_nonfinite(
    model: _Model,
    feed: Mapping[str, Any],
    *,
    nan_only: bool = False,
    sess_options: SessionOptions | None = None,
    providers: Sequence[Provider] | None = None,
) -> NonFinite | None:
    """Runs `model` on `feed`, and finds the node at which NaNs or infinities begin, if any does.

    The run ends at the first NaN, which is followed back through any infinities that led to it.
    So is an infinite output. Failing those, the record is of an infinity that came to nothing, but
    never of a mask: -inf from a constant, a weight or an input. A float16 tensor is infinite if it
    overflows that type, even where the CPU computes in float32 and gives a finite result.

    With `nan_only`, no infinity counts. `sess_options` and `providers` are as for a session.
    """
    blame, tapped = Blame(nan_only), Tapped(recipe_of(model, sess_options, providers), sources=True)
    try:
        tapped.run(feed, blame.see)
        harmful = blame.of_nan or blame.of(tapped.results)
    except OrtError:  # which an infinity may have caused
        if not (harmful := blame.unmasked):
            raise
    if not (origin := harmful or blame.unmasked):
        return None
    _, _, (tensor, node, _), *described = origin
    assert node
    return NonFinite._make((node.name, node.op_type, tensor, *described, harmful is not None))


def profile(
    model: _Model,
    feed: Mapping[str, Any],
    *,
    runs: int = 5,
    sess_options: SessionOptions | None = None,
    providers: Sequence[Provider] | None = None,
) -> list[Timing]:
    """Times each node of `model` over `runs` runs on `feed`, after one more. The slowest is first.

    The profiler holds a million events, and only the runs that it has whole are counted. On a GPU
    it times a kernel's launch, and not its work.

    From ONNX Runtime 1.25 a session is profiled as it is, and before that a copy of it is loaded.
    `sess_options` and `providers` are as for an InferenceSession.
    """
    runs = ranges.bounded(runs, 1, ranges.MAX_INT, "runs")
    traced = profiles.trace(model, feed, runs, sess_options, providers)
    if not (runs := len(traced)):
        raise Fail("a run executes more nodes than the library's profiler can record")
    # For each node, the microseconds and the number of its calls in each run.
    totals = defaultdict[tuple[str, str, str], Any](lambda: np.zeros((2, runs)))
    for run, calls in enumerate(traced):
        for call in calls:
            totals[call[:3]][:, run] += call.microseconds, 1
    timings = [
        Timing(*key, float(np.median(times)) / 1e6, float(counts.mean()))
        for key, (times, counts) in totals.items()
    ]
    return sorted(timings, key=lambda it: -it.seconds)


def compare(
    model_a: _Model,
    model_b: _Model,
    feed: Mapping[str, Any],
    *,
    sess_options: SessionOptions | None = None,
    providers: Sequence[Provider] | None = None,
) -> list[Difference]:
    """Runs both models on `feed`, and measures each tensor that both make under the same name.

    The records are in the order in which `model_a` makes them, and leave out weights and constants.
    `model_b` gets those of the inputs that it has, and a float array in its own precision. The
    first run's tensors are kept in a temporary file meanwhile, which needs room for them all. A
    loop's iterations are paired in order. `sess_options` and `providers` serve both, as for an
    InferenceSession.
    """
    first = Tapped(recipe_of(model_a, sess_options, providers))
    names = {it.tensor for it in first.sites if not it.node or it.node.operator != "Constant"}
    with _about_b():
        second = Tapped(recipe_of(model_b, sess_options, providers), only=names)
    shared = {it.tensor for it in second.sites}
    if not shared:
        raise InvalidValue("the two models make no tensor of the same name")
    second_feed = _feed_for(second.session, feed)
    made: dict[str, Site] = {}
    distances = defaultdict[str, Distance](Distance)

    with tempfile.TemporaryFile() as file:
        spool = Spool(file)

        def keep(site: Site, array: Any) -> None:
            made.setdefault(site.tensor, site)
            if site.tensor in shared:
                spool.put(site.tensor, array)

        first.run(feed, keep)
        with _about_b():
            second.run(
                second_feed, lambda it, b: distances[it.tensor].add(spool.take(it.tensor), b)
            )
        for name in distances:
            if (left_over := spool.take(name)) is not None:
                distances[name].add(None, left_over)

    records, inherited = [], dict[str, float]()
    for name, site in made.items():
        inherited[name] = before = max((inherited.get(it, 0.0) for it in site.reads), default=0.0)
        if name in distances:
            inherited[name] = relative = distances[name].relative
        if name in distances and site.node:
            figures = (
                distances[name].largest,
                relative,
                0.0 if relative == before else relative - before,
            )
            records.append(Difference(site.node.name, site.node.op_type, name, *figures))
    return records


@contextmanager
def _about_b() -> Iterator[None]:
    try:
        yield
    except OrtError as error:
        about("the second model", error)
        raise


def _feed_for(session: InferenceSession, feed: Mapping[str, Any]) -> dict[str, Any]:
    dtypes = {
        it.name: it.dtype for it in session.get_inputs() + session.get_overridable_initializers()
    }
    taken = {name: it for name, it in pairs(feed) if name in dtypes}
    for name, value in taken.items():
        dtype = dtypes[name]
        given = DataType.of(value.dtype) if isinstance(value, np.ndarray) else None
        if dtype and given and dtype.kind == given.kind == "float":
            with np.errstate(over="ignore"):  # which the comparison will show
                taken[name] = value.astype(dtype.numpy_dtype, copy=False)
    return taken
