from hypothesis import settings
from hypothesis.stateful import run_state_machine_as_test

from tests.buffer.model import BufferModel
from tests.support import RecordingResource


def test_buffers_views_and_closes_behave_like_bytearrays():
    run_state_machine_as_test(
        lambda: BufferModel([RecordingResource()]),
        settings=settings(max_examples=75, stateful_step_count=40),
    )
