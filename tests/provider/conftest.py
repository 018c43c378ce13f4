"""ONNX Runtime's real CUDA provider, over the double. `tools/dev provider` runs these tests.

They need a process of their own, since a process has only one libonnxruntime.
"""

import os

import pytest

from devmem import ort
from tests.cuda.conftest import double, gpu  # noqa: F401
from tests.provider import libraries, programs

os.environ["DEVMEM_ONNXRUNTIME"] = str(libraries.WHEEL / "onnxruntime")


def pytest_generate_tests(metafunc):
    if "gpu" in metafunc.fixturenames:
        metafunc.parametrize("gpu", [libraries.load()], indirect=True, ids=["double"])


@pytest.fixture(params=[0, 1], ids="GPU {}".format)
def device(request, gpu):  # noqa: F811
    """The session's GPU. The thread's is 0, and `gpu` fails the test unless it stays so."""
    return request.param


@pytest.fixture
def session(device):
    with programs.new_session(ort, device) as session:
        yield session
