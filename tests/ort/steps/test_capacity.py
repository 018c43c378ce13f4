"""`capacity`, and a cache that is updated in place."""

import mmap
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tiny_models
from devmem import Buffer, DataTypeError, OutOfMemoryError, RangeError, ort
from devmem._core.handle import state_of
from tests.ort.steps import decoders
from tests.ort.steps.decoders import PASTS, PRESENTS, tokens

pytestmark = [pytest.mark.needs("onnx", "1.18"), pytest.mark.since(21)]
_READS_ALL = f'a1 = Shape("{PASTS[0]}") a2 = Shape("{PASTS[3]}")'
DIRECT = {"lengths": "", "inputs": "int32[rows] last, int32[one] total"}


def addresses(stepper):
    values = state_of(stepper).state.cache.values
    return [values.item(it).address for it in values.names]


def agree(session, capacity=8, **arguments):
    """A stepper with that capacity, once some steps have given what they give with none."""
    stepper, plain = (session.stepper(capacity=it, **arguments) for it in (capacity, None))
    for count, length in ((3, 3), (1, 4), (2, 6)):
        feed = tokens(1, count, length, seed=length)
        np.testing.assert_equal(stepper.step(feed), plain.step(feed))
    np.testing.assert_equal(stepper.state(), plain.state())
    return stepper


def test_steps_beams_and_rewinding_leave_the_cache_where_it_is(load):
    stepper = load(decoders.grouped()).stepper(capacity=8)
    stepper.step(tokens(3, 2, 2))
    first = addresses(stepper)
    for length in (3, 4, 3, 4):
        stepper.truncate(length - 1), stepper.select([1, 0, 0])
        stepper.step(tokens(3, 1, length))
        assert addresses(stepper) == first
    assert stepper.in_place


def test_padded_rows_are_in_place_from_the_second_step(load):
    stepper, seen = load(decoders.grouped()).stepper(capacity=8), []
    for count, lengths in ((3, [3, 1]), (1, [4, 2]), (1, [5, 3]), (1, [6, 4])):
        stepper.step(tokens(2, count, lengths))
        seen.append(addresses(stepper))
    assert seen[1] == seen[2] == seen[3]


def test_a_cached_output_that_is_asked_for_has_no_spare_room(load):
    stepper = agree(load(decoders.grouped()))
    (key,) = stepper.step(tokens(1, 1, 7), PRESENTS[:1])
    assert key.shape == (1, 2, 7, 8)
    np.testing.assert_equal(key, stepper.state()[PASTS[0]])


@pytest.mark.parametrize("model", [decoders.grouped, lambda: decoders.grouped(more=_READS_ALL)])
def test_nothing_goes_past_the_capacity(load, model):
    session = load(model())
    stepper, longer = agree(session, 6), agree(session, 7)
    before = stepper.state()
    longer.step(tokens(1, 1, 7))
    for attempt in (
        lambda: stepper.step(tokens(1, 1, 7)),
        lambda: stepper.reset(longer.state()),
        lambda: session.stepper(initial=longer.state(), capacity=6),
    ):
        with pytest.raises(RangeError, match=r"7 positions.*capacity is 6"):
            attempt()
    np.testing.assert_equal(stepper.state(), before)


@pytest.mark.parametrize(
    "changes",
    [
        {"more": _READS_ALL},
        {"more": f'a1 = Shape("{PRESENTS[0]}") a2 = Shape("{PRESENTS[3]}")'},
        {
            "more": f"""yes = Constant <value = bool {{1}}> ()
            inner = If(yes) <then_branch = t () => (p) {{ p = Neg("{PASTS[0]}") }},
                else_branch = e () => (q) {{ q = Neg("{PASTS[2]}") }}>"""
        },
        {
            "lengths": decoders.FROM_MASK.replace(
                "total =", "nonzero = Unique(length) total ="
            ).replace("(length)\n", "(nonzero)\n")
        },
    ],
    ids=["past", "present", "subgraph", "lengths"],
)
def test_a_graph_that_does_not_allow_it_gives_the_same_results_the_usual_way(load, changes):
    assert not agree(load(decoders.grouped(**changes))).in_place


def test_only_the_layers_that_allow_it_are_in_place(load):
    stepper = agree(load(decoders.grouped(more=f'unused = Shape("{PASTS[0]}")')))
    stepper.select([0, 0]), stepper.truncate(2)
    assert {it.shape for it in stepper.state().values()} == {(2, 2, 2, 8)}
    assert len(addresses(stepper)) == 2


@pytest.mark.parametrize(
    ("other", "declared", "layers"),
    [
        ("float[1] other = {2}", "", 2),
        ("float[1] other = {2}", ", float[1] other", 2),
        ("float[1, 1, 1] other = {2}", "", 1),
        ("float[1, 1, 1] other = {2}", ", float[batch, some, 1] other", 1),
    ],
)
def test_a_query_that_may_be_broadcast_to_more_tokens_is_not_in_place(
    load, other, declared, layers
):
    nodes, inputs = (
        f"{decoders.FROM_MASK} q = Mul(other, x)",
        f"int64[batch, all] attention_mask {declared}",
    )
    model = decoders.grouped(nodes, inputs, query="q", weights=f", {other}")
    assert len(addresses(agree(load(model)))) == 2 * layers


def test_a_mask_may_be_declared_as_long_as_the_tokens(load):
    assert agree(load(decoders.grouped(inputs="int64[batch, new] attention_mask"))).in_place


def test_inputs_that_are_declared_to_have_the_same_tokens_must_have(load):
    inputs = "int64[batch, all] attention_mask, float[batch, new, 1] other"
    model = decoders.grouped(f"{decoders.FROM_MASK} q = Add(x, other)", inputs, query="q")
    with pytest.raises(RangeError, match="one number of tokens"):
        load(model).stepper(capacity=8).step(
            {**tokens(1, 1, 1), "other": np.ones((1, 5000, 1), "f4")}
        )


@pytest.mark.parametrize("capacity", [None, 8])
def test_a_step_with_no_rows_left_is_refused_and_a_new_prompt_is_taken(load, capacity):
    stepper = agree(load(decoders.grouped()), capacity)
    stepper.select([])
    with pytest.raises(RangeError, match="at least one row"):
        stepper.step({name: it[:0] if it.ndim > 1 else it for name, it in tokens(1, 1, 7).items()})
    assert stepper.step(tokens(2, 3, 3))[0].shape == (2, 3, 16)


@pytest.mark.uses("glibc")
def test_room_takes_memory_only_as_it_fills(load):
    def resident():
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE

    stepper, before = load(decoders.grouped()).stepper(capacity=2**16), resident()
    stepper.step(tokens(8, 1, 1))  # in 128 MiB of room
    assert resident() - before < 2**25


def test_a_file_that_changed_since_it_was_loaded_is_not_believed(load, tmp_path):
    path = tmp_path / "model.onnx"
    path.write_bytes(decoders.grouped(more=_READS_ALL))
    session = load(path)
    path.write_bytes(decoders.grouped())
    assert not agree(session).in_place
    assert agree(load(path)).in_place


def test_a_mask_may_be_anything_that_run_takes(load):
    session = load(decoders.grouped())
    stepper, plain = session.stepper(capacity=8), session.stepper()
    for length, convert in enumerate((np.ndarray.tolist, Buffer.from_array, np.asfortranarray), 1):
        feed = tokens(2, 1, length)
        given = {name: convert(it) for name, it in feed.items()}
        np.testing.assert_equal(stepper.step(given), plain.step(feed))


def test_a_cache_of_a_declared_length_is_in_place_at_that_capacity(load):
    session = load(decoders.grouped(past="6"))
    assert [agree(session, it).in_place for it in (6, 7)] == [True, False]


_LENGTH = st.integers(-3, 9) | st.sampled_from([-(2**31), 2**31 - 1, 2**20])


def test_any_lengths_give_a_plain_runs_result_or_are_refused(load):
    options = ort.SessionOptions()
    options.log_severity_level = 4
    session = load(decoders.grouped(**DIRECT), options)
    prompt = {"x": tokens(1, 3, 3)["x"], "index": [0], "last": [2], "total": [3]}

    @given(st.lists(_LENGTH, min_size=1, max_size=2), _LENGTH, st.integers(1, 7), st.integers(1, 2))
    def check(last, total, count, rows):
        stepper = session.stepper(capacity=6)
        stepper.step(prompt)
        before = stepper.state()
        feed = {"x": tokens(rows, count, 9)["x"], "index": [0], "last": last, "total": [total]}
        try:
            y, _ = stepper.step(feed)
        except RangeError:
            np.testing.assert_equal(stepper.state(), before)
        else:
            assert 0 <= last[0] < total <= 6
            expected, _, *state = session.run(None, {**feed, **before})
            np.testing.assert_equal([y, *stepper.state().values()], [expected, *state])

    check()


@pytest.mark.parametrize(
    ("feed", "words"),
    [
        (tokens(1, 2, 1), r"2 new tokens after \[-1\] others, and the cache has 6"),
        (tokens(1, 1, 8), r"1 new tokens after \[7\] others, and the cache has 6"),
        (tokens(1, 1, 0, total=7), r"\['attention_mask'\] must be from 1 to 7, not \[0\]"),
        ({**tokens(1, 1, 7), "attention_mask": [[9] * 7]}, r"from 1 to 7, not \[63\]"),
        ({**tokens(1, 1, 7), "attention_mask": [[1] * 7] * 2}, "lengths for 2 rows"),
        (tokens(2, 1, 7), "lengths for 2 rows, and the cache has 1"),
    ],
)
def test_a_mask_that_does_not_fit_the_cache_is_explained(load, feed, words):
    with pytest.raises(RangeError, match=words):
        agree(load(decoders.grouped())).step(feed)


def test_lengths_may_be_constant(load):
    session, x = load(decoders.grouped(**DIRECT)), tokens(1, 1, 1)["x"]
    stepper, plain = session.stepper(constants={"total": [4]}, capacity=4), session.stepper()
    for last in range(4):
        feed = {"x": x * last, "index": [0], "last": [last]}
        np.testing.assert_equal(stepper.step(feed), plain.step({**feed, "total": [last + 1]}))
    assert stepper.in_place


def test_a_state_whose_layers_disagree_is_refused(load):
    stepper = agree(load(decoders.grouped()))
    state = stepper.state()
    with pytest.raises(RangeError, match="same numbers of rows and positions"):
        stepper.reset({**state, PASTS[1]: state[PASTS[1]][:, :, :2]})
    np.testing.assert_equal(stepper.state(), state)


@pytest.mark.parametrize(
    ("capacity", "error"), [(0, RangeError), (2**40, RangeError), (1.5, DataTypeError)]
)
def test_a_capacity_is_a_positive_integer(load, capacity, error):
    with pytest.raises(error, match="capacity"):
        load(tiny_models.double()).stepper({"y": "x"}, {"x": [[1] * 4]}, capacity=capacity)


def test_room_that_cannot_be_had_is_an_error_of_the_step(load):
    stepper = load(decoders.grouped()).stepper(capacity=2**31 - 1)
    with pytest.raises((OutOfMemoryError, RangeError)):
        stepper.step(tokens(2**11, 1, 1))
    assert stepper.state()[PASTS[0]].shape == (1, 2, 0, 8)
