import copy
import gc
import queue
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tiny_models
from devmem import Buffer, ClosedError, DataTypeError, RangeError, mr, ort
from tests.ort import models
from tests.ort.test_lifetimes import PRELUDE
from tests.support import run_python, runs_in

# It appends table[i] to what it has seen, and fails for an index past the table.
HISTORY = """g (float[T] seen, float[3] table, int64[1] i) => (float[U] more, float total) {
    next = Gather(table, i)
    more = Concat<axis = 0>(seen, next)
    total = ReduceSum<keepdims = 0>(more)
}"""
CARRY, EMPTY, TABLE = {"more": "seen"}, {"seen": np.zeros(0, "f4")}, {"table": [1, 10, 100]}


@pytest.fixture
def session(load):
    return load(HISTORY)


@pytest.fixture
def stepper(session):
    with session.stepper(carry=CARRY, initial=EMPTY, constants=TABLE) as stepper:
        yield stepper


def totals(stepper, *indices):
    return [stepper.step({"i": [it]})[0].item() for it in indices]


def test_outputs_feed_the_next_step_and_the_others_are_returned(stepper):
    assert totals(stepper, 0, 2, 1) == [1, 101, 111]
    np.testing.assert_equal(stepper.state(), {"seen": [1, 100, 10]})


def test_named_outputs_come_in_their_order_and_a_carried_one_is_a_copy(stepper):
    more, total, again = stepper.step({"i": [1]}, output_names=["more", "total", "total"])
    assert (more.tolist(), total, again) == ([10], 10, 10)
    more[:] = stepper.state()["seen"][:] = -1
    assert stepper.step({"i": [0]}, ["more"])[0].tolist() == [10, 1]


def test_a_state_starts_another_stepper_and_reset_goes_back_to_a_copy(session, stepper):
    totals(stepper, 2)
    state, table = stepper.state(), np.float32([1, 2, 3])
    fork = session.stepper(CARRY, state, {"table": table})
    state["seen"][:] = table[:] = -1
    assert (totals(fork, 1, 1), totals(stepper, 0)) == ([102, 104], [101])
    for it, expected in ((fork, 101), (stepper, 1)):
        it.reset()
        assert totals(it, 0) == [expected]


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        (({"i": [9]},), ort.InvalidArgument, "out of data bounds"),
        (({"i": np.zeros(1, "f4")},), DataTypeError, "input 'i'"),
        (({"i": np.zeros(2, "i8")},), RangeError, "input 'i'"),
        (({},), ValueError, "missing"),
        (({"j": [0]},), ValueError, "no input 'j'"),
        (({"i": [0], "seen": [1]},), ValueError, "'seen' is carried"),
        (({"i": [0], "table": [1, 2, 3]},), ValueError, "'table' is constant"),
        (({"i": [0]}, ["less"]), ValueError, "no output 'less'"),
        (({"i": [0]}, "total"), DataTypeError, "must be a list"),
        (({"i": [0]}, None, 3), DataTypeError, "RunOptions"),
        (([0],), DataTypeError, "dict"),
    ],
)
def test_a_step_that_fails_leaves_the_state_as_it_was(stepper, arguments, error, words):
    for turn in range(1, 4):
        assert stepper.step({"i": np.int64([1])}) == [10 * turn]
        with pytest.raises(error, match=words):
            stepper.step(*arguments)


@pytest.mark.parametrize(
    ("carry", "initial", "constants", "words"),
    [
        ({"mor": "seen"}, EMPTY, {}, "did you mean 'more'"),
        ({"seen": "more"}, EMPTY, {}, "no output 'seen'"),
        ({"more": "i"}, {"i": [0]}, {}, r"is a tensor\(float\), and input 'i'"),
        ({"more": "seen", "total": "seen"}, EMPTY, {}, "both 'more' and 'total'"),
        (CARRY, {}, {}, r"no value for the carried inputs \['seen'\]"),
        (CARRY, {**EMPTY, "i": [0]}, {}, "no output is carried to"),
        (CARRY, {"seen": np.zeros(1, "f8")}, {}, "input 'seen'"),
        (CARRY, EMPTY, EMPTY, "both carried and constant"),
        (CARRY, EMPTY, {"table": [1]}, "input 'table'"),
    ],
)
def test_a_stepper_that_could_not_work_is_refused(session, carry, initial, constants, words):
    with pytest.raises(ort.InvalidArgument, match=words):
        session.stepper(carry, initial, constants)


def test_a_carried_output_that_is_an_input_does_not_follow_the_callers_memory(load):
    session = load("g (float[N] x, float[N] last) => (float[N] x, float[N] y) { y = Sub(x, last) }")
    stepper, tracking = (
        session.stepper({"x": "last"}, {"last": [0]}),
        mr.TrackingResource(mr.HostResource()),
    )
    for value, expected in ((3, 3), (5, 2), (4, -1)):
        with Buffer.from_array([value], tracking, dtype="f4") as x:
            assert stepper.step({"x": x}) == [expected]
            x.copy_from_slice(0, [99])
        assert tracking.current_bytes == 0


def test_sequences_and_strings_are_carried(load):
    session = load("""g (seq(float[?]) s, string[?] t, float[1] x, string[1] word)
        => (seq(float[?]) s2, string[?] t2) {
        s2 = SequenceInsert(s, x)
        t2 = Concat<axis = 0>(t, word)
    }""")
    stepper = session.stepper({"s2": "s", "t2": "t"}, {"s": [], "t": ["a"]})
    assert [stepper.step({"x": [it], "word": [str(it)]}) for it in (1, 2)] == [[], []]
    state = stepper.state()
    assert ([it.item() for it in state["s"]], state["t"].tolist()) == ([1, 2], ["a", "1", "2"])
    assert (
        session.stepper({"s2": "s", "t2": "t"}, state).step({"x": [3], "word": [""]}, ["s2"])[0][2]
        == 3
    )


def test_it_outlives_its_session_and_closing_releases_everything(live_handles):
    gc.disable()
    try:
        with ort.InferenceSession(tiny_models.build(HISTORY)) as session:
            stepper = session.stepper(CARRY, EMPTY, TABLE)
        assert totals(stepper, 0, 1) == [1, 11]
        stepper.close()
        assert live_handles() == []
    finally:
        gc.enable()
    for attempt in (stepper.state, stepper.reset, lambda: stepper.step({})):
        with pytest.raises(ClosedError):
            attempt()
    with pytest.raises(TypeError):
        copy.copy(stepper)


def test_a_session_serves_a_stepper_on_each_thread(session):
    results = queue.Queue()

    def work(index):
        results.put(totals(session.stepper(CARRY, EMPTY, TABLE), *[index] * 300)[-1])

    threads = [threading.Thread(target=work, args=(it,)) for it in range(3)]
    [it.start() for it in threads]
    [it.join() for it in threads]
    assert sorted(results.queue) == [300, 3000, 30000]


def test_overlapping_steps_raise_and_a_timeout_keeps_the_state(load):
    stepper = load(models.ENDLESS).stepper({"y": "x"}, {"x": [1]})
    options, errors = ort.RunOptions(), queue.Queue()
    options.log_severity_level = 4
    with pytest.raises(ort.Timeout):
        stepper.step({}, None, options, timeout=0.01)

    def work():
        try:
            stepper.step({}, None, options)
        except ort.Fail as error:
            errors.put(str(error))

    threads = [threading.Thread(target=work) for _ in range(2)]
    [it.start() for it in threads]
    assert "in use already" in errors.get()
    options.terminate = True
    [it.join() for it in threads]
    assert stepper.state() == {"x": [1]}


@pytest.mark.uses("POSIX signals", "glibc")
def test_interrupts_leave_a_whole_state_and_steps_leak_nothing():
    source = """
        import random, signal
        from tests.support import heap_in_use
        session = ort.InferenceSession(tiny_models.mix(), options)
        zeros = {"a": x * 0, "c": x * 0}
        stepper = session.stepper({"total": "a", "product": "c"}, zeros, {"b": x})
        levels = []
        for _ in range(4):
            [stepper.step({}) for _ in range(2000)]
            levels.append(heap_in_use())
        print(min(after - before for before, after in zip(levels, levels[1:])) < 2000 * 16)

        signal.signal(signal.SIGALRM, signal.default_int_handler)
        random.seed(0)
        for _ in range(1000):
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-6, 1e-4))
                while signal.getitimer(signal.ITIMER_REAL)[0]:
                    stepper.step({})
                time.sleep(0)
            except KeyboardInterrupt:
                pass
            before = stepper.state()["a"]
            assert (stepper.step({}, ["total"])[0] == before + 1).all()
        print("done")
    """
    assert run_python(PRELUDE + source).split() == ["True", "done"]


# Its state keeps its shape, which `n` decides. It fails for an index past `x`.
RUNNING_SUM = """g (float[?] sum, float[N] x, int64[1] i, int64[1] n)
    => (float[?] new, float[?] old) {
    one = Gather(x, i)
    wide = Expand(one, n)
    new = Add(sum, wide)
    old = Identity(sum)
}"""


@pytest.mark.parametrize("size", [2, 20_000])
@settings(max_examples=40)
@given(
    st.lists(
        st.sampled_from([*"ssssssss", "longer", "fail", "reset", "list", "named"]), max_size=40
    )
)
def test_a_state_in_fixed_memory_acts_like_any_other(size, events):
    options = ort.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    with ort.InferenceSession(tiny_models.build(RUNNING_SUM), options) as session:
        stepper = session.stepper({"new": "sum"}, {"sum": np.zeros(size, "f4")}, {"n": [size]})
    total, seen = 0, []
    with stepper:
        for value, event in enumerate(["s"] * 4 + events):
            x = np.full(5 if event == "longer" else 2, value, "f4")
            feeds = {
                "x": x.tolist() if event == "list" else x,
                "i": np.int64([9 * (event == "fail")]),
            }
            if event == "fail":
                with pytest.raises(ort.InvalidArgument):
                    stepper.step(feeds)
            elif event == "reset":
                total = stepper.reset() or 0
            else:
                names = ["old", "new"] if event == "named" else None
                seen.append((stepper.step(feeds, names)[0], total))
                total += value
            assert (stepper.state()["sum"] == total).all()
    assert all(old.shape == (size,) and (old == expected).all() for old, expected in seen)


def test_a_state_whose_shape_is_fixed_gets_memory_that_stays(load):
    stepper = load(RUNNING_SUM).stepper({"new": "sum"}, {"sum": np.zeros(2, "f4")}, {"n": [2]})
    feeds = {"x": np.ones(2, "f4"), "i": np.int64([0])}
    assert [runs_in("frame.py", stepper.step, feeds) for _ in range(4)] == [True] * 3 + [False]


def test_a_state_whose_shape_a_step_decides_may_change_it_at_any_time(load):
    stepper = load(RUNNING_SUM).stepper({"new": "sum"}, {"sum": [0]})
    for n in [1] * 10 + [3]:
        stepper.step({"x": np.ones(1, "f4"), "i": np.int64([0]), "n": np.int64([n])})
    assert stepper.state()["sum"].tolist() == [11] * 3


def test_an_empty_list_of_names_means_the_default(stepper):
    assert stepper.step({"i": [1]}, []) == [10]


def test_a_carried_sequence_does_not_share_the_elements_that_were_fed(load):
    session = load("""g (seq(float[?]) fed, seq(float[?]) old, float[1] x) => (seq(float[?]) new) {
        new = SequenceInsert(fed, x)
    }""")
    stepper, element = session.stepper({"new": "old"}, {"old": []}), np.ones(1, "f4")
    stepper.step({"fed": [element], "x": [2]})
    element[:] = -1
    assert stepper.state() == {"old": [1, 2]}


def sometimes(state_type, has_state):
    return f"""g ({state_type} old, float[1] x, bool keep) => (optional(float[1]) new, bool had) {{
        had = {has_state}
        new = If(keep) <
            then_branch = a () => (optional(float[1]) p) {{ p = Optional(x) }},
            else_branch = b () => (optional(float[1]) q) {{ q = Optional<type = float[1]>() }}>
    }}"""


@pytest.mark.needs("onnx", "1.16")
def test_a_carried_optional_may_lose_its_value_and_get_one_again(load):
    session = load(sometimes("optional(float[1])", "OptionalHasElement(old)"))
    stepper, had = session.stepper({"new": "old"}, {"old": None}), False
    for keep in (False, True, True, False, False, True):
        assert stepper.step({"x": [5], "keep": keep}) == [had]
        assert stepper.state() == {"old": [5] if keep else None}
        had = keep


@pytest.mark.needs("onnx", "1.16")
def test_an_output_with_no_value_is_not_carried_to_an_input_that_needs_one(load):
    stepper = load(sometimes("float[1]", "Not(keep)")).stepper({"new": "old"}, {"old": [1]})
    with pytest.raises(ort.Fail, match="'new' has no value for input 'old'"):
        stepper.step({"x": [5], "keep": False})
    assert stepper.state() == {"old": [1]}
    stepper.step({"x": [5], "keep": True})
    assert stepper.state() == {"old": [5]}
