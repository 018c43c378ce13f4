import functools

import pytest

from devmem.tensorrt._abi import api
from tests.cuda.conftest import gpu  # noqa: F401
from tests.tensorrt import targets


def pytest_generate_tests(metafunc):
    """The double plays each of the releases that `targets.on` names, if it does."""
    if "trt" in metafunc.fixturenames:
        names = targets.names()
        marks = {it: targets.marks_for(it) for it in names}
        if names != ["gpu"] and hasattr(metafunc.function, "releases"):
            marks = dict.fromkeys(metafunc.function.releases, ())
        pairs = [
            pytest.param(it if it == "gpu" else targets.CUDA, it, id=it, marks=marks[it])
            for it in marks
        ]
        metafunc.parametrize(("gpu", "trt"), pairs, indirect=True)


@pytest.fixture(scope="session")
def load_target(tmp_path_factory):
    return functools.cache(functools.partial(targets.Target, root=tmp_path_factory.mktemp("trt")))


@pytest.fixture
def trt(request, gpu, load_target, monkeypatch):  # noqa: F811
    """Points devmem at the target. `gpu` fails the test for a fault or a leak in the double."""
    target = load_target(request.param)
    monkeypatch.setattr(api.LIBRARY, "bound", target.api)
    monkeypatch.setattr(api.LIBRARY, "path", target.path)
    return target


@pytest.fixture
def double(trt):
    """For tests that need the double's controls, or count on work not having run yet."""
    if not trt.is_double:
        pytest.skip("needs the double")
    return trt
