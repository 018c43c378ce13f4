import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devmem import ort
from tests.ort.steps import decoders, random_calls
from tests.ort.steps.random_calls import CAPACITY

pytestmark = pytest.mark.needs("onnx", "1.18")
GROUPED = pytest.mark.since(21)


@pytest.mark.parametrize(
    ("model", "capacity"),
    [
        pytest.param(decoders.grouped, CAPACITY, marks=GROUPED),
        pytest.param(decoders.grouped, None, marks=GROUPED),
        (decoders.merged, CAPACITY),
    ],
)
def test_any_calls_match_plain_runs_and_numpy(model, capacity, load):
    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    session = load(model(), options)

    @settings(max_examples=settings.default.max_examples // 2)
    @given(st.data())
    def check(data):
        random_calls.play(data.draw, session, capacity)

    check()
