"""The official package and devmem give the same results on the CUDA provider."""

import json

import pytest

from devmem import ort
from tests.provider.programs import EXPECTED, Program
from tests.support import run_python


@pytest.fixture(scope="module")
def official():
    """Its results for each GPU. It has a copy of the library in it, so it gets its own process."""
    source = """
        import json, sys
        from tests.cuda.targets import Target
        from tests.provider import libraries, programs
        sys.path.insert(0, str(libraries.WHEEL))
        target = Target(libraries.load())
        import onnxruntime
        onnxruntime.set_default_logger_severity(3)
        each = [programs.Program(onnxruntime, target.raw, device) for device in (0, 1)]
        print(json.dumps([{name: it.run(name) for name in programs.EXPECTED} for it in each]))
    """
    return json.loads(run_python(source, timeout=240))


@pytest.mark.parametrize("name", EXPECTED)
def test_the_official_package_gives_what_is_expected(official, name):
    assert [results[name] for results in official] == [EXPECTED[name]] * 2


@pytest.mark.parametrize("name", EXPECTED)
def test_devmem_gives_the_same(gpu, device, name):
    assert Program(ort, gpu.raw, device).run(name) == EXPECTED[name]
