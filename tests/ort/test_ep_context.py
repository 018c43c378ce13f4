"""Compiled data through functions. plugin.c's is the scale of its Neg, which is 10 by default."""

import ctypes
import gc
import pickle
import weakref

import numpy as np
import pytest

from devmem import ort
from devmem.ort import raw
from tests.ort.test_plugin import MODEL, compiled_module, devmem_alone, on, y_of

pytestmark = [pytest.mark.since(31), pytest.mark.uses("C compiler")]
THREE = np.float32([3])


def three(name, buffer):
    buffer.allocate(4)
    buffer.write(THREE)


def reading(rt, plugin, function, most=4):
    options = on(rt, plugin)
    options.set_ep_context_data_read_func(function, most)
    return options


def failure(rt, name):
    return getattr(ort if rt is ort else compiled_module(rt), name)


def test_a_write_function_can_read_the_data_until_it_returns(rt, plugin):
    seen, ten = [], np.float32(10).tobytes()

    def write(name, data):
        for bad in [(5,), (0, 5), (4, 1)]:
            with pytest.raises(RuntimeError):
                data.read(*bad)
        seen.append((data, name, data.size, data.read(), data.read(1, 2), data.read(4)))

    compiler = rt.ModelCompiler(on(rt, plugin), MODEL)
    compiler.set_ep_context_data_write_func(write)
    compiler.compile_to_bytes()
    compiler.clear_ep_context_data_write_func()
    compiler.compile_to_bytes()
    ((data, *facts),) = seen
    assert isinstance(data, rt.OrtEpContextData)
    assert facts == ["scale.bin", 4, ten, ten[1:3], b""]
    with pytest.raises(RuntimeError, match="valid only during"):
        data.read()
    compiler.set_ep_context_data_write_func(lambda name, data: 1 / 0)
    with pytest.raises(failure(rt, "Fail"), match="division by zero"):
        compiler.compile_to_bytes()


def test_a_read_function_fills_the_buffer_until_it_returns(rt, plugin):
    seen = []

    def read(name, buffer):
        seen.append((buffer, name, buffer.size, buffer.max_size, buffer.is_allocated))
        for bad in (lambda: buffer.write(b"x"), lambda: buffer.allocate(7)):
            with pytest.raises(ValueError, match=r"before write|maximum size"):
                bad()
        buffer.allocate(4)
        with pytest.raises(ValueError, match="already been allocated"):
            buffer.allocate(4)
        for bad in [(b"12345",), (b"1", 4), (b"", 5), (np.zeros(4, np.uint8)[::2],)]:
            with pytest.raises(ValueError, match=r"not fit|contiguous"):
                buffer.write(*bad)
        buffer.write(THREE.tobytes()[:1])
        buffer.write(bytearray(THREE.tobytes()[1:]), 1)
        seen.append((buffer.size, buffer.is_allocated))

    options = reading(rt, plugin, read, 6)
    assert y_of(rt.InferenceSession(MODEL, options)) == [-3, -6]
    options.clear_ep_context_data_read_func()
    assert y_of(rt.InferenceSession(MODEL, options)) == [-10, -20]
    (buffer, *before), after = seen
    assert (before, after) == (["scale.bin", 0, 6, False], (4, True))
    with pytest.raises(RuntimeError, match="valid only during"):
        buffer.write(b"x")


@pytest.mark.parametrize(
    ("read", "kind", "message"),
    [
        (lambda name, buffer: None, "InvalidArgument", "must allocate its output buffer"),
        (lambda name, buffer: buffer.allocate(5), "Fail", "configured maximum size"),
        (lambda name, buffer: buffer.allocate(4) or 1 / 0, "Fail", "division by zero"),
    ],
)
def test_a_read_function_that_fails_fails_the_load(rt, plugin, read, kind, message):
    with pytest.raises(failure(rt, kind), match=message):
        rt.InferenceSession(MODEL, reading(rt, plugin, read), enable_fallback=False)


def test_the_data_may_be_empty_and_the_limit_may_not(rt, plugin):
    options = reading(rt, plugin, lambda name, buffer: buffer.allocate(0) or buffer.write(b""))
    assert y_of(rt.InferenceSession(MODEL, options)) == [-10, -20]
    with pytest.raises(RuntimeError):
        options.set_ep_context_data_read_func(three, 0)


def test_a_provider_can_read_after_the_load_but_only_into_host_memory(rt, plugin):
    session = rt.InferenceSession(MODEL, reading(rt, plugin, lambda *it: three(*it)))
    gc.collect()
    session.set_ep_dynamic_options({"scale": "1"})
    session.set_ep_dynamic_options({"read": "host"})
    assert y_of(session) == [-3, -6]
    with pytest.raises(RuntimeError, match=r"device memory|HOST_ACCESSIBLE"):
        session.set_ep_dynamic_options({"read": "device"})


@devmem_alone
def test_a_read_function_that_holds_its_session_does_not_keep_it_for_ever(rt, plugin):
    class Owner:
        def read(self, name, buffer):
            three(name, buffer)
            assert not hasattr(self, "session")

    owner = Owner()
    owner.session = ort.InferenceSession(MODEL, reading(rt, plugin, owner.read))
    with pytest.raises(ort.Fail, match="AssertionError"):
        owner.session.set_ep_dynamic_options({"read": "host"})
    owner = weakref.ref(owner)
    gc.collect()
    assert owner() is None


@devmem_alone
def test_a_native_session_that_outlives_its_read_function_gets_an_error(rt, plugin):
    pointer = raw.handle(ort.InferenceSession(MODEL, reading(rt, plugin, three)))
    gc.collect()
    key, value = ctypes.c_char_p(b"read"), ctypes.c_char_p(b"host")
    with pytest.raises(ort.Fail, match="has gone"):
        raw.check(raw.functions().SetEpDynamicOptions(pointer, key, value, 1))


@devmem_alone
def test_a_pickle_has_the_read_function(rt, plugin):
    session = ort.InferenceSession(MODEL, reading(rt, plugin, three))
    assert y_of(pickle.loads(pickle.dumps(session))) == [-3, -6]
