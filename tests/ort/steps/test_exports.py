"""`session.stepper()` with no arguments."""

import pickle

import numpy as np
import pytest

import tiny_models
from devmem import ort
from tests.ort.steps import decoders

pytestmark = pytest.mark.needs("onnx", "1.18")


def decoder(past, present, shape="batch, 2, past, 4", more=""):
    grown = shape.replace("past", "all")
    return f"""g (float[batch, 2, 1, 4] x, float[{shape}] "{past}" {more})
        => (float[{grown}] "{present}") {{ "{present}" = Concat<axis = 2>("{past}", x) }}"""


@pytest.mark.parametrize(
    ("past", "present"),
    [
        ("past_key_values.0.key", "present.0.key"),
        ("past_key_values.0.decoder.value", "present.0.decoder.value"),
        ("past_key_self_0", "present_key_self_0"),
        ("past_0", "present_0"),
    ],
)
def test_each_past_starts_empty_with_the_rows_of_the_first_step(load, past, present):
    stepper = load(decoder(past, present)).stepper()
    empty = stepper.state()
    for rows in (3, 1, 2):
        assert stepper.state()[past].shape == (1, 2, 0, 4)
        x = decoders.numbers(rows, 2, 1, 4)
        assert stepper.step({"x": x}) == stepper.step({"x": -x}) == []
        np.testing.assert_equal(stepper.state(), {past: np.concatenate([x, -x], axis=2)})
        stepper.reset(empty if rows == 1 else None)


def test_rows_with_no_name_are_those_of_the_first_step_too(load):
    stepper = load(decoder("past_0", "present_0").replace("batch", "?")).stepper()
    assert stepper.step({"x": np.ones((3, 2, 1, 4), "f4")}, ["present_0"])[0].shape == (3, 2, 1, 4)


def test_a_merged_decoder_is_told_whether_it_has_a_past(load):
    session, x = load(decoders.merged()), np.ones((1, 2, 1, 4), "f4")
    stepper = session.stepper()

    def total(stepper, encoded, **more):
        return stepper.step({"x": x, "encoded": encoded * x, "index": [0], **more})[0].max()

    assert [total(stepper, 10), total(stepper, 99)] == [2 - 10, 3 - 10]
    resumed = session.stepper(initial=pickle.loads(pickle.dumps(stepper.state())))
    resumed.reset({**resumed.state()})
    assert [total(resumed, 99), total(resumed, 99)] == [4 - 10, 5 - 10]
    stepper.truncate(0)
    assert [total(stepper, 20), total(stepper, 99, use_cache_branch=[True])] == [2 - 20, 3 - 20]
    assert [total(stepper, 30, use_cache_branch=[False]), total(stepper, 99)] == [2 - 30, 3 - 30]


def test_a_merged_decoders_past_needs_its_cross_attention_cache(load):
    session, x = load(decoders.merged()), np.ones((1, 2, 1, 4), "f4")
    own, cross = session.stepper().state()
    for attempt in (
        lambda: session.stepper(initial={own: x}),
        lambda: session.stepper().reset({own: x, cross: x[:, :, :0]}),
    ):
        with pytest.raises(ort.InvalidArgument, match="has a past, so it needs"):
            attempt()


@pytest.mark.since(21)
def test_a_head_size_that_is_not_declared_is_read_from_the_graph(load):
    stepper = load(decoders.grouped(size="kv_cache_dim")).stepper()
    assert stepper.step(decoders.tokens(2, 3, 3))[0].shape == (2, 3, 16)
    assert {it.shape for it in stepper.state().values()} == {(2, 2, 3, 8)}


@pytest.mark.since(32)
def test_a_sliding_window_starts_at_its_length_and_cannot_be_truncated(load):
    window = ", sliding_window_cache = 1, local_window_size = 4"
    full = load(decoders.grouped(attributes=", local_window_size = 4")).stepper()
    session = load(decoders.grouped(attributes=window, past="past_sliding"))
    stepper, other = session.stepper(capacity=3), session.stepper()  # a window does not grow
    for length in range(1, 8):
        feed = decoders.tokens(2, 1, length, seed=length)
        np.testing.assert_allclose(stepper.step(feed)[0], full.step(feed)[0], atol=1e-6)
    other.reset(stepper.state())
    for it in (stepper, other):
        with pytest.raises(ort.InvalidArgument, match="fork"):
            it.truncate(3)


def test_a_recurrent_state_starts_at_zero_and_cannot_be_truncated(load):
    session = load("""g (float[batch, 1] x, float[batch, 1] "past.0.conv", float[batch, T] past_1)
        => (float[batch, 1] "present.0.conv", float[batch, U] present_1) {
        "present.0.conv" = Add("past.0.conv", x)
        present_1 = Concat<axis = 1>(past_1, x)
    }""")
    stepper = session.stepper()
    stepper.step({"x": [[1], [2]]}), stepper.step({"x": [[1], [2]]})
    with pytest.raises(ort.InvalidArgument, match=r"'past\.0\.conv' does not grow"):
        stepper.truncate(1)
    np.testing.assert_equal(
        stepper.state(), {"past.0.conv": [[2], [4]], "past_1": [[1, 1], [2, 2]]}
    )


def test_a_past_with_no_present_is_an_ordinary_input(load):
    graph = decoder("past_0", "present_0", more=", float[batch, 2, 9, 4] past_key_cross_0")
    assert [*load(graph).stepper().state()] == ["past_0"]


@pytest.mark.parametrize(
    ("graph", "arguments", "words"),
    [
        (decoder("memory", "longer"), (), r"pass carry=.*\['x', 'memory'\].*\['longer'\]"),
        (decoder("memory", "present_0"), (), "load the merged decoder"),
        (decoder("memory", "longer"), [{"longer": "memory"}], "'memory'.*pass initial="),
        (decoder("past_0", "present_0", "batch, heads, past, 4"), (), "'past_0'.*pass initial="),
        (decoder("past_0", "present_0", "blocks, block, 1, 4"), (), "'past_0'.*pass initial="),
        (decoder("past_0", "present_0", "batch, 2, past, size"), (), "'past_0'.*pass initial="),
    ],
)
def test_any_other_model_is_told_what_to_pass(load, graph, arguments, words):
    with pytest.raises(ort.InvalidArgument, match=words):
        load(graph).stepper(*arguments)


def test_rows_that_are_a_product_do_not_tell_how_many_there_are(load):
    model = tiny_models.build(decoder("past_0", "present_0", "batch___heads, 2, past, 4"))
    with pytest.raises(ort.InvalidArgument, match="pass initial="):
        load(model.replace(b"___", b" * ")).stepper()
