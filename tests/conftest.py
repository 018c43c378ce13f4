import ctypes
import gc
import importlib.metadata
import os
import platform
import weakref

import pytest
from hypothesis import HealthCheck, Phase, settings
from packaging.version import Version

from devmem import ort
from devmem.handle import HAS_PYTHON_API, Handle

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# So that what `devmem install` did for this user changes nothing. No folder can be made there.
os.environ["DEVMEM_HOME"] = os.path.join(os.devnull, "devmem")
# glibc then scribbles on what is allocated and freed, so that a use after free shows.
os.environ["MALLOC_PERTURB_"] = "165"
if platform.libc_ver()[0] == "glibc":
    M_PERTURB = -6
    ctypes.CDLL(None).mallopt(M_PERTURB, 165)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.register_profile(
    "unshrunk", settings.get_profile("seeded"), phases=[Phase.explicit, Phase.generate]
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support", "tests.buffer.model")


def pytest_collection_modifyitems(config, items):
    """Leaves out the tests that do not apply to the versions in use."""

    def applies(item):
        since, official = item.get_closest_marker("since"), item.get_closest_marker("official")
        needs = [it.args for it in item.iter_markers("needs")]
        return all(
            Version(importlib.metadata.version(it)) >= Version(v) for it, v in needs
        ) and not (
            (since and int(ort.get_version_string().split(".")[1]) < since.args[0])
            or (official and ort.get_version_string() != importlib.metadata.version("onnxruntime"))
        )

    config.hook.pytest_deselected(items=[item for item in items if not applies(item)])
    items[:] = filter(applies, items)


def pytest_collection_finish():
    """Tests call the collector hundreds of times. This spares it all that has been imported."""
    if HAS_PYTHON_API:
        gc.collect()
        gc.freeze()


@pytest.fixture(autouse=True)
def live_handles():
    """Fails any test that leaves a native object behind. Call it to list those now alive."""
    made = []
    initialize = Handle.__init__

    def record(handle, *args, **kwargs):
        initialize(handle, *args, **kwargs)
        made.append(weakref.ref(handle))

    def alive():
        handles = [reference() for reference in made]
        return [repr(it._release) for it in handles if it is not None and it.value]

    Handle.__init__ = record
    try:
        yield alive
    finally:
        Handle.__init__ = initialize
    for _ in range(1 if HAS_PYTHON_API else 10):  # PyPy frees one link of a chain at a time
        if alive():
            gc.collect()
    assert alive() == []
