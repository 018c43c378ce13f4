import pickle

import pytest

import devmem
from devmem.ort import errors as ort_errors


def error_classes(module):
    values = vars(module).values()
    return [it for it in values if isinstance(it, type) and issubclass(it, Exception)]


@pytest.mark.parametrize("kind", error_classes(devmem) + error_classes(ort_errors))
def test_errors_share_a_base_and_survive_pickling(kind):
    error = pickle.loads(pickle.dumps(kind("what went wrong")))
    assert isinstance(error, devmem.DevmemError)
    assert (type(error), str(error)) == (kind, "what went wrong")


def test_the_native_code_survives_pickling():
    assert pickle.loads(pickle.dumps(devmem.CudaError("illegal address", 700))).code == 700


@pytest.mark.parametrize(
    ("ours", "builtin"),
    [
        (devmem.RangeError, ValueError),
        (devmem.DataTypeError, TypeError),
        (devmem.ClosedError, ValueError),
        (devmem.AccessError, BufferError),
        (devmem.OutOfMemoryError, MemoryError),
        (devmem.LibraryError, OSError),
    ],
)
def test_errors_are_also_the_builtin_that_fits(ours, builtin):
    assert issubclass(ours, builtin)
