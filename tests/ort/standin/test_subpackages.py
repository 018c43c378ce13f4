"""The official package's pure-Python subpackages, on `install_as_onnxruntime()`."""

import os
import shutil
import sys

import pytest

from devmem import ort
from tests.support import OFFICIAL_IS_LOADED, run_python

INSTALL = "import devmem.ort; devmem.ort.install_as_onnxruntime()\n"
USE_EACH = """
import hashlib, logging, pathlib, warnings
logging.disable(), warnings.simplefilter("ignore")
import numpy as np, onnx.parser
from onnxruntime import backend, datasets, quantization
from onnxruntime.tools.onnx_model_utils import optimize_model
from onnxruntime.transformers.float16 import convert_float_to_float16

model = onnx.parser.parse_model('''<ir_version: 8, opset_import: ["" : 17]>
    g (float[1, 2] x) => (float[1, 2] y) <float[2, 2] w = {1, 2, 3, 4.5}> { y = MatMul(x, w) }''')
x = np.float32([[1, -2]])
onnx.save(model, "model.onnx")

class Reader(quantization.CalibrationDataReader):
    batches = iter([{"x": x}, {"x": x * 3}])
    def get_next(self):
        return next(self.batches, None)

quantization.quantize_dynamic("model.onnx", "dynamic.onnx")
quantization.quantize_static("model.onnx", "static.onnx", Reader())
optimize_model(pathlib.Path("model.onnx"), pathlib.Path("optimized.onnx"))
onnx.save(convert_float_to_float16(model, keep_io_types=True), "half.onnx")
for name in "dynamic.onnx", "static.onnx", "optimized.onnx", "half.onnx":
    print(hashlib.sha256(pathlib.Path(name).read_bytes()).hexdigest(), backend.run(name, x))
assert datasets.get_example("mul_1.onnx")
"""
USE_EACH += f"print({OFFICIAL_IS_LOADED})"


@pytest.mark.official
@pytest.mark.needs("onnxruntime", "1.23")
def test_they_give_what_they_give_on_the_official_package(tmp_path):
    *ours, compiled = run_python(INSTALL + USE_EACH, cwd=tmp_path).splitlines()
    *theirs, _ = run_python(USE_EACH, cwd=tmp_path).splitlines()
    assert (ours, compiled) == (theirs, "False")


@pytest.fixture
def outcome(tmp_path):
    """Runs a statement with only an install that has the given files, and returns its error."""
    copy = tmp_path / "onnxruntime" / "copy-0123abcd"
    copy.mkdir(parents=True)
    (copy.parent / "current").write_text(f"format=1\ncopy={copy.name}\nlibrary=x\nversion=1\n")
    library = shutil.copy(os.path.realpath(ort.get_library_path()), tmp_path)

    def run(statement, files=()):
        for name, text in dict(files).items():
            (copy / "onnxruntime" / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / "onnxruntime" / name).write_text(text)
        source = f"""if True:
            import sys
            sys.path[:] = [it for it in sys.path if not it.endswith("-packages")]
            {INSTALL}
            try:
                {statement}
            except Exception as error:
                print(type(error).__name__, error)
        """
        env = {"DEVMEM_HOME": str(tmp_path), "DEVMEM_ONNXRUNTIME": library}
        return run_python(source, env=env)

    return run


@pytest.mark.parametrize(
    "statement",
    ["import onnxruntime.quantization.quantize", "from onnxruntime import quantization"],
)
def test_where_they_are_absent_the_error_says_how_to_get_them(statement, outcome):
    message = outcome(statement, {"quantization/left_by_an_uninstall.pyc": ""})
    assert message.startswith("ModuleNotFoundError No module named 'onnxruntime.quantization'")
    assert "`devmem install onnxruntime`" in message


@pytest.mark.parametrize(
    "code", ["syntax of the future", *["def f(x: int | None): pass"] * (sys.version_info < (3, 10))]
)
def test_code_for_a_later_python_is_explained(code, outcome):
    files = {"tools/__init__.py": "from . import inner", "tools/inner.py": code}
    message = outcome("import onnxruntime.tools", files)
    assert message.startswith("ImportError onnxruntime.tools.inner is from")
    assert "a later Python than {}.{}".format(*sys.version_info) in message


def test_other_errors_of_theirs_are_left_as_they_are(outcome):
    assert outcome("import onnxruntime.tools", {"tools/__init__.py": "len(1)"}).startswith("TypeE")


def test_the_rest_of_the_wheel_is_not_imported(outcome):
    statement = "import importlib.util as it; print(it.find_spec('onnxruntime.training'))"
    assert outcome(statement, {"training/__init__.py": ""}) == "None"


def test_the_wheel_describes_itself_and_without_one_its_name_is_unknown(outcome):
    statement = "from onnxruntime import cuda_version as c, package_name as p; print([p, c])"
    assert outcome(statement) == "['', '']"
    files = {"capi/build_and_package_info.py": "package_name, cuda_version = 'gpu', '13.0'"}
    assert outcome(statement, files) == "['gpu', '13.0']"


def test_a_star_import_of_the_compiled_module_has_its_own_names():
    statement = "from onnxruntime.capi._pybind_state import *; print(OrtValueVector(), Fail.code)"
    assert run_python(INSTALL + statement) == "[] 1"


def test_what_only_the_compiled_module_can_do_imports_and_refuses_to_run(outcome):
    message = outcome("from onnxruntime.capi._pybind_state import get_all_opkernel_def as f; f()")
    assert message.startswith("NotImplemented devmem cannot provide get_all_opkernel_def")


def test_there_is_metadata_where_the_official_package_is_not_installed(outcome):
    statement = "import importlib.metadata as it; print(it.version('onnxruntime'))"
    assert outcome(statement) == ort.get_version_string()
