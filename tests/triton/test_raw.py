import ctypes
import re
import subprocess

import pytest

from devmem import ClosedError, DataTypeError, triton
from devmem.triton import raw
from devmem_raw import tritonbackend, tritonserver
from tests.support import ROOT, eventually
from tests.triton.support import leftovers, serve


def test_the_raw_binding_has_the_functions_that_the_library_exports_and_no_others():
    command = ["nm", "--dynamic", "--defined-only", triton.get_library_path()]
    symbols = subprocess.check_output(command, text=True).split()
    exported = {it for it in symbols if it.startswith("TRITONSERVER_")}
    assert set(tritonserver.PROTOTYPES) == exported
    assert all(hasattr(raw.functions(), it) for it in exported)

    entry_points = re.findall(
        r"(TRITONBACKEND_\w+)\(", (ROOT / "headers/tritonbackend/entry_points.h").read_text()
    )
    exported = {it for it in symbols if it.startswith("TRITONBACKEND_")}
    assert set(tritonbackend.PROTOTYPES) - set(entry_points) == exported


def test_the_backend_binding_is_of_the_librarys_version():
    major, minor = ctypes.c_uint32(), ctypes.c_uint32()
    api = tritonbackend.Functions(ctypes.CDLL(triton.get_library_path()))
    raw.check(api.TRITONBACKEND_ApiVersion(major, minor))
    assert major.value == tritonbackend.TRITONBACKEND_API_VERSION_MAJOR
    assert minor.value == tritonbackend.TRITONBACKEND_API_VERSION_MINOR


def test_a_raw_call_reaches_the_server_and_its_error_is_raised(server):
    api, pointer, ready = raw.functions(), raw.handle(server), ctypes.c_bool()
    raw.check(api.TRITONSERVER_ServerModelIsReady(pointer, b"plain", -1, ready))
    assert ready.value
    with pytest.raises(triton.UnavailableError, match="polling is disabled"):
        raw.check(api.TRITONSERVER_ServerPollModelRepository(pointer))


def test_only_a_running_server_has_a_pointer_to_lend(server):
    with pytest.raises(ClosedError):
        raw.handle(triton.Server())
    with pytest.raises(DataTypeError, match="expected a Server"):
        raw.handle(server.model("plain"))


def test_exit_is_clean_while_a_stopped_servers_pointer_is_held(repository):
    source = """
        from devmem._core.cpython import keep_forever
        from devmem.triton import raw
        with triton.Server() as server:
            keep_forever(raw.handle(server))
        print("stopped")
    """
    assert serve(source, repository, env={"MALLOC_PERTURB_": "165"}) == "stopped"
    eventually(lambda: not leftovers())  # which the janitor removes


def test_a_lent_pointer_outlives_the_stop(repository):
    source = """
        import ctypes
        from devmem.triton import raw
        from devmem.triton._server import handles
        with triton.Server(options) as server:
            pointer = raw.handle(server)
        assert handles._Servers.in_use == 1
        ready = ctypes.c_bool(True)
        try:
            raw.check(raw.functions().TRITONSERVER_ServerIsReady(pointer, ready))
        except triton.UnavailableError as error:
            print(error)
        del pointer
        assert handles._Servers.in_use == 0
    """
    assert serve(source, repository) == "Server exiting"
