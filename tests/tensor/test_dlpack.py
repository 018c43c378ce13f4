import contextlib
import ctypes
import sys
import weakref

import numpy as np
import pytest

from devmem import AccessError, Buffer, DataType, DataTypeError, RangeError
from devmem._tensor import dlpack
from devmem_raw import dlpack as raw
from tests.support import Producer, RecordingResource, dtype_param, run_python

NUMPY = np.lib.NumpyVersion(np.__version__)
versioned = pytest.mark.needs("numpy", "2.1")
BOOL = pytest.param("bool", marks=pytest.mark.needs("numpy", "1.25"))
IN_NUMPY = ["bool", "uint8", "int16", "uint64", "float16", "float32", "complex128"]


class Legacy(Producer):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


def inside(capsule):
    pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = pointer_in(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    return raw.DLManagedTensorVersioned.from_address(address)


@pytest.mark.parametrize("protocol", [Producer, Legacy])
@pytest.mark.parametrize("dtype", [BOOL if it == "bool" else it for it in IN_NUMPY])
@pytest.mark.parametrize("shape", [(), (0, 4), (2, 1, 3)])
def test_numpy_and_buffers_share_in_both_directions(protocol, dtype, shape):
    array = np.arange(np.prod(shape)).reshape(shape).astype(dtype)
    buffer = Buffer.wrap(protocol(array))
    back = np.from_dlpack(protocol(buffer))
    np.testing.assert_array_equal(back, array, strict=True)
    assert np.shares_memory(back, array) or not array.size
    assert buffer.__dlpack_device__() == (1, 0)


@pytest.mark.parametrize("dtype", [dtype_param(it) for it in DataType if it is not DataType.BYTES])
def test_every_numeric_type_survives(dtype):
    buffer = Buffer.from_array([1] * 8, dtype=dtype)
    part = Buffer.from_dlpack(buffer.view(buffer.nbytes // 2))
    assert (part.dtype, part.to_numpy().tolist()) == (dtype, [1] * 4)


def test_strings_are_not_exported():
    with pytest.raises(BufferError):
        Buffer.from_strings(["a"]).__dlpack__()


@versioned
def test_read_only_crosses_in_both_directions_or_is_refused():
    buffer = Buffer.wrap(Producer(np.frombuffer(b"abcd", np.uint8)))
    assert buffer.readonly
    assert not np.from_dlpack(buffer).flags.writeable
    # Before 2.2.5, numpy made all that it imported read-only.
    assert np.from_dlpack(buffer, copy=True).flags.writeable or NUMPY < "2.2.5"
    with pytest.raises(AccessError, match="read-only"):
        buffer.__dlpack__()


@versioned
def test_an_exported_copy_is_independent_and_says_so():
    buffer = Buffer.from_array([1, 2])
    capsule = buffer.__dlpack__(max_version=(1, 0), copy=True)
    assert inside(capsule).flags == raw.DLPACK_FLAG_BITMASK_IS_COPIED
    with pytest.raises(AccessError, match="exported a copy"):
        Buffer.wrap(capsule)
    Buffer.from_dlpack(capsule).copy_from_slice(0, [9])
    assert buffer.to_numpy().tolist() == [1, 2]
    assert np.from_dlpack(buffer, copy=False).ctypes.data == buffer.address


def test_importing_copies_when_told_to_or_when_it_must():
    array = np.arange(6).reshape(2, 3)
    assert Buffer.from_dlpack(array).address == array.ctypes.data
    assert Buffer.from_dlpack(array, copy=False).address == array.ctypes.data
    assert Buffer.from_dlpack(array, copy=True).address != array.ctypes.data
    assert Buffer.from_dlpack(array.T[::-1]).to_numpy().tolist() == array.T[::-1].tolist()
    with pytest.raises(AccessError, match="contiguous"):
        Buffer.from_dlpack(array.T, copy=False)


def test_an_import_keeps_its_producer_until_the_last_view_goes():
    array = np.arange(4)
    alive = weakref.ref(array)
    view = Buffer.from_dlpack(array).view(8)
    del array
    assert alive() is not None
    view.close()
    assert alive() is None


@pytest.mark.parametrize("consume", [lambda it: it.__dlpack__(), np.from_dlpack])
@pytest.mark.parametrize("shape", [(), (4,)])
def test_an_export_keeps_the_block_until_it_is_dropped(consume, shape):
    resource = RecordingResource()
    with Buffer.alloc(shape, "int8", resource) as buffer:
        export = consume(buffer)
    assert resource.blocks
    del export
    assert not resource.blocks


def test_a_capsule_is_consumed_once():
    capsule = np.arange(3).__dlpack__()
    assert Buffer.wrap(capsule).shape == (3,)
    with pytest.raises(AccessError, match="consumed"):
        Buffer.wrap(capsule)


@versioned
@pytest.mark.parametrize(
    ("part", "field", "value", "error"),
    [
        (lambda it: it.version, "major", 2, AccessError),
        (lambda it: it.dl_tensor.device, "device_type", 7, AccessError),
        (lambda it: it.dl_tensor.dtype, "lanes", 4, DataTypeError),
        (lambda it: it.dl_tensor.dtype, "bits", 24, DataTypeError),
        (lambda it: it.dl_tensor, "ndim", -1, RangeError),
        (lambda it: it.dl_tensor, "data", None, RangeError),
        (lambda it: it.dl_tensor, "shape", ctypes.pointer(ctypes.c_int64(-3)), RangeError),
    ],
)
def test_a_refused_capsule_stays_with_its_producer(part, field, value, error):
    array = np.arange(3)
    alive, capsule = weakref.ref(array), array.__dlpack__(max_version=(1, 0))
    setattr(part(inside(capsule)), field, value)
    with pytest.raises(error):
        Buffer.wrap(capsule)
    assert '"dltensor_versioned"' in repr(capsule)
    del array, capsule
    assert alive() is None


@pytest.mark.parametrize("arguments", [{"dl_device": (2, 0)}, {"stream": 5}])
def test_host_memory_is_not_exported_as_something_else(arguments):
    with pytest.raises(AccessError):
        Buffer.alloc(1, "int8").__dlpack__(**arguments)


def test_capsules_may_be_dropped_during_an_exception_or_at_exit():
    source = """
        import numpy as np
        from devmem import Buffer

        for make in (Buffer.alloc(4, "int8").__dlpack__, lambda: Buffer.from_dlpack(np.ones(3))):
            try:
                [make(), 1 / 0]
            except ZeroDivisionError:
                print("caught")
        capsule = np.ones(3).__dlpack__()
        kept = Buffer.wrap(capsule), np.from_dlpack(Buffer.alloc(4, "int8"))
    """
    assert run_python(source).split() == ["caught", "caught"]


@pytest.mark.parametrize("renamed", [False, True])
def test_an_interrupt_while_taking_a_capsule_leaves_it_exactly_one_owner(renamed, monkeypatch):
    def interrupted(*arguments, rename=dlpack._rename_capsule):
        if renamed:
            rename(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(dlpack, "_rename_capsule", interrupted)
    array = np.arange(3)
    references = sys.getrefcount(array)
    with contextlib.suppress(KeyboardInterrupt):
        Buffer.from_dlpack(array)
    assert sys.getrefcount(array) == references
