"""Collects libonnxruntime, into the folder where the official wheel has it."""

import logging

from PyInstaller import isolated
from PyInstaller.utils.hooks import collect_submodules

from devmem._pyinstaller import onnxruntime_files

hiddenimports = collect_submodules("devmem.ort")
binaries = [(it, "onnxruntime/capi") for it in isolated.call(onnxruntime_files)]
if not binaries:
    logging.getLogger("PyInstaller").warning(
        "devmem found no libonnxruntime to collect, so the application will need one where it "
        "runs. `devmem doctor onnxruntime` says how to get it."
    )
