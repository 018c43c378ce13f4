import contextlib
import gc
import importlib
import shutil
import subprocess
from pathlib import Path

import pytest

import tiny_models
from devmem import ort
from tests.support import ROOT


@pytest.fixture
def load():
    """Opens a session from a model's bytes, or from a graph in ONNX's text syntax."""
    with contextlib.ExitStack() as stack:

        def load(model, *args, **kwargs):
            model = tiny_models.build(model) if isinstance(model, str) else model
            return stack.enter_context(ort.InferenceSession(model, *args, **kwargs))

        yield load


@pytest.fixture
def double(load):
    return load(tiny_models.double())


_OFFICIAL = pytest.mark.official, pytest.mark.needs("onnxruntime", "1.32")


@pytest.fixture(params=["devmem", pytest.param("official", marks=_OFFICIAL)])
def rt(request):
    """devmem.ort, and then the official package, for a test that both must pass."""
    return ort if request.param == "devmem" else importlib.import_module("onnxruntime")


def _compile(tmp_path_factory, name):
    source = Path(__file__).with_name(f"{name}.c")
    library = tmp_path_factory.mktemp(name) / f"lib{name}.so"
    command = ["cc", "-shared", "-fPIC", f"-I{ROOT / 'headers'}", source, "-o", library]
    subprocess.run(command, check=True)
    return str(library)


@pytest.fixture(scope="session")
def plugin_path(tmp_path_factory):
    return _compile(tmp_path_factory, "plugin")


@pytest.fixture(scope="session")
def accelerated_library(tmp_path_factory):
    return _compile(tmp_path_factory, "accelerated")


@pytest.fixture
def plugin(rt, plugin_path, tmp_path):
    """The device of plugin.c, registered with `rt`. Each test has a copy, with its own globals."""
    rt.register_execution_provider_library("test", shutil.copy(plugin_path, tmp_path))
    yield next(it for it in rt.get_ep_devices() if it.ep_name == "TestExecutionProvider")
    gc.collect()  # the official package unloads a plugin at once, whatever still uses it
    rt.unregister_execution_provider_library("test")
