import contextlib
import os
import pickle
import subprocess
import sys
import threading

import pytest

from devmem import AccessError, Buffer, ClosedError, MemoryType, cuda, ipc, mr
from tests.cuda.conftest import MANAGED
from tests.support import ROOT

IMPORTER = """
import sys
from devmem import ipc
buffer = ipc.attach(sys.argv[1])
print(buffer, buffer.get_owned_slice(), flush=True)
input()
buffer.copy_from_slice(1, b"z")
print(buffer.get_owned_slice(), flush=True)
"""


@contextlib.contextmanager
def importer(gpu, ticket):
    paths = os.pathsep.join(map(str, (ROOT, ROOT / "bindings")))
    env = os.environ | {"PYTHONPATH": paths, "DEVMEM_CUDART": gpu.path}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", IMPORTER, ticket], env=env, **pipes) as child:
        yield child


@pytest.mark.parametrize("adapt", [mr.TrackingResource, mr.PoolResource])
def test_another_process_sees_queued_writes_and_makes_its_own(gpu, adapt):
    device = gpu.last_device
    buffer = Buffer.alloc(4, "uint8", adapt(cuda.DeviceResource(device)))
    source = Buffer.from_array(b"abcd", MemoryType.PINNED)
    buffer.copy_from_slice(0, source, stream=gpu.delay(cuda.Stream(device)))
    gpu.racing()
    with ipc.share(buffer.view(1, 3)) as export, importer(gpu, export.ticket) as child:
        seen = child.communicate("\n")[0].splitlines()[0]
    assert (seen, child.returncode) == (f"<Buffer uint8[2], 2 bytes, GPU:{device}> b'bc'", 0)
    assert buffer.get_owned_slice() == b"abzd"


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_block_is_freed_only_when_its_importers_have_gone(gpu, is_killed):
    tracking = mr.TrackingResource(cuda.DeviceResource())
    export = ipc.share(Buffer.from_array(b"ab", tracking))
    ticket = export.ticket
    with importer(gpu, ticket) as child:
        child.stdout.readline()
        export.close()
        assert tracking.current_bytes == 2
        with pytest.raises(ClosedError):
            ipc.attach(ticket)
        (waiter,) = [it for it in threading.enumerate() if it.name == "devmem.ipc"]
        if is_killed:
            child.kill()
        else:
            assert child.communicate("\n")[0] == "b'az'\n"
    waiter.join()
    assert tracking.current_bytes == 0


def test_a_process_can_attach_its_own_ticket(gpu):
    buffer = Buffer.alloc(1, "uint8", MemoryType.GPU)
    with ipc.share(buffer) as export:
        assert ipc.attach(export.ticket).address == buffer.address


@pytest.mark.parametrize("kind", [MemoryType.PINNED, MANAGED])
def test_memory_that_cuda_cannot_export_is_refused(gpu, kind):
    guarded = mr.GuardedResource(cuda.DeviceResource())
    for memory in (cuda.MemoryPool(), guarded, kind):
        with pytest.raises(AccessError, match="cannot be shared"):
            ipc.share(Buffer.alloc(1, "uint8", memory))


def test_a_pickle_comes_back_in_the_same_kind_of_memory(gpu, memory):
    buffer = Buffer.alloc(2, "uint8", memory)
    source = Buffer.from_array(b"ab", MemoryType.GPU)
    buffer.copy_from_slice(0, source, stream=gpu.delay(cuda.Stream()))
    gpu.racing()
    loaded = pickle.loads(pickle.dumps(buffer, 5))
    assert (loaded.memory_type, loaded.get_owned_slice()) == (memory, b"ab")
