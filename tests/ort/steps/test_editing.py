"""`select`, `truncate`, `fork`, `reset(state)` and `once`."""

import gc

import numpy as np
import pytest

import tiny_models
from devmem import ClosedError, DataTypeError, RangeError, ort
from devmem._core.handle import state_of
from tests.ort.test_lifetimes import PRELUDE
from tests.support import run_python

# `kept` is for `once`. `count` has no rows, and `sum` does not grow.
LOG = """g (float[B, 1] x, float[B, T] log, float[B, 1] sum, float[B, 1] kept, int64 count)
    => (float[B, 1] y, float[B, U] log2, float[B, 1] sum2, float[B, 1] kept2, int64 count2) {
    y = Add(x, kept)
    log2 = Concat<axis = 1>(log, x)
    sum2 = Add(sum, x)
    kept2 = Neg(x)
    one = Constant<value_int = 1>()
    count2 = Add(count, one)
}"""
CARRY, ONCE = {"log2": "log", "sum2": "sum", "count2": "count"}, {"kept2": "kept"}
START = {"log": np.zeros((3, 0), "f4"), "sum": [[0]] * 3, "kept": [[0]] * 3, "count": 0}


@pytest.fixture
def new(load):
    session = load(LOG)
    return lambda **more: session.stepper(CARRY, START, once=ONCE, **more)


@pytest.fixture
def stepper(new):
    with new() as stepper:
        step(stepper, 1, 2, 3), step(stepper, 10, 20, 30)
        yield stepper


def step(stepper, *column):
    return stepper.step({"x": [[it] for it in column]})[0].ravel().tolist()


def lists(stepper):
    return {name: it.tolist() for name, it in stepper.state().items()}


def test_once_is_taken_from_the_first_step_after_the_start_or_a_reset(new):
    stepper = new()
    assert [step(stepper, 1, 2, 3), step(stepper, 5, 5, 5)] == [[1, 2, 3], [4, 3, 2]]
    assert stepper.step({"x": [[7]] * 3}, ["kept2"])[0].tolist() == [[-1], [-2], [-3]]
    stepper.reset()
    assert [step(stepper, 2, 2, 2), step(stepper, 5, 5, 5)] == [[2, 2, 2], [3, 3, 3]]


def test_a_state_remembers_whether_once_has_been_taken(new, stepper):
    fresh = new()
    before, after = fresh.state(), stepper.state()
    fresh.reset(after), stepper.reset(before)
    after["kept"][:] = 99
    assert [step(fresh, 5, 5, 5), step(fresh, 0, 0, 0)] == [[4, 3, 2], [-1, -2, -3]]
    assert [step(stepper, 5, 5, 5), step(stepper, 0, 0, 0)] == [[5, 5, 5], [-5, -5, -5]]


def test_a_state_as_initial_goes_on_as_its_stepper_would(load, new, stepper):
    fresh = new()
    fresh.select([0, 1])
    for it, column in ((stepper, [5, 5, 5]), (fresh, [5, 5])):
        other = load(LOG).stepper(CARRY, it.state(), once=ONCE)
        assert [step(other, *column) for _ in "12"] == [step(it, *column) for _ in "12"]


@pytest.mark.parametrize("rows", [[2, 0, 0], [1, 2, 0], [1], (0, 0, 1, 2), np.int32([1, 0, 2]), []])
def test_select_takes_rows_of_every_value_that_has_them(stepper, rows):
    before = stepper.state()
    stepper.select(rows)
    expected = {k: v[np.array(rows, int)] if v.ndim else v for k, v in before.items()}
    np.testing.assert_equal(stepper.state(), expected)
    if len(rows):
        assert step(stepper, *[0] * len(rows)) == [-1 - it for it in rows]


def test_once_stays_where_it_is_while_its_rows_keep_their_values(new):
    def address(stepper):
        return state_of(stepper).state.once.item("kept").address

    stepper = new()
    step(stepper, 4, 4, 5)
    fork = stepper.fork()  # so that any change would need new memory
    for rows in ([1, 0, 2], [0, 0, 2], [1, 1, 2]):
        stepper.select(rows)
        assert address(stepper) == address(fork)
    stepper.select([0, 2, 2])
    assert (lists(stepper)["kept"], lists(fork)["kept"]) == ([[-4], [-5], [-5]], [[-4], [-4], [-5]])


def test_truncate_cuts_only_what_grows(stepper):
    stepper.truncate(1)
    step(stepper, 7, 8, 9)
    assert lists(stepper) == {
        "log": [[1, 7], [2, 8], [3, 9]],
        "sum": [[18], [30], [42]],
        "count": 3,
        "kept": [[-1], [-2], [-3]],
    }


@pytest.mark.parametrize(
    ("past", "present", "steps"),
    [("B, T", "B, U", 0), ("B, T", "B, T", 1), ("?, ?", "?, ?", 1), ("B, T", "C, T", 1)],
)
def test_the_growing_axis_is_found_however_it_is_declared(load, past, present, steps):
    graph = f"""g (float[{past}] a, float[2, 1] x) => (float[{present}] b)
        {{ b = Concat<axis = 1>(a, x) }}"""
    stepper = load(graph).stepper({"b": "a"}, {"a": [[1, 2], [3, 4]]})
    for _ in range(steps):
        stepper.step({"x": [[0], [0]]})
    stepper.reset(stepper.state())
    stepper.truncate(1)
    assert lists(stepper) == {"a": [[1], [3]]}


@pytest.mark.parametrize("kind", ["float[B, 1]", "float[?, ?]"])
def test_rows_that_a_step_adds_by_broadcasting_are_not_growth(load, kind):
    session = load(f"g ({kind} a, {kind} x) => ({kind} b) {{ b = Add(a, x) }}")
    stepper = session.stepper({"b": "a"}, {"a": [[1]]}, capacity=2)
    stepper.step({"x": [[1]] * 3})
    with pytest.raises(ort.InvalidArgument, match="nothing to truncate"):
        stepper.truncate(1)


@pytest.mark.parametrize(
    ("method", "argument", "error", "words"),
    [
        ("select", [0, 3], RangeError, "3 rows, and so no row 3"),
        ("select", [1, 0, -1], RangeError, "no row -1"),
        ("select", np.array([True, False, True]), DataTypeError, "flatnonzero"),
        ("select", [np.True_], DataTypeError, "flatnonzero"),
        ("select", [0.0], DataTypeError, "must be an integer"),
        ("select", [[0, 1]], DataTypeError, "must be an integer"),
        ("select", 1, DataTypeError, "list of row numbers"),
        ("truncate", 3, RangeError, "has 2 positions"),
        ("truncate", -1, RangeError, "cannot keep -1"),
        ("truncate", 1.0, DataTypeError, "must be an integer"),
        ("reset", {}, ValueError, "no value for the carried inputs"),
        ("reset", {**START, "x": [[0]]}, ValueError, "no output is carried to"),
        ("reset", {**START, "sum": np.zeros((3, 1))}, DataTypeError, "input 'sum'"),
        ("reset", [1], DataTypeError, "dict"),
    ],
)
def test_a_refused_call_changes_nothing(stepper, method, argument, error, words):
    before = lists(stepper)
    with pytest.raises(error, match=words):
        getattr(stepper, method)(argument)
    assert lists(stepper) == before


@pytest.mark.parametrize(
    ("kind", "value", "words"),
    [
        ("float[N]", [1, 2, 3], "'a' has 2, 'b' has 3"),
        ("float[2]", [1, 2], "exactly 2 rows of 'b'"),
        ("seq(float[1])", [[1]], "'b' is a seq"),
    ],
)
def test_values_whose_rows_cannot_be_taken_refuse_select(load, kind, value, words):
    graph = f"g (float[M] a, {kind} b) => (float[M] c, {kind} d) {{ c = Neg(a) d = Identity(b) }}"
    stepper = load(graph).stepper({"c": "a", "d": "b"}, {"a": [1, 2], "b": value})
    with pytest.raises(ort.InvalidArgument, match=words):
        stepper.select([1])
    assert stepper.state()["a"].tolist() == [1, 2]


def test_strings_are_selected_and_truncated(load):
    graph = "g (string[B, T] a, string[B, 1] x) => (string[B, U] b) { b = Concat<axis = 1>(a, x) }"
    stepper = load(graph).stepper({"b": "a"}, {"a": [["a"], ["é"]]})
    stepper.step({"x": [["bb"], [""]]})
    stepper.select([1, 0])
    assert lists(stepper) == {"a": [["é", ""], ["a", "bb"]]}
    stepper.truncate(1)
    assert lists(stepper) == {"a": [["é"], ["a"]]}


def test_a_fork_of_a_state_in_fixed_memory_is_independent(load):
    stepper = load(tiny_models.double("2, 1")).stepper({"y": "x"}, {"x": [[1], [3]]})
    [stepper.step({}) for _ in range(4)]
    fork = stepper.fork()
    [stepper.step({}) for _ in range(5)]
    stepper.select([1, 0])
    [stepper.step({}) for _ in range(2)]
    assert (lists(stepper), lists(fork)) == ({"x": [[3 * 2**11], [2**11]]}, {"x": [[16], [48]]})


def test_a_fork_outlives_its_parent_and_closing_releases_everything(live_handles):
    gc.disable()
    try:
        with ort.InferenceSession(tiny_models.build(LOG)) as session:
            stepper = session.stepper(CARRY, START, once=ONCE)
        step(stepper, 1, 2, 3), stepper.select([1, 0, 0]), stepper.truncate(0)
        with stepper.fork() as fork:
            stepper.close()
            assert step(fork, 0, 0, 0) == [-2, -1, -1]
        assert live_handles() == []
    finally:
        gc.enable()
    for attempt in (stepper.fork, lambda: stepper.select([0]), lambda: stepper.truncate(0)):
        with pytest.raises(ClosedError):
            attempt()


def test_an_output_cannot_be_carried_and_taken_once(load):
    with pytest.raises(ort.InvalidArgument, match="both carry and once"):
        load(LOG).stepper(CARRY, START, once={"sum2": "kept"})


@pytest.mark.uses("POSIX signals")
def test_an_interrupt_leaves_a_select_whole_or_undone():
    source = """
        import random, signal
        session = ort.InferenceSession(tiny_models.mix(), options)
        start = np.arange(20, dtype="f4").reshape(5, 4)
        carry, rows = {"total": "a", "product": "c"}, [1, 0, 0, 2, 3]
        stepper = session.stepper(carry, {"a": start, "c": start}, {"b": start * 0})
        stepper.select(rows)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        random.seed(0)
        for _ in range(300):
            stepper.reset()
            stepper.step({})
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-6, 3e-4))
                stepper.select(rows)
                while signal.getitimer(signal.ITIMER_REAL)[0]:
                    pass
                time.sleep(0)
            except KeyboardInterrupt:
                pass
            a, c = stepper.state().values()
            assert ((a == start).all() or (a == start[rows]).all()) and (c == a * a).all()
        print("done")
    """
    assert run_python(PRELUDE + source) == "done"
