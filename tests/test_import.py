import ast
from pathlib import Path

import pytest

from devmem import ort
from tests.support import run_python


def test_importing_loads_no_library_and_starts_no_thread():
    source = """
        import os, sys
        import devmem, devmem.mr, devmem.ort, devmem.cuda, devmem.pinning, devmem.triton
        import devmem.tensorrt
        maps = open("/proc/self/maps").read()
        print([it for it in ("onnxruntime", "cudart", "triton", "nvinfer") if f"lib{it}" in maps])
        print(len(os.listdir("/proc/self/task")), "numpy" in sys.modules)
    """
    assert run_python(source).splitlines() == ["[]", "1 False"]


def test_the_bindings_change_nothing_in_ctypes():
    source = """
        import ctypes, importlib, pkgutil

        def snapshot():
            types = (ctypes.c_void_p, ctypes.c_char_p, ctypes.POINTER(ctypes.c_char))
            functions = {k: v.argtypes for k, v in vars(ctypes.pythonapi).items() if callable(v)
                         and not k.startswith("_")}
            names = {k: v for k, v in vars(ctypes).items() if k != "_layout"}  # its own submodule
            return names, functions, [vars(it).get("from_param") for it in types]

        before = snapshot()
        import devmem_raw, devmem.ort
        for module in pkgutil.iter_modules(devmem_raw.__path__):
            importlib.import_module(f"devmem_raw.{module.name}")
        print(snapshot() == before)
    """
    assert run_python(source) == "True"


def test_buffers_and_sessions_work_without_numpy():
    source = """
        import sys, tiny_models
        model = tiny_models.double()
        for name in [it for it in sys.modules if it.startswith("numpy")]:
            sys.modules[name] = None
        from devmem import Buffer, MemoryType, ort

        x = Buffer.from_array([[1, 2, 3, 4]], dtype="float32")
        (y,) = ort.InferenceSession(model).run(None, {"x": x}, output_memory=MemoryType.CPU)
        print(y.as_memoryview().cast("f").tolist(), Buffer.from_strings(["é"]).to_strings())
    """
    assert run_python(source) == "[2.0, 4.0, 6.0, 8.0] ['é']"


def test_runs_on_arrays_import_nothing_of_buffers():
    source = """
        import sys, numpy, tiny_models
        from devmem import ort
        session = ort.InferenceSession(tiny_models.double())
        for rows in (1, 1, 1, 9999, 9999, 9999):
            session.run(None, {"x": numpy.ones((rows, 4), "f4")})
        unused = "devmem.buffer", "devmem._tensor", "devmem.mr", "devmem.ort._values.inputs"
        print([it for it in unused if it in sys.modules])
    """
    assert run_python(source) == "[]"


def test_a_finalizer_at_exit_can_be_the_first_to_feed_a_list():
    source = """
        import numpy, tiny_models
        from devmem import ort

        class Last:
            session = ort.InferenceSession(tiny_models.double())
            session.run(None, {"x": numpy.ones((2, 4), "f4")})

            def __del__(self):
                print({self.session.run(None, {"x": [[1, 2, 3, 4]]})[0].item(0) for _ in range(4)})

        last = Last()
    """
    assert run_python(source) == "{2.0}"


def test_exit_does_not_import_numpy():
    source = """
        import atexit, sys
        atexit.register(lambda: print("numpy" in sys.modules))
        import devmem.ort
    """
    assert run_python(source) == "False"


def test_telemetry_is_off_unless_asked_for():
    source = """
        import os, sys
        del os.environ["ORT_DISABLE_TELEMETRY"]
        from devmem._discovery import loader
        from devmem import ort

        def stop(*args):
            print(os.environ["ORT_DISABLE_TELEMETRY"])
            sys.exit()

        loader.load = stop
        ort.get_version_string()
    """
    assert run_python(source) == "1"


def test_what_is_imported_on_demand_can_be_listed_and_imported():
    source = """
        import sys
        from devmem import mr, ort
        print("devmem.ort.binding" in sys.modules, "devmem.mr.pool" in sys.modules)
        for package in (mr, ort):
            assert set(package.__all__) <= set(dir(package))
            assert all(getattr(package, name) for name in package.__all__)
            assert not hasattr(package, "no_such_name")
    """
    assert run_python(source) == "False False"


def test_type_checkers_see_the_names_that_devmem_ort_has():
    imports = ast.walk(ast.parse(Path(ort.__file__).read_text()))
    shown = {it.asname for it in imports if isinstance(it, ast.alias) and it.asname}
    assert shown == {*ort.__all__, "NotImplemented"}


def test_a_finalizer_at_exit_can_be_the_first_to_use_a_name():
    source = """
        import devmem

        class Last:
            def __del__(self):
                print(devmem.MemoryType.CPU.name, devmem.Buffer.alloc(2, "uint8").nbytes)

        last = Last()
    """
    assert run_python(source) == "CPU 2"


def test_exit_is_quiet_if_the_package_has_been_removed_meanwhile():
    source = """
        import sys, devmem
        sys.stderr = sys.stdout
        devmem.__path__[:] = []
    """
    assert run_python(source) == ""


@pytest.mark.parametrize("program", ["-m", "devmem", "app.py"])
def test_the_import_is_the_same_whatever_started_python(program):
    source = """
        import sys
        sys.argv = sys.argv[1:]
        import devmem
        print("devmem.buffer" in sys.modules, set(devmem.__all__) <= set(dir(devmem)))
        print(all(getattr(devmem, it) for it in [*devmem.__all__, "mr"]))
    """
    assert run_python(source, program).split() == ["False", "True", "True"]
