"""NVIDIA's Python bindings, as a witness of the tables that needs none of NVIDIA's headers.

`tools/dev abi` installs them and runs this.
"""

import importlib
import json
import os
from pathlib import Path

from devmem.tensorrt._abi import releases
from devmem_raw import tensorrt
from tests.support import run_python
from tests.tensorrt import models, targets


@targets.on(*targets.RELEASES)
def test_nvidias_bindings_reach_every_slot_that_devmem_declares(double, tmp_path):
    for name in ("chain", "pair", "fill", "nonzero", "vectorized", "cache"):
        (tmp_path / name).write_bytes(models.onnx(name))
    release = "{}.{}".format(*double.release)
    layout = importlib.import_module(f"devmem_raw.{releases.raw_module_of(double.release)}")
    declared = {**vars(tensorrt), **vars(layout)}
    report = run_python(
        Path(__file__).with_name("witness.py").read_text(),
        *(release, targets.installed(f"bindings/{release}"), double.path, tmp_path),
        json.dumps({name: it for name, it in declared.items() if "_k" in name}),
        env={"LD_LIBRARY_PATH": os.path.dirname(double.path)},
    )
    report = json.loads(report)
    assert double.declared() - set(report["calls"]) == set()
    # Those bindings do not hold every parent.
    assert set(report["faults"]) <= {"an object was destroyed before its children"}
