import contextlib

import pytest

import tiny_models
from devmem import ort


@pytest.fixture
def load():
    """Opens a session from a model's bytes, or from a graph in ONNX's text syntax."""
    with contextlib.ExitStack() as stack:

        def load(model, *args, **kwargs):
            model = tiny_models.build(model) if isinstance(model, str) else model
            return stack.enter_context(ort.InferenceSession(model, *args, **kwargs))

        yield load


@pytest.fixture
def double(load):
    return load(tiny_models.double())
