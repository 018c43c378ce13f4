import ctypes
import shlex
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

from tests.support import ROOT, run_python

HOST = r"""
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
/* Runs each argument in a Python of its own. In between, it calls what the last one registered. */
int main(int count, char **arguments) {
    void *python = dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL);
    if (!python) return puts(dlerror()), 2;
    for (int life = 2; life < count; life++) {
        ((void (*)(void))dlsym(python, "Py_Initialize"))();
        if (((int (*)(char *))dlsym(python, "PyRun_SimpleString"))(arguments[life])) return 1;
        ((void (*)(void))dlsym(python, "Py_Finalize"))();
        void (*log)(void *, int, char *, char *, char *, char *) =
            (void *)strtoull(getenv("FIRST_CALLBACK"), 0, 10);
        log(0, 3, "", "", "", "with no Python");
        int status;
        if (life == 3 && fork()) return wait(&status), status != 0; /* a child has the last life */
    }
}
"""


@pytest.fixture(scope="module")
def libpython():
    if sys.version_info[:2] == (3, 12):
        pytest.skip("the platform lacks a ctypes that can be imported in a second Python")
    path = Path(*map(sysconfig.get_config_var, ("LIBDIR", "INSTSONAME")))
    if ".so" not in path.name:
        path = path.with_name(f"libpython{sysconfig.get_config_var('LDVERSION')}.so.1.0")
    if not path.exists():
        pytest.skip("the platform lacks a shared libpython")
    return path


def test_a_host_that_starts_python_again_gets_logs_in_each_and_none_between(libpython, tmp_path):
    subprocess.run(
        ["cc", "-xc", "-", "-o", tmp_path / "host", "-ldl"], input=HOST.encode(), check=True
    )
    source = f"""
        import sys
        sys.path[:] = {[str(ROOT), str(ROOT / "bindings"), *sys.path]!r}
        import ctypes, logging, os
        from devmem import ort
        from devmem.cli.doctor.probes import doubling_model
        from devmem.ort._native.logs import CALLBACK
        os.environ.setdefault("FIRST_CALLBACK", str(ctypes.cast(CALLBACK, ctypes.c_void_p).value))
        messages, logger = [], logging.getLogger("devmem.ort")
        logger.setLevel(1)
        logger.addFilter(messages.append)
        options = ort.SessionOptions()
        options.log_severity_level = 1
        ort.InferenceSession(doubling_model(), options).close()
        print(any("Session successfully initialized" in it.getMessage() for it in messages))
    """
    command = [tmp_path / "host", libpython, *[textwrap.dedent(source)] * 3]
    home = f"PYTHONHOME={shlex.quote(sys.base_prefix)}"
    done = subprocess.run(["env", home, *command], capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, ["True"] * 3, "")


@pytest.fixture
def no_writable_code():
    """The start of a program in which memory may not be both writable and executable."""
    get_mdwe, set_mdwe = 66, 65
    if ctypes.CDLL(None).prctl(get_mdwe, 0, 0, 0, 0) < 0:
        pytest.skip("the platform lacks PR_SET_MDWE")
    return textwrap.dedent(f"""
        import ctypes, os, sys
        assert ctypes.CDLL(None).prctl({set_mdwe}, 1, 0, 0, 0) == 0
        Answer = ctypes.CFUNCTYPE(ctypes.c_int)
        earlier = Answer(lambda: 7)
    """)


@pytest.mark.parametrize("count", [1, 500])
def test_forked_processes_keep_their_own_callbacks(no_writable_code, count):
    source = """
        from devmem._core import callbacks

        def make(number):
            return [callbacks.make(Answer, lambda: number) for _ in range(int(sys.argv[1]))]

        made, go, children = os.pipe(), os.pipe(), []
        for number in (1, 2):
            children.append(os.fork())
            if not children[-1]:
                ballast = [bytearray(100 + it % 900) for it in range(number * 5000)]
                mine = make(number)
                os.write(made[1], b"x"), os.read(go[0], 1)
                os._exit({it() for it in mine} != {number} or earlier() != 7)
            os.read(made[0], 1)
        mine = make(3)
        os.write(go[1], b"xx")
        print([os.waitpid(it, 0)[1] for it in children], {it() for it in mine}, earlier())
    """
    assert run_python(no_writable_code + textwrap.dedent(source), count) == "[0, 0] {3} 7"


def test_importing_devmem_does_not_make_the_workers_own_callbacks_collide(no_writable_code):
    source = """
        import devmem.ort
        made, go, children = os.pipe(), os.pipe(), []
        for number in (1, 2):
            children.append(os.fork())
            if not children[-1]:
                ballast = [bytearray(100 + it % 900) for it in range(number * 5000)]
                padding = [Answer(lambda: 0) for _ in range(number)]
                mine = Answer(lambda: number)
                os.write(made[1], b"x"), os.read(go[0], 1)
                os._exit(mine() != number)
            os.read(made[0], 1)
        os.write(go[1], b"xx")
        print([os.waitpid(it, 0)[1] for it in children])
    """
    assert run_python(no_writable_code + textwrap.dedent(source)) == "[0, 0]"


def test_a_forked_childs_exit_leaves_its_parent_the_logs(no_writable_code):
    source = """
        import logging
        from devmem import ort
        from devmem.cli.doctor.probes import doubling_model
        ort.get_version_string()
        if not os.fork():
            sys.exit()
        os.wait()
        messages, logger = [], logging.getLogger("devmem.ort")
        logger.setLevel(1)
        logger.addFilter(messages.append)
        options = ort.SessionOptions()
        options.log_severity_level = 1
        ort.InferenceSession(doubling_model(), options)
        print(bool(messages))
    """
    assert run_python(no_writable_code + textwrap.dedent(source)) == "True"


def test_every_callback_is_made_in_that_way():
    source = """
        import gc, ctypes
        from devmem._core import callbacks
        made, make = [], callbacks.make
        callbacks.make = lambda *arguments: made.append(make(*arguments)) or made[-1]
        from devmem import cuda, ipc, ort, tensorrt, triton
        from devmem.triton._responses import pending
        thunks = [it for it in gc.get_objects() if type(it).__name__ == "CThunkObject"]
        print(len(made) == len(thunks) > 0)
    """
    assert run_python(source) == "True"
