"""Random sequences of calls on one session give what the official package gives for each.

Each call is repeated with fresh data of one shape, so that whatever the session caches comes into
play. Inputs are overwritten after a call, and earlier results are checked after every rule.
`test_differential_bits.py` has rounding, strings and maps.
"""

import asyncio
import functools
from collections import deque
from typing import NamedTuple, Optional

import numpy as np
import onnxruntime
import pytest
from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import tiny_models
from devmem import Buffer, ClosedError, DataType, MemoryType, mr, ort

pytestmark = pytest.mark.official

# The outputs, as each is declared. `kept` has N rows only while no row of x starts with a zero.
# `x` and `past` are inputs too, and `shifts` is a weight.
OUTPUTS = {
    "shifted": "float[N, 4]",
    "grown": "{T}[G, 4]",
    "same": "{T}[N, 4]",
    "x": "{T}[N, 4]",
    "kept": "{T}[N, 4]",
    "where": "int64[2, ?]",
    "past": "{T}[P, 4]",
    "shifts": "float[3]",
}
NODES = """<float[3] shifts = {10, 20, 30}, int64 zero = {0}> {
    floats = Cast<to = 1>(x)
    shift = Gather(shifts, index)
    shifted = Add(floats, shift)
    grown = Concat<axis = 0>(past, x)
    same = Identity(x)
    nonzero = Cast<to = 9>(floats)
    keep = Gather<axis = 1>(nonzero, zero)
    kept = Compress<axis = 0>(x, keep)
    where = NonZero(nonzero)
}"""
MODELS = {"plain": ("shifted", "grown"), "awkward": tuple(OUTPUTS)}
DATA_DEPENDENT = ("kept", "where")
DTYPES = ["float32", "float64", "float16", "int64", "uint8", "bool"]
LARGE = -1  # rows: as many as make x larger than 64 KiB


def open_session(package, outputs, dtype):
    element = DataType.of(dtype).onnx_name
    declared = ", ".join(f"{OUTPUTS[name].format(T=element)} {name}" for name in outputs)
    inputs = f"{element}[N, 4] x, {element}[P, 4] past, int64 index"
    options = package.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    model = tiny_models.build(f"g ({inputs}) => ({declared}) {NODES}")
    return package.InferenceSession(model, options, ["CPUExecutionProvider"])


official_session = functools.cache(functools.partial(open_session, onnxruntime))


# Each layout takes a private copy of an input, and shares that copy's memory if it can.


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


def unaligned(array):
    moved = np.empty(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def misaligned(array):
    """Aligned for its elements, but not for a vector of them."""
    return np.concatenate([np.zeros(1, array.dtype), array.ravel()])[1:].reshape(array.shape)


LAYOUTS = {
    "array": lambda it: it,
    "strided": lambda it: np.stack([it, it], axis=-1)[..., 0],
    "column-major": lambda it: it.copy(order="F"),
    "read-only": read_only,
    "unaligned": unaligned,
    "misaligned": misaligned,
    "byte-swapped": lambda it: it.astype(it.dtype.newbyteorder()),
    "list": lambda it: it.tolist() if 0 < it.size < 1000 else it,
    "list of arrays": lambda it: list(it) if it.ndim and 0 < len(it) < 1000 else it,
    "Buffer": Buffer.wrap,
    "OrtValue": ort.OrtValue.ortvalue_from_numpy,
}
ARRAYS = ("array",) * 3
FAULTS = {
    "unknown output": lambda names, feed: (["nothing"], feed),
    "unknown input": lambda names, feed: (names, {**feed, "nothing": feed["x"]}),
    "missing input": lambda names, feed: (names, {k: v for k, v in feed.items() if k != "x"}),
    "rank": lambda names, feed: (names, {**feed, "x": feed["x"].reshape(-1)}),
    "shape": lambda names, feed: (names, {**feed, "x": np.zeros((2, 2), feed["x"].dtype)}),
    "dtype": lambda names, feed: (names, {**feed, "x": feed["x"].astype(np.int16)}),
    "inside the model": lambda names, feed: (names, {**feed, "index": np.array(3, np.int64)}),
}


class Calls(NamedTuple):
    """A few calls that are alike but for their data. One of them may differ, or be a mistake."""

    rows: int
    names: Optional[list]  # positions among the model's outputs, which wrap around
    layouts: tuple  # of x, past and index
    twists: list  # one for each call
    reuses_memory: bool


layouts = st.just("array") | st.sampled_from(list(LAYOUTS))
outs = st.sampled_from(["all again", "all", "first"])
wraps = st.sampled_from(["array", "Buffer", "OrtValue"])
memories = st.sampled_from([None, None, MemoryType.CPU, mr.HostResource()])
twists = st.sampled_from(
    [*["zeros", "fed back", "inside the model"] * 3, "reordered", None, *FAULTS]
)
calls = st.builds(
    Calls,
    st.sampled_from([1, 1, 1, 2, 2, 0, 3, 100, LARGE, LARGE]),
    st.none() | st.lists(st.integers(0, len(OUTPUTS) - 1), min_size=1, max_size=3),
    st.just(ARRAYS) | st.tuples(layouts, layouts, layouts),
    st.builds(
        lambda before, twist, after: [None] * before + [twist] + [None] * after,
        st.sampled_from([0, 1, 4, 5]),
        twists,
        st.integers(0, 2),
    ),
    st.booleans(),
)


def as_array(result):
    return result.numpy() if isinstance(result, ort.OrtValue) else np.asarray(result)


def contents(result):
    array = as_array(result)
    return array.dtype, array.shape, array.tobytes()


def attempt(function, *args):
    """The results, or else the names of the exception's classes."""
    try:
        return function(*args)
    except Exception as error:
        return tuple(kind.__name__ for kind in type(error).__mro__)


while_open = precondition(lambda self: not self.session.closed)


class OneSession(RuleBasedStateMachine):
    def __init__(self, outputs):
        super().__init__()
        self.outputs, self.random, self.count = outputs, np.random.default_rng(0), 0
        self.earlier = deque(maxlen=24)  # results, each with what it must still hold
        self.memory = {}  # arrays that are used as inputs again and again
        self.session = self.binding = self.prepared = None
        self.steppers = deque(maxlen=2)

    @initialize(dtype=st.sampled_from(["float32"] * 3 + DTYPES))
    def load(self, dtype):
        self.dtype = np.dtype(dtype)
        self.session = open_session(ort, self.outputs, dtype)
        self.official = official_session(self.outputs, dtype)
        self.binding = self.session.io_binding()

    def teardown(self):
        for it in (self.session, self.binding, self.prepared, *self.steppers):
            if it is not None:
                (it[0] if isinstance(it, tuple) else it).close()
        self.earlier_results_stand()
        self.earlier.clear()

    # Making calls and checking them

    def data(self, rows, lowest=1):
        rows = 2**16 // (4 * self.dtype.itemsize) + 1 if rows == LARGE else rows
        return self.random.integers(lowest, 4, (rows, 4), np.uint8).astype(self.dtype)

    def feed(self, rows, twist):
        feed = {
            "x": self.data(rows, lowest=0 if twist == "zeros" else 1),
            "past": self.data(min(rows, 2)),
            "index": np.array(self.random.integers(3), np.int64),
        }
        return dict(reversed(feed.items())) if twist == "reordered" else feed

    def names(self, calls):
        return calls.names and [self.outputs[it % len(self.outputs)] for it in calls.names]

    def private_copy(self, name, array, reuse):
        if not reuse:
            return array.copy()
        copy = self.memory.setdefault((name, array.dtype, array.shape), array.copy())
        copy[...] = array
        return copy

    def compare(self, calls, run, oracle=None, *, omit=(), keep=True):
        """`run(names, feed, expected)` is devmem's side, and gets None if it should fail."""
        for twist in calls.twists:
            self.count += 1
            names, feed = self.names(calls), self.feed(calls.rows, twist)
            feed = {name: it for name, it in feed.items() if name not in omit}
            layout = dict(zip(("x", "past", "index"), calls.layouts))
            if twist in FAULTS and not (twist == "inside the model" and "index" in omit):
                (names, feed), layout = FAULTS[twist](names, feed), {}
            copies = {k: self.private_copy(k, v, calls.reuses_memory) for k, v in feed.items()}
            given = {k: LAYOUTS[layout.get(k, "array")](v) for k, v in copies.items()}
            for result, array in self.earlier if twist == "fed back" else ():
                if array.dtype == self.dtype and array.shape[1:] == (4,):
                    given["x"], feed["x"] = result, array

            expected = attempt(oracle or self.official.run, names, feed)
            if isinstance(expected, tuple):
                assert twist in FAULTS
                raised = attempt(run, names, given, None)
                assert "DevmemError" in raised
                assert expected[0] in raised
                continue
            results = run(names, given, expected)
            for copy in copies.values():
                copy[...] = 0
            assert list(map(contents, results)) == list(map(contents, expected))
            if keep:  # an output that is named twice may come back as one object
                distinct = dict(zip(names or range(len(results)), zip(results, expected)))
                self.earlier.extend((it, array.copy()) for it, array in distinct.values())

    @invariant()
    def earlier_results_stand(self):
        for result, array in self.earlier:
            assert contents(result) == contents(array)

    @precondition(lambda self: self.earlier)
    @rule(position=st.integers(1, 6))
    def overwrite_a_result(self, position):
        """It is the caller's, so this must reach no other result and no later call."""
        result, array = self.earlier[-min(position, len(self.earlier))]
        as_array(result)[...] = array[...] = 0

    # The ways to run

    @while_open
    @rule(calls=st.lists(calls, min_size=1, max_size=2))
    def run(self, calls):
        def run(names, feed, expected):
            results = self.session.run(names, feed)
            assert all(type(it) is np.ndarray and it.flags.writeable for it in results)
            return results

        for it in calls:
            self.compare(it, run)
            # Outputs whose shapes have held long enough to be trusted, and then change.
            self.compare(it._replace(layouts=ARRAYS, twists=[None] * 4 + ["zeros"] * 2), run)

    @while_open
    @rule(calls=calls, out=outs, wrap=wraps, memory=memories, with_options=st.booleans())
    def run_into_given_memory(self, calls, out, wrap, memory, with_options):
        self.run_by("run", calls, out, wrap, memory, with_options)

    @while_open
    @rule(calls=calls, memory=memories, with_options=st.booleans())
    def run_with_keywords(self, calls, memory, with_options):
        self.run_by("run", calls, None, None, memory, with_options)

    @while_open
    @rule(
        way=st.sampled_from(["timeout", "arun"]),
        calls=calls,
        out=st.none() | outs,
        memory=memories,
        with_options=st.booleans(),
    )
    def run_in_the_background(self, way, calls, out, memory, with_options):
        self.run_by(way, calls, out, "array", memory, with_options)

    def run_by(self, way, calls, out, wrap, memory, with_options):
        options = ort.RunOptions() if with_options else None

        def run(names, feed, expected):
            wanted = list(zip(names or self.outputs, expected or ()))[
                : 1 if out == "first" else None
            ]
            places = {
                name: LAYOUTS[wrap](
                    self.private_copy((name,), np.zeros_like(it), out == "all again")
                )
                for name, it in (wanted if out else ())
            }
            keywords = {"out": places or None, "output_memory": memory}
            if way == "arun":
                results = asyncio.run(self.session.arun(names, feed, options, **keywords))
            else:
                timeout = 60 if way == "timeout" else None
                results = self.session.run(names, feed, options, timeout=timeout, **keywords)
            for name, result in zip(names or self.outputs, results):
                if name in places:
                    assert result is places[name]
                else:
                    assert type(result) is (np.ndarray if memory is None else Buffer)
            return results

        self.compare(calls, run, keep=out != "all again")

    @while_open
    @rule(calls=calls)
    def run_with_ort_values(self, calls):
        def run(names, feed, expected):
            results = self.session.run_with_ort_values(names, feed)
            assert all(type(it) is ort.OrtValue for it in results)
            return results

        self.compare(calls._replace(layouts=("OrtValue",) * 3), run)

    @while_open
    @rule(calls=calls, into_memory=st.booleans(), rebinds=st.booleans(), copies=st.booleans())
    def run_with_iobinding(self, calls, into_memory, rebinds, copies):
        binding, bound = self.binding, []

        def run(names, feed, expected):
            names = names or self.outputs
            if expected is None:
                binding.clear_binding_inputs()
            for name, value in feed.items():
                binding.bind_cpu_input(name, value)
            if not bound or bound[-1] != names:
                binding.clear_binding_outputs()
                bound.append(names)
                for name in names:
                    binding.bind_output(name)
            elif rebinds:
                binding.bind_output(names[-1])
            if into_memory and expected is None:
                binding.bind_output(names[0])
            elif into_memory:
                binding.bind_ortvalue_output(names[0], ort.OrtValue(np.zeros_like(expected[0])))
            self.session.run_with_iobinding(binding)
            results = binding.copy_outputs_to_cpu() if copies else binding.get_outputs()
            by_name = dict(zip(dict.fromkeys(names), results))
            return [by_name[name] for name in names]

        self.compare(calls, run)

    @while_open
    @rule(calls=calls, wrap=st.sampled_from(["array", "Buffer"]))
    def prepare(self, calls, wrap):
        inputs = self.feed(calls.rows, None)
        names = [it for it in self.names(calls) or self.outputs if it not in DATA_DEPENDENT]
        names = list(dict.fromkeys(names or ["shifted"]))
        outputs = dict(zip(names, map(np.zeros_like, self.official.run(names, inputs))))
        sides = ({k: LAYOUTS[wrap](v) for k, v in it.items()} for it in (inputs, outputs))
        self.prepared = self.session.prepare(*sides), inputs, outputs
        self.call_prepared(fails=False)

    @precondition(lambda self: self.prepared)
    @rule(fails=st.booleans())
    def call_prepared(self, fails):
        call, inputs, outputs = self.prepared
        if fails:
            inputs["index"][...] = 3
            assert attempt(self.official.run, list(outputs), inputs)[0] in attempt(call)
        for name, array in self.feed(len(inputs["x"]), "zeros").items():
            inputs[name][...] = self.data(len(inputs[name])) if name == "past" else array
        expected = list(map(contents, self.official.run(list(outputs), inputs)))
        call()
        assert list(map(contents, outputs.values())) == expected

    # Steppers. Each is kept with the output that it carries, its initial values and its state.

    @while_open
    @rule(
        carried=st.sampled_from(["grown", "grown", "same", "x", "kept", "past"]),
        rows=st.sampled_from([0, 1, LARGE]),
        layout=layouts,
        has_constant=st.booleans(),
        calls=calls,
    )
    def make_stepper(self, carried, rows, layout, has_constant, calls):
        carried = carried if carried in self.outputs else "grown"
        initial = {"past": self.data(rows)}
        if has_constant:
            initial["index"] = np.array(1, np.int64)
        past = initial["past"].copy()
        stepper = self.session.stepper(
            carry={carried: "past"},
            initial={"past": LAYOUTS[layout](past)},
            constants={"index": 1} if has_constant else None,
        )
        past[...] = 0
        self.steppers.append((stepper, carried, initial, dict(initial)))
        self.step(-1, calls)

    @precondition(lambda self: self.steppers)
    @rule(which=st.sampled_from([0, -1]), calls=calls)
    def step(self, which, calls):
        stepper, carried, _, state = self.steppers[which]

        def oracle(names, feed):
            names = names or [it for it in self.outputs if it != carried]
            # An older official package does not keep alive an input that it returns.
            results = [it.copy() for it in self.official.run(names, {**feed, **state})]
            (past,) = self.official.run([carried], {**feed, **state})
            state["past"] = past.copy()
            return results

        def step(names, feed, expected):
            timeout = 60 if self.count % 7 == 0 else None
            return stepper.step(feed, output_names=names, timeout=timeout)

        self.compare(calls, step, oracle, omit=set(state))

    @precondition(lambda self: self.steppers)
    @rule(which=st.sampled_from([0, -1]), then=st.sampled_from([None, "reset", "close"]))
    def read_state(self, which, then):
        stepper, _, initial, state = self.steppers[which]
        ((name, result),) = stepper.state().items()
        assert (name, contents(result)) == ("past", contents(state["past"]))
        self.earlier.append((result, state["past"].copy()))
        if then == "reset":
            stepper.reset()
            state.update(initial)
        elif then == "close":
            del self.steppers[which]
            stepper.close()
            with pytest.raises(ClosedError):
                stepper.step({})

    # Letting go

    @rule()
    def trim(self):
        if self.session.closed:
            with pytest.raises(ClosedError):
                self.session.trim()
        else:
            self.session.trim()

    @while_open
    @precondition(lambda self: self.earlier)
    @rule()
    def close_all_but_the_session(self):
        self.binding.close()
        self.binding = self.session.io_binding()
        if self.prepared:
            self.prepared[0].close()
            with pytest.raises(ClosedError):
                self.prepared[0]()
            self.prepared = None
        for result, _ in self.earlier:
            if not isinstance(result, np.ndarray):
                result.close()
        self.earlier.clear()

    @precondition(lambda self: self.count > 50)
    @rule()
    def close_the_session(self):
        """Its results, prepared calls and steppers go on."""
        self.session.close()
        with pytest.raises(ClosedError):
            self.session.run(None, self.feed(1, None))


@pytest.mark.parametrize("model", MODELS)
def test_any_sequence_of_calls_gives_the_official_packages_results(model):
    machine = seed(model)(lambda: OneSession(MODELS[model]))
    run_state_machine_as_test(machine, settings=settings(max_examples=40, stateful_step_count=25))
