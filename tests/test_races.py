"""Native objects that several threads make, use and drop at once, from the very first one."""

from tests.support import run_python

RACE = """
import sys, threading

def race(*actions):
    def work():
        for action in actions:
            barrier.wait(30)
            for _ in range(10):
                action()

    sys.setswitchinterval(1e-5)
    barrier = threading.Barrier(4)
    threads = [threading.Thread(target=work) for _ in range(4)]
    [it.start() for it in threads], [it.join() for it in threads]
"""


def test_onnx_runtimes_objects():
    source = """
import numpy as np
from devmem import ort

x, options, shared, seen = np.ones((1, 4), "f4"), ort.RunOptions(), {}, set()

def load():
    settings = ort.SessionOptions()
    settings.intra_op_num_threads = 1
    shared["session"] = ort.InferenceSession("examples/double.onnx", settings)

def run():
    options.logid = "another"  # so that its native object is made again
    seen.add(float(shared["session"].run(None, {"x": x}, options)[0].sum()))

def bind():
    session = shared["session"]
    binding = session.io_binding()
    binding.bind_ortvalue_input("x", ort.OrtValue.ortvalue_from_numpy(x))
    binding.bind_output("y")
    session.run_with_iobinding(binding)
    seen.add(float(binding.copy_outputs_to_cpu()[0].sum()))

def allocate():
    shared["allocator"] = ort.Allocator(shared["session"], ort.MemoryInfo())
    shared["block"] = shared["allocator"].alloc(4, "float32")
    seen.add(8.0 + sum(shared["block"].tolist()))

race(load, run, bind, allocate, lambda: (load(), run(), bind(), allocate()))
print(seen)
"""
    assert run_python(RACE + source, timeout=240) == "{8.0}"


def test_callbacks_are_made_one_at_a_time():
    """Moving libffi's closures to a new file would lose one that was made meanwhile."""
    source = """
import ctypes, time
from devmem._core import callbacks

def unshare():
    inside.append(1), time.sleep(1e-4), seen.add(len(inside)), inside.pop()

inside, seen, callbacks.unshare_closures = [], set(), unshare
race(lambda: seen.add(callbacks.make(ctypes.CFUNCTYPE(ctypes.c_int), lambda: 1)()))
print(seen)
"""
    assert run_python(RACE + source) == "{1}"


def test_a_flag_is_not_passed_to_options_that_are_being_released():
    """Another thread may set one at that moment. Here the release itself does."""
    source = """
from devmem import ort
from devmem.ort._load.configure import Configured
from devmem.ort._run.options import native_of
from devmem.ort._native.cancellation import cancellation_of

def as_it_goes(handle, action):
    release = handle._release
    handle._release = lambda address: (action(), release(address), print("released"))

run = ort.RunOptions()
as_it_goes(native_of(run).handle, lambda: setattr(run, "terminate", True))
run.logid = "another"
native_of(run)
load = ort.SessionOptions()
configured = Configured(load, [], cancellation_of(load))
can_cancel = configured.api.version >= 22
as_it_goes(configured.native, lambda: can_cancel and load.set_load_cancellation_flag(True))
del configured
"""
    assert run_python(source).split() == ["released", "released"]
