import ctypes
import gc
import importlib.metadata
import importlib.util
import os
import platform
import signal
import sys
import time
import weakref

import pytest
from hypothesis import HealthCheck, Phase, settings
from packaging.version import Version

import tiny_models
from devmem import ort
from devmem._core.cpython import HAS_PYTHON_API
from devmem._core.handle import Handle

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# So that what `devmem install` did for this user changes nothing. No folder can be made there.
os.environ["DEVMEM_HOME"] = os.path.join(os.devnull, "devmem")
# numpy's idle threads would double the processor time of each Python that a test starts.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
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
settings.register_profile("brief", settings.get_profile("seeded"), max_examples=10)
settings.load_profile("seeded")
pytest.register_assert_rewrite(
    "tests.support", "tests.buffer.model", "tests.ort.steps.random_calls"
)

from tests.support import FULL_LINUX, WINDOWS  # noqa: E402 (once its assertions will be rewritten)

# What `@pytest.mark.uses` can name. On a full Linux, a missing tool fails instead.
FEATURES = {
    "fork": hasattr(os, "fork"),
    "POSIX signals": hasattr(signal, "setitimer"),
    "POSIX files": os.name == "posix",  # modes, symbolic links, FIFOs and /dev
    "glibc": platform.libc_ver()[0] == "glibc",
    "sh": os.name == "posix",
    # Under emulation, `cc` is the host's and builds for the host.
    "C compiler": FULL_LINUX,
    "libcudart": FULL_LINUX or WINDOWS,
    "memory arena": sys.maxsize > 2**32,  # in ONNX Runtime
    "onnx test data": FULL_LINUX or WINDOWS,  # which Debian packages apart
    "ml_dtypes": FULL_LINUX or bool(importlib.util.find_spec("ml_dtypes")),
    "onnxruntime package": FULL_LINUX or bool(importlib.util.find_spec("onnxruntime")),
}


def pytest_runtest_setup(item):
    for marker in item.iter_markers("uses"):
        for feature in marker.args:
            if not FEATURES[feature]:
                pytest.skip(f"this platform has no {feature}")


def pytest_collection_modifyitems(config, items):
    """Leaves out the tests that do not apply to the versions in use."""

    def applies(item):
        since, official = item.get_closest_marker("since"), item.get_closest_marker("official")
        if official and not FEATURES["onnxruntime package"]:
            return False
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


@pytest.fixture(scope="session", autouse=True)
def _share_built_models(tmp_path_factory):
    os.environ[tiny_models.SHARED] = str(tmp_path_factory.mktemp("models"))


def _name_of(release):
    return getattr(release, "__name__", None) or repr(release)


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
        return [_name_of(it._release) for it in handles if it is not None and it.value]

    Handle.__init__ = record
    try:
        yield alive
    finally:
        Handle.__init__ = initialize
    # A worker thread lets go of what it made a moment after its caller has the result, and PyPy
    # frees one link of a chain at a time.
    deadline = time.monotonic() + 5
    while alive() and time.monotonic() < deadline:
        gc.collect()
        time.sleep(0.001)
    assert alive() == []
