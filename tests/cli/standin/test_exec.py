import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from devmem import ort
from tests.cli.support import VENV_PYTHON, finish, spawn, started, tree
from tests.support import OFFICIAL_IS_LOADED, WINDOWS

PYTHON = "exec", "--", sys.executable
WORKERS = f"""
import multiprocessing

def double(_):
    import onnxruntime
    (y,) = onnxruntime.InferenceSession("double.onnx").run(None, {{"x": [[1, 2, 3, 4]]}})
    return float(y.sum()), {OFFICIAL_IS_LOADED}

if __name__ == "__main__":
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(double(0), *pool.map(double, [0]))
"""


def test_children_get_devmem_beside_the_official_package_and_nothing_is_written(tmp_path):
    Path("app.py").write_text(WORKERS)
    Path("onnxruntime.py").write_text("raise SystemExit('the one beside the script')")
    before = tree(tmp_path)
    shell = ("cmd", "/c") if WINDOWS else ("sh", "-c", '"$0" "$1"')
    result = spawn("exec", *shell, sys.executable, "app.py", env={"TMPDIR": str(tmp_path)})
    assert result == (0, "(20.0, False) (20.0, False)\n", "")
    assert tree(tmp_path) == before


@pytest.mark.uses("sh")
def test_a_python_with_neither_package_gets_the_module_and_its_metadata():
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "venv"], check=True)
    code = """if True:
        import importlib.metadata as metadata, importlib.util, sys
        assert importlib.util.find_spec("onnxruntime") and "devmem" not in sys.modules
        print(metadata.version("onnxruntime"))
        import onnxruntime
        print(onnxruntime.__version__, len(list(metadata.distributions(name="onnxruntime"))))
    """
    script = 'PYTHONPATH=${PYTHONPATH%%:*} venv/bin/python -c "$0"'
    env = {"DEVMEM_ONNXRUNTIME": ort.get_library_path()}
    version = ort.get_version_string()
    assert spawn("exec", "sh", "-c", script, code, env=env).ok() == f"{version}\n{version} 1\n"


def test_a_bare_name_is_looked_for_on_the_path_and_nowhere_else():
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "venv"], check=True)
    command = "exec", "python", "-c", "import sys; print(sys.prefix)"
    prefix = spawn(*command, env={"PATH": str(VENV_PYTHON.parent.absolute())}).ok()
    assert Path(prefix.strip()).samefile("venv")
    assert "cannot run python" in spawn(*command, env={"PATH": os.getcwd()}).refused(127)


def test_the_command_gets_this_devmem_in_place_of_another():
    Path("devmem.py").write_text("raise SystemExit('another release')")
    code = "import onnxruntime, devmem.ort; print(devmem.ort.__file__)"
    Path("app.py").write_text(code)
    Path("elsewhere").mkdir()
    assert spawn(*PYTHON, "../app.py", cwd="elsewhere").ok() == f"{ort.__file__}\n"


def test_a_python_that_is_too_old_is_told_so():
    code = """if True:
        import sitecustomize
        sitecustomize._IS_TOO_OLD = True
        import onnxruntime
    """
    assert "needs Python 3.9 or later" in spawn(*PYTHON, "-c", code).err


def test_arguments_streams_and_the_exit_code_pass_through():
    code = "import sys; print(sys.argv[1:], input()); sys.exit(7)"
    result = spawn(*PYTHON, "-c", code, "--", "--help", "", "--", given=b"given")
    assert result == (7, "['--', '--help', '', '--'] given\n", "")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGPIPE"])
@pytest.mark.uses("POSIX signals")
def test_a_signal_reaches_the_command_and_shows_in_its_status(name):
    number = signal.Signals[name]
    with started("exec", "--", "sh", "-c", "echo $$; exec sleep 100") as process:
        assert int(process.stdout.readline()) == process.pid
        process.send_signal(number)
        assert finish(process) == (-number, "", "")


@pytest.mark.parametrize("depth", [1, 2])
@pytest.mark.parametrize("file", ["sitecustomize.py", "sitecustomize/__init__.py"])
@pytest.mark.uses("sh")
def test_an_existing_sitecustomize_runs_once_and_keeps_its_name(file, depth):
    path = Path("own", file).resolve()
    path.parent.mkdir(parents=True)
    path.write_text("import sys\nif sys.argv[0] == '-c': print('ran')")
    code = "import sitecustomize, onnxruntime; print(sitecustomize.__file__, onnxruntime.Stepper)"
    command = [sys.executable, "-m", "devmem", "exec", "--"] * depth + [sys.executable, "-c", code]
    script = 'PYTHONPATH=$PWD/own:$PYTHONPATH "$@"'
    output = spawn("exec", "sh", "-c", script, "sh", *command).ok()
    assert output == f"ran\n{path} {ort.Stepper}\n"


def test_a_command_that_cannot_run_has_a_shells_exit_code():
    # Windows' words depend on its language.
    absent, denied = ("", "cannot run") if WINDOWS else ("No such file", "Permission denied")
    assert f"cannot run no-such-thing: {absent}" in spawn("exec", "no-such-thing").refused(127)
    assert denied in spawn("exec", os.path.abspath("double.onnx")).refused(126)


@pytest.mark.parametrize("arguments", [[], ["--"], ["--bogus", "true"], ["--", ""]])
def test_wrong_arguments(arguments):
    assert "usage: devmem exec" in spawn("exec", *arguments).refused(2)
