import mmap
import os
import pickle
import struct
import subprocess
import sys

import pytest

from devmem import (
    AccessError,
    Buffer,
    ClosedError,
    DataTypeError,
    OutOfMemoryError,
    RangeError,
    ipc,
    mr,
)
from devmem.ipc import _segment
from tests.support import PETABYTE, ROOT, WINDOWS, run_python

SHARED = ipc.SharedMemoryResource()
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it goes through /proc")


def traces():
    if WINDOWS:  # whose shared memory is in no folder, and goes with its last handle
        return None
    with open("/proc/self/maps") as maps:
        mapped = [line for line in maps if "/devmem_" in line and "(deleted)" in line]
    named = [it for it in os.listdir("/dev/shm") if it.startswith("devmem_") and "triton" not in it]
    return len(os.listdir("/proc/self/fd")), mapped, named


@pytest.fixture(autouse=True)
def nothing_is_left_behind():
    before = traces()
    yield
    assert traces() == before


def test_another_process_reads_and_writes_the_same_memory():
    source = """
        import sys
        from devmem import ipc
        with ipc.attach(sys.argv[1]) as buffer:
            print(buffer, buffer.get_owned_slice())
            buffer.copy_from_slice(2, [9])
    """
    buffer = Buffer.from_array([1, 2, 3, 4], mr.TrackingResource(SHARED), dtype="int16")
    with ipc.share(buffer.view(2, 6, shape=(2, 1))) as export:
        printed = run_python(source, export.ticket)
    assert printed == f"<Buffer int16[2, 1], 4 bytes, CPU> {struct.pack('2h', 2, 3)}"
    assert buffer.to_numpy().tolist() == [1, 2, 9, 4]


def test_each_side_may_close_first():
    with Buffer.from_strings(["é", ""]).to(SHARED) as buffer:
        export = ipc.share(buffer)
    ticket = export.ticket
    attached = ipc.attach(ticket)
    export.close()
    assert attached.to_strings() == ["é", ""]
    with pytest.raises(ClosedError, match="stopped sharing"):
        ipc.attach(ticket)


def test_a_shared_owner_of_an_adaptor_is_seen_through():
    buffer = Buffer.from_array(b"a", mr.make_shared_resource(mr.TrackingResource, SHARED))
    with ipc.share(buffer) as export:
        assert ipc.attach(export.ticket).get_owned_slice() == b"a"


def test_what_was_attached_can_be_shared_onward():
    with ipc.share(Buffer.from_array(b"abc", SHARED)) as first:
        attached = ipc.attach(first.ticket)
    with ipc.share(attached.view(1)) as second:
        ipc.attach(second.ticket).copy_from_slice(0, b"z")
    assert attached.get_owned_slice() == b"azc"


@pytest.mark.parametrize("shape", [(0, 4), (), (3,)])
def test_odd_shapes_and_read_only_exports(shape):
    with ipc.share(Buffer.alloc(shape, "int4", SHARED), readonly=True) as export:
        attached = ipc.attach(export.ticket)
    assert attached.shape == shape
    with pytest.raises(AccessError):
        attached.copy_from_slice(0, b"")


def test_an_exporter_that_is_killed_leaves_its_importers_whole():
    source = (
        "from devmem import Buffer, ipc; "
        "export = ipc.share(Buffer.from_array(b'abc', ipc.SharedMemoryResource())); "
        "print(export.ticket, flush=True); input()"
    )
    paths = {"PYTHONPATH": os.pathsep.join(map(str, (ROOT, ROOT / "bindings")))}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", source], env=os.environ | paths, **pipes) as child:
        ticket = child.stdout.readline().strip()
        attached = ipc.attach(ticket)
        child.kill()
    assert attached.get_owned_slice() == b"abc"
    with pytest.raises(ClosedError):
        ipc.attach(ticket)


@pytest.mark.uses("fork")
def test_a_forked_child_shares_the_memory_and_withdraws_nothing():
    source = """
        import os, sys
        from devmem import Buffer, ipc
        buffer = Buffer.alloc(1, "uint8", ipc.SharedMemoryResource())
        export = ipc.share(buffer)
        if not os.fork():
            buffer.copy_from_slice(0, b"a")
            sys.exit(export.close())
        print(os.wait()[1], ipc.attach(export.ticket).get_owned_slice())
    """
    assert run_python(source) == "0 b'a'"


def test_a_ticket_that_was_altered_reaches_no_other_memory(tmp_path):
    buffer = Buffer.alloc(8, "uint8", SHARED)
    with ipc.share(buffer) as export, open(tmp_path / "other", "w") as other:
        prefix, _, locator = export.ticket.partition(":")
        pid, number, size, name = locator.split("-")
        for ticket, error in [
            (export, DataTypeError),
            ("devmem-ipc-2:" + locator, RangeError),
            (export.ticket[:-1], RangeError),
            (f"{prefix}:{pid}-{number}-{10**15}-{name}", RangeError),
            (f"{prefix}:{pid}-{number}-5-{name}", RangeError),
            (f"{prefix}:{pid}-{number}-{size}-devmem_{0:020}", ClosedError),
            # Windows finds it by its name alone.
            *[(f"{prefix}:{pid}-{other.fileno()}-{size}-{name}", ClosedError)] * (not WINDOWS),
        ]:
            with pytest.raises(error):
                ipc.attach(ticket)
        with pytest.raises(TypeError, match="send its ticket"):
            pickle.dumps(export)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Buffer.alloc(1, "uint8"),
        lambda: Buffer.wrap(b"a"),
        lambda: Buffer.alloc(1, "uint8", mr.PoolResource(SHARED)),
        lambda: Buffer.alloc(1, "uint8", mr.GuardedResource(SHARED)),
    ],
)
def test_other_memory_is_refused_and_never_copied(make):
    with pytest.raises(AccessError, match="SharedMemoryResource"):
        ipc.share(make())


def test_a_denied_attach_advises_prctl_only_where_there_is_one(monkeypatch):
    def deny(*_, **__):
        raise PermissionError

    with ipc.share(Buffer.alloc(1, "uint8", SHARED)) as export:
        monkeypatch.setattr(mmap, "mmap", deny)
        with pytest.raises(AccessError, match="another user's") as caught:
            ipc.attach(export.ticket)
    assert ("prctl" in str(caught.value)) == (sys.platform == "linux")
    del caught  # whose frames hold the descriptor


def test_more_than_the_system_has_is_refused_at_once():
    with pytest.raises(OutOfMemoryError, match="bytes of shared memory"):
        Buffer.alloc(PETABYTE, "uint8", SHARED)


@linux_only
def test_a_segment_never_has_a_name_that_a_kill_could_leave(monkeypatch):
    monkeypatch.delattr("_posixshmem.shm_open")
    with ipc.share(Buffer.from_array(b"a", SHARED)) as export:
        pid, number, *_ = export.ticket.partition(":")[2].split("-")
        assert os.readlink(f"/proc/{pid}/fd/{number}").startswith("/memfd:")
        assert not os.get_inheritable(int(number))


@linux_only
@pytest.mark.parametrize("memfd_create", [None, lambda *_: -1], ids=["absent", "refused"])
def test_without_memfd_a_name_is_removed_at_once(memfd_create, monkeypatch):
    monkeypatch.setattr(_segment, "_memfd_create", lambda: memfd_create)
    names = traces()[2]
    with ipc.share(Buffer.from_array(b"a", SHARED)) as export:
        assert (ipc.attach(export.ticket).get_owned_slice(), traces()[2]) == (b"a", names)


@linux_only
def test_a_descriptor_that_is_reused_during_an_attach_means_that_the_export_closed(monkeypatch):
    def close_and_reuse(path, flags):
        export.close()
        return real_open(os.devnull, flags)

    export, real_open = ipc.share(Buffer.alloc(1, "uint8", SHARED)), os.open
    monkeypatch.setattr(os, "open", close_and_reuse)
    with pytest.raises(ClosedError, match="stopped sharing"):
        ipc.attach(export.ticket)


@linux_only
def test_an_exporter_that_is_dead_and_not_yet_reaped_is_not_taken_for_another_users():
    source = """
        import os
        from devmem import Buffer, ClosedError, ipc

        read, write = os.pipe()
        if not (pid := os.fork()):
            export = ipc.share(Buffer.alloc(1, "uint8", ipc.SharedMemoryResource()))
            os.write(write, export.ticket.encode())
            os._exit(0)
        os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT)
        attach = ipc.attach
        if not os.getuid():  # whom nothing is denied
            os.setuid(65534)
        try:
            attach(os.read(read, 200).decode())
        except ClosedError as error:
            print(error)
        os.wait()
    """
    assert run_python(source).endswith("has ended")
